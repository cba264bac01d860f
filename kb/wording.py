"""Words that the commands' summaries share."""


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """Such as "1 thread" or "2,048 threads"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
