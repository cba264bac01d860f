"""The `kb` command: one module a subcommand, each imported only when it runs."""
