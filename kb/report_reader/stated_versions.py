"""The versions that a report states, and those that its paths give away."""

import re

from kb import packages
from kb.report_reader.line import Line

# A name in a sentence counts only if it is one of these. In a listing, any name does.
_KNOWN = {
    package.key
    for package in packages.registry().values()
    if "named_in_prose" in package.traits or package.history_since
}
_ALIASES = {
    spelling: package.key for package in packages.registry().values() for spelling in package.spellings
}
_NUMBER = r"(\d{1,4}(?:\.\d{1,4}){1,3}(?:(?:a|b|rc|\.dev|\.post)\d{1,9})?)"
_LISTED = (
    rf"[\s|*•`-]{{0,12}}(?:\[\w+\] )?([A-Za-z][\w.-]{{0,50}}+)(?:==?| {{2,60}}+| *\| *){_NUMBER}"
    rf"(?:[+=]\S*| .*)?[`\s]*$"
)
_ANY_NUMBER = re.compile(rf"(?<![\d.]){_NUMBER}")
_STEM = "|".join(sorted({name[:4] for name in (*_KNOWN, *_ALIASES)}))
# Read backwards from a number: the name, then whatever people put between the two.
_NAME_BEFORE = (
    r"(?<![a-z0-9_/\\-])((?:pytorch |sentence |pyannote\.)?[a-z][a-z_-]*?)[`*'\"]*"
    r"(?:[ .-]?_*(?:version|ver\.?|版本号?)_*)?[`*]*(?: ?\([^()]{0,40}\))?[*'\"]*"
    r"(?: *(?:==?|:|is|was|是|为|-|@|\|))?[ *`'\"(]*v?$"
)
_PINNED_IN_USE = (
    rf"(?:(?P<found>found|you have)|[.,;)'`]|with|using) [(`]?([A-Za-z][\w-]{{0,40}}+)=={_NUMBER}"
)
# As titles do it, after the name that ends an error's message.
_TAGGED_ON = r"""['"`’)],? (?:with|in|on|using|under|for|after \w+ to) ([\w. =-]{1,60})\W{0,3}$"""
_NOT_IN_USE = (
    r"(?:\bwork(?:s|ed|ing)|\bfine|downgrad|requir|at least|needs?\b|trained|compiled|built|roll"
    r"(?:ed|ing) back|before)[^.,;]{0,30}$"
)


def stated_versions(lines: list[Line]) -> dict[str, str]:
    """Where they disagree, a listing is believed before a sentence, and the first before the rest."""
    listed: dict[str, str] = {}
    said: dict[str, str] = {}
    label = ""  # forms and `pip show` put the name on an earlier line
    for line in lines:
        text = line.text[:600]
        if line.role == "message":
            for name, version in _beside_an_error(line):
                said.setdefault(name, version)
        if line.role or not text.strip("` "):
            continue
        if "." in text and _ANY_NUMBER.search(text):
            entry = re.match(_LISTED, text)
            if entry and ("==" in text or entry[2].count(".") > 1 or _name(entry[1]) in _KNOWN):
                listed.setdefault(_name(entry[1]), entry[2])
            else:
                if re.match(r"\W{0,3}(?:Version: |v|tf ?)?\d", text):
                    text = f"{label} {text.removeprefix('Version: ').removeprefix('tf')}"
                for name, version, is_field in _mentions(text.lower()):
                    (listed if is_field else said).setdefault(name, version)
        label = text.removeprefix("Name: ").strip("#*>:) ")[-60:]
    return said | listed


def _beside_an_error(line: Line) -> list[tuple[str, str]]:
    """A version that the person added to an error's line, or that the error found; not one it wants."""
    found = [(name, version) for name, version, _ in _mentions(line.remark[:600].lower())]
    text = line.text[-600:]
    if tag := re.search(_TAGGED_ON, text):
        found += [(name, version) for name, version, _ in _mentions(tag[1].lower())]
    if "PyTorch version (" in text:  # torchcodec names the torch that it was loaded into
        found += [("torch", number) for number in re.findall(rf"The PyTorch version \({_NUMBER}", text)]
    for match in re.finditer(_PINNED_IN_USE, text) if "==" in text else ():
        wanted = not match["found"] and re.search(r"(?i)install|requir|upgrad|need", text[: match.start()])
        if _name(match[2]) in _KNOWN and not wanted:
            found.append((_name(match[2]), match[3]))
    return found


def _mentions(text: str) -> list[tuple[str, str, bool]]:
    found = []
    for number in _ANY_NUMBER.finditer(text) if re.search(_STEM, text) else ():
        head, tail = text[max(number.start() - 70, 0) : number.start()], text[number.end() :][:40]
        if not re.search(_STEM, head) and not tail.startswith(" of "):
            continue
        named = re.match(r" of (?:the )?`?([a-z_-]+)", tail) or re.search(
            _NAME_BEFORE, re.sub("  +", " ", head)
        )
        if named is None or tail.startswith(("/", "\\", "%")):
            continue
        name = _name(named[1])
        name = name if name in _KNOWN else _name(name.rpartition("-")[2]) if " " in named[1] else name
        doubtful = re.search(_NOT_IN_USE, head) or re.match(
            r"\S* (?:work(?:s|ed)|or (?:higher|later|newer))", tail
        )
        if name in _KNOWN and not doubtful and (name != "python" or number[1][:2] in ("2.", "3.")):
            found.append((name, number[1], ":" in head[-4:] and number.start() < 60))
    return found


def _name(written: str) -> str:
    name = re.sub(r"[-_. ]+", "-", written.lower()).removesuffix("-version").strip("-")
    return _ALIASES.get(name, name)


def implied_versions(text: str) -> dict[str, str]:
    implied = {}
    if python := re.search(r"(?:/python|\\[Pp]ython|-py|cpython-)([23])\.?(\d{1,2})(?=[/\\.-])", text):
        implied["python"] = f"=={python[1]}.{python[2]}.*"
    if re.search(r"transformers(?:[/\\]+models[/\\]|\.models\.)", text):
        implied["transformers"] = ">=4"
    elif "transformers" in text and re.search(_FLAT_MODEL_MODULE, text):
        implied["transformers"] = "<4"
    if ".egg" in text or ".dist-info" in text:
        for name, version in re.findall(
            rf"[/\\](\w{{1,40}})-{_NUMBER}[^/\\\s]{{0,60}}\.(?:egg|dist-info)", text
        ):
            implied[_name(name)] = f"=={version}"
    return implied


# Until version 4 each model's module lay at the top of the package. The shared ones still do. After
# `import` or in quotes, the name is what the person asked for, not what is installed.
_FLAT_MODEL_MODULE = (
    r"(?:[/\\]transformers[/\\]+|(?:class '|<|: |- )transformers\.)(?:modeling|tokenization|configuration)_"
    r"(?!(?:tf_|flax_)?(?:utils|outputs|pytorch_utils)|layers|attn_|rope_|flash_|gguf_"
    r"|mistral_common|python)\w+\.(?:py|[A-Z]| )"
)
