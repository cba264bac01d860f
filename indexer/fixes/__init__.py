"""Finding the comment that solved a thread, or that none did."""

FINDER_VERSION = 1  # raise it with any change to what is found, so that stored fixes are found again
