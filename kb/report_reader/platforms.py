"""Where the person is running their code."""

import re

from kb.model.report import HOSTED

# Paths are believed before words: "it works on Colab" is said by someone who is elsewhere.
_PRINTED = (
    ("kaggle", ("/kaggle/", "Platform: kaggle")),
    ("colab", ("/content/", "google.colab", "google/colab", "localhost:8080/#", "Platform: colab")),
    ("windows", (":\\", "\\site-packages", "WinError", "Windows-1")),
    ("macos", ('"/Users/', " /Users/", "/opt/homebrew/", "/Library/Frameworks/", "macOS-1", "-darwin.so")),
)
_SAID = (
    r"\b(?:(kaggle)|(colab)|(windows(?! size)|win ?1[01])|(mac ?os|macbook|os ?x|apple silicon)"
    r"|(linux|ubuntu|centos|debian|wsl))"
)
_SAID_NAMES = ("kaggle", "colab", "windows", "macos", "linux")
_CHOICES = r"\b(?:colab|kaggle)\W{0,2} or \W{0,2}(?:colab|kaggle)\W{0,2} or local"  # a form's question


def platform_of(printed: str, words: str) -> str | None:
    """`printed` is the whole paste, and `words` the person's own."""
    for platform, marks in _PRINTED:
        if any(mark in printed for mark in marks) and (platform != "colab" or _is_colab(printed)):
            return platform
    said = _said(words.lower())
    at_home = "/home/" in printed
    if said in HOSTED and not at_home:
        return said
    if "/dist-packages/" in printed and re.search(r"\d frames|<ipython-input-|/tmp/ipython-input-", printed):
        return "colab"
    if at_home or any(
        mark in printed for mark in ("/usr/lib", "/usr/local/lib", "/root/", "/opt/conda", "Linux-")
    ):
        return "linux"
    field = re.search(r"(?:OS|Platform|System)[^\n:]{0,60}:([^\n]{1,60})", printed)
    return said or (_said(field[1].lower()) if field else None)


def _is_colab(printed: str) -> bool:
    return (
        re.search(r"/content/(?<![\w/]/content/)|google.colab|localhost:8080/#|Platform: colab", printed)
        is not None
    )


def _said(words: str) -> str | None:
    words = re.sub(_CHOICES, "", words)
    found = {
        (match.lastindex or 1) - 1
        for match in re.finditer(_SAID, words, re.ASCII)
        if not re.search(
            r"(?<!not )(?<!n't )\b(?:works?|worked|fine|runs)\b[^.,]{0,20}$",
            words[max(match.start() - 40, 0) : match.start()],
        )
        and not words.startswith(".research", match.end())
    }
    return _SAID_NAMES[min(found)] if found else None
