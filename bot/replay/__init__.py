"""`kb replay`: what the GitHub bot would have said on past issues. Nothing here can post."""
