"""Errors that are the user's to mend. The command prints each as one line, with no traceback."""


class KbError(Exception):
    """Something went wrong, and the message names the cause."""

    exit_code = 1


class InputError(KbError):
    """A text, file, argument or setting that cannot be used."""

    exit_code = 2
