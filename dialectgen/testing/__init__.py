"""The pytest plugin that runs the `RUN` lines of .ll files."""
