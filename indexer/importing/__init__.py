"""Loading issues from saved JSON."""
