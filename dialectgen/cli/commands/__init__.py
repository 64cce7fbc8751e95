"""One module for each subcommand, which `cli.main` imports only when it runs."""
