"""Getting answers out, to GitHub and Discord."""
