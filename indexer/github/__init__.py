"""Reading issues and comments from GitHub."""
