"""`make gpu`: all that only a machine with a GPU can show, and packing for one that has no network."""
