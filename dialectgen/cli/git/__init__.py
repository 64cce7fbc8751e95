"""Reading dialects as a git revision has them. A failure of git is always an error."""
