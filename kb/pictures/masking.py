"""Masking the secrets in a picture's text, where OCR may have broken one up or misread its prefix."""

import re

from kb.pictures.vocabulary import WORD, is_known
from kb.safety.redaction import MASK, has_secret, redact

# A mask of its own tells the engine that there was a key to revoke.
KEY_MASK = "[redacted-secret]"
SHORTEST_SECRET = 20

_CHUNK = re.compile(r"""[^\s'"=:,/\\(]+""")
_GAP = re.compile(r"[ \n/\\'(]{1,2}")  # that may stand inside a secret, once it is misread
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_HEXADECIMAL = re.compile("[0-9a-f]{12}")
_AS_DIGITS = str.maketrans("liIO@", "11100")
# A password in an address, with spaces in it, or with its `@` misread.
_URL_PASSWORD = re.compile(r"(: ?// ?[\w.-]+ ?: ?)(?:[^\n/@]{1,80}(?=@)|(?![\dO]+\b)[^\n/@]{12,60}(?=/))")
_NO_SECRET = re.compile(r"_?Z[NT]|[O0]x")  # a C++ symbol, an address


def masked(text: str) -> str:
    """The text without whatever is, or before OCR may have been, a secret."""
    text = _URL_PASSWORD.sub(rf"\1{KEY_MASK}", text)
    for start, end in reversed(_garbled_stretches(text)):
        stretch = text[start:end]
        letters = "".join(WORD.findall(stretch))
        if len(letters) < SHORTEST_SECRET:
            continue
        before = text[max(0, start - 200) : start]
        if any(has_secret(before[-60:].lower() + guess) for guess in _readings(stretch)):
            text = text[:start] + KEY_MASK + text[end:]
        elif len(re.findall("[a-z][A-Z]", letters)) >= 3 and "symbol" not in before:
            # Neither a digest nor a C++ name. It may be no key either, so nobody is told to revoke it.
            text = text[:start] + MASK + text[end:]
    return MASK.join(redact(part).replace(MASK, KEY_MASK) for part in text.split(MASK))


def _garbled_stretches(text: str) -> list[tuple[int, int]]:
    """The start and end of each run of chunks that are no words, where one at least looks random."""
    runs: list[list[re.Match[str]]] = [[]]
    for chunk in _CHUNK.finditer(text):
        if runs[-1] and not _GAP.fullmatch(text, runs[-1][-1].end(), chunk.start()):
            runs.append([])
        if _looks_random(chunk[0]) or not _has_a_word(chunk[0]):
            runs[-1].append(chunk)
        else:
            runs.append([])
    stretches = []
    for run in runs:
        if any(_looks_random(chunk[0]) for chunk in run):
            # A plain word at either end is the sentence's, and may be what says that this is a key.
            odd = [chunk for chunk in run if not re.fullmatch("[A-Z]?[a-z]{3,7}", chunk[0])]
            stretches.append((odd[0].start(), odd[-1].end()))
    return stretches


def _looks_random(chunk: str) -> bool:
    """Whether it has a long run that is hexadecimal, or keeps changing between cases and digits."""
    runs = [run for run in WORD.findall(chunk) if len(run) >= 8]
    is_choppy = any(len(run) < 2.9 * len(_PIECE.findall(run)) and not _has_a_word(run, 5) for run in runs)
    return (is_choppy or bool(_HEXADECIMAL.search(chunk.translate(_AS_DIGITS)))) and not _NO_SECRET.match(
        chunk
    )


def _has_a_word(chunk: str, shortest: int = 4) -> bool:
    pieces = filter(str.isalpha, _PIECE.findall(chunk))
    return any(len(piece) >= shortest and is_known(piece.lower()) for piece in pieces)


def _readings(stretch: str) -> list[str]:
    """What it may have been: closed up, with letters or digits for odd marks, a lost `_` or `-` put back."""
    closed = re.sub(r"[^\w.-]", "l", re.sub(r"\s", "", stretch), flags=re.ASCII)
    letters = "".join(WORD.findall(closed))
    guesses = [closed, letters, re.sub(r"\s", "", stretch).translate(_AS_DIGITS).lower()]
    for found in re.finditer(r"(?<![A-Za-z0-9])([A-Za-z0-9]{2,4})[\s_-]+", stretch[:40]):
        rest = "".join(WORD.findall(stretch[found.end() :]))
        guesses += [f"{found[1].lower()}{mark}{rest}" for mark in "_-"]
    return guesses
