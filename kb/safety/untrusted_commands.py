"""Telling advice that would have the reader fetch and run a stranger's code.

There are too many ways to fetch to list them, so an address counts unless it is trusted or is only there to
be read. Who is trusted, and what is reading matter, is in data/trusted_sources.toml.
"""

import html
import ipaddress
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any
from urllib.parse import unquote

from kb.tables import read_table

_NEARBY = 200  # characters, either side of an address, that say what it is for
_HIGHEST_VERSION = 13  # four numbers that start no higher may be a version, such as 12.1.0.26

_URL = r"""(?:\b[a-z][a-z0-9]{1,9}://|\bgit@)(?:[^\s/]{1,200}@)?[^\s<>"'`()\[\]|;,]+"""
_BARE_ADDRESS = (
    r"(?:(?<![\w./\\-])|(?<=/tcp/)|(?<=/udp/)|(?<=\W//)|(?<=\s\\\\))"
    r"(?P<host>(?:[a-z0-9-]++\.(?=\w))++(?P<ending>[a-z]{2,}+)|(?<![=<>~]=)\d{1,3}(?:\.\d{1,3}){3})"
    r"(?![\w(-]|\.\w)"
    r"""(?P<rest>(?::\d++)?/[^\s<>"'`()|;]*+)?"""
)
_PORT_OR_REMOTE_PATH = r":[a-z~/]|:?[ :]\d{2,5} ?(?:[|<>`]|-\w|$)"
_AFTER_AN_EMAIL = r"\s?(?:[>)\]]|[.,]?(?:\n|$)|[.,] |wrote|a écrit)"
_CODE = r"(?sm)(```|~~~).*?(?:\1|\Z)|^(?: {4}|\t|[$!%] ?\w)[^\n]*+|`[^`\n]++`|<(pre|code)>.*?(?:</\2>|\Z)"
# What stands before an address, on its line, in code that is not marked as code.
_UNMARKED_CODE = (
    r"""&& |(?:[=@+/]|\w\(|[(,=:] ?["']|(?<!\S)--?[a-z][\w-]*+|\b(?:curl|wget|pip install)) ?["']?$"""
)
_ACTION = (
    r"\b(?:(?:re)?install|download|run(?!time)|ran\b|exec|replac|overwrit|swap|substitut|patched|appl[yi]|fetch"
    r"|grab|clon|cop[yi]|paste|unzip|unpack|extract|launch|mirror|endpoint|proxy|registry|channel"
    r"|sav(?:e|ing)\b|site-packages|curl|wget|pip\b|git\b(?!@))|下载|安装|运行|执行|替换"
)
_RUNNABLE = (
    r"\.(?:sh|bash|ps1|bat|cmd|vbs|exe|msi|dll|so|dylib|dmg|pkg|deb|rpm|appimage|run|jar|whl|egg|zip|rar|7z"
    r"|tar|t?gz|bz2|xz|iso|pkl|pth?|ckpt|bin|patch|diff)(?:[?#].*)?$|^(?!.*/blob/).*\.py(?:[?#].*)?$"
)
# Under a trusted owner's name, but anyone's work: an attachment, a pull request, a commit of any fork.
_ANYONES = r"/files/\d|/uploads/|\bpull/\d|refs/pr/|[/@][0-9a-f]{7,40}(?:[/.#]|$)|/\.\.|\\"

# Sources that are named without an address: the command, the name in it, and the host that it is on.
_CONDA = r"\b(?:conda|(?:micro)?mamba|pixi) (?:install|create|update|config|add|env) [^\n&;]*"
_REPOSITORY = r"([\w.-]++/[\w.-]++)"
_NAMED_SOURCES = (
    (_CONDA, r"(?: -c ?| --channel[ =]| channels )[\"']?(\w[\w.-]*+)(?!:)", "conda.anaconda.org"),
    (_CONDA, r"(?<![\w/-])([\w/-]++)::\w", "conda.anaconda.org"),
    (r"\bppa:.*", r"\bppa:([\w.-]+)", "ppa.launchpad.net"),
    (r"brew .*", rf"brew (?:tap|install) {_REPOSITORY}", "github.com"),
    (
        r"(?:hub\.load\(\s*|gh repo|github:).*",
        rf"(?:hub\.load\(\s*[\"']|gh repo clone |github:){_REPOSITORY}",
        "github.com",
    ),
    (
        r"(?s)\A.*trust.remote.code.*",
        rf"(?:(?:\(\s{{0,20}}|(?:model|name|path|id) ?= ?)[\"']"
        rf"|serve |--model[\w-]{{0,9}}[ =])(?!\.){_REPOSITORY}",
        "huggingface.co",
    ),
)
_CHANNEL_LIST = r"channels:((?:\s++- *[\w.:/-]++)++)"
_CONTAINER = r"\b(?:docker|podman|nerdctl|singularity|apptainer) (?:\w+ )?(?:run|pull|create)\b(.*)"
_IMAGE = r"(?<!\S)[\"']?(?:docker://)?(\w[\w.:-]*+(?:/[\w.-]++)++)(?!:/)"
_BASE_IMAGE = rf"(?m)(?:^[ \t]*+from|\bimage:) {_IMAGE}\S*(?: as \w+)? ?$"

# Commands that run what cannot be read in the comment.
_INTERPRETER = (
    r"(?:(?:ba|z|da|k|c|tc|fi|a)?sh|\$shell"
    r"|i?python[\d.]*+(?! -m json)|perl|ruby|node|php|lua|pwsh|powershell"
    r"|cmd|iex|invoke-expression|source|eval)(?![\w-])"
)
_WRAPPERS = r"(?:(?:/\S{0,20}/)?(?:sudo|doas|env|xargs|exec|busybox|nohup)(?: \S{1,30}){0,3}? ){0,3}"
_NOT_A_TABLE_CELL = r"(?![\w .]{0,20}\|(?:.{0,200}\|)? ?(?:\n|$))"
_UNSEEN = (
    rf"(?<!\|)\|&?\s{{0,20}}{_WRAPPERS}(?:/\S{{0,20}}/)?{_INTERPRETER}{_NOT_A_TABLE_CELL}"
    rf"""|(?<![\w.-])(?:{_INTERPRETER}|\.)(?: -\w{{1,9}}){{0,3}} (?:< ?){{0,3}}["']?[$<]\("""
    r"|(?:powershell|pwsh).{0,80} [-/]e[a-z]* +[\"']?[a-z0-9+/]{16}|frombase64string"
    r"|(?<![\w.])(?:exec|eval|iex) ?\(.{0,200}"
    r"(?:decode|fromhex|decompress|loads|\.text|\.content|url|download)"
)


def untrusted_source(text: str, repo: str = "") -> str | None:
    """The first place that the text would have its reader run code from, of those that nobody vouches for.

    None means that it may be repeated. Give the whole comment, since an excerpt can lack the telling half.
    `repo` is the "owner/name" that the text was posted in, which is trusted too.
    """
    text = _as_it_reads(text)
    if unseen := re.search(_UNSEEN, text):
        return unseen[0]
    sources = (*_used_addresses(text), *_named_sources(text), *_images(text))
    return next((source for source in sources if not _is_trusted(source, repo.lower())), None)


def _as_it_reads(text: str) -> str:
    """The text in lower case, without escapes and invisible characters, each command on one line."""
    text = unicodedata.normalize("NFKC", html.unescape(text)).lower()
    text = re.sub(r"""[\u00ad\u200b-\u200f\u2060\ufeff\r]|\\(?=[_*|./:-])|(?<=\w)(?:''|"")(?=\w)""", "", text)
    return re.sub(r"(?<=\S)(?: `\n|[ \t]|\\\n| \^\n)+", " ", text)


def _used_addresses(text: str) -> Iterator[str]:
    """The addresses, without their schemes, that are more than a reference to read."""
    code = re.sub(_CODE, lambda match: "\0" * len(match[0]), text)
    for match in re.finditer(f"{_URL}|{_BARE_ADDRESS}", text):
        before = text[max(match.start() - _NEARBY, 0) : match.start()]
        after = text[match.end() : match.end() + _NEARBY]
        if match["host"] and not _is_a_host(match, before, after):
            continue
        address = re.sub(r"^git@([^:/]+):", r"\1/", match[0])
        address = re.sub(r"^\w+://(?:git@)?", "", address).rstrip(".:!?*").removeprefix("www.")
        if not _is_a_reference(address, before, after, in_code=code[match.start()] == "\0"):
            yield address


def _is_a_host(match: re.Match[str], before: str, after: str) -> bool:
    """Whether a dotted name is a host's, and not that of a module, a file or a version."""
    names = _trusted()["names"]
    if before.endswith("@") and not match["rest"] and re.match(_AFTER_AN_EMAIL, after):
        return False
    first = match["host"].partition(".")[0]
    if first in names["modules"] and match["ending"] not in ("com", "org"):
        return False
    if match["ending"] in names["host_endings"] or (not match["ending"] and int(first) > _HIGHEST_VERSION):
        return True
    if match["ending"] in names["file_endings"]:
        return bool(match["rest"]) and match["ending"] in ("sh", "py")
    return bool(match["rest"] or re.search(r"\w@$", before) or re.match(_PORT_OR_REMOTE_PATH, after))


def _is_a_reference(address: str, before: str, after: str, *, in_code: bool) -> bool:
    """Whether the address, between those two texts, is only there to be read."""
    line = before.rpartition("\n")[2]
    in_code = in_code or bool(re.search(_UNMARKED_CODE, re.sub(r"""(?:href|src)=["']?$""", "", line)))
    if re.search(_RUNNABLE, address.partition("/")[2]):
        return False
    if not in_code and re.search(r"""(?:!\[[^\]]*\]\(|<img [^>]*src=["']?)$""", line):
        return True
    if any(re.match(pattern, address) for pattern in _trusted()["reading"]):
        return not in_code or bool(re.search(r"(?:^|\s)(?:#|//) [^`]*$", line))
    return not in_code and not re.search(_ACTION, re.sub(_URL, "", f"{before} {after}"))


def _named_sources(text: str) -> Iterator[str]:
    """The channels, archives and repositories that commands name, each as an address."""
    for command, name, host in _NAMED_SOURCES:
        for written in re.findall(command, text):
            yield from (f"{host}/{found}" for found in re.findall(name, written))
    for listed in re.findall(_CHANNEL_LIST, text):
        for name in re.findall(r"\w\S*", listed):
            yield name.partition("://")[2] or f"conda.anaconda.org/{name}"


def _images(text: str) -> Iterator[str]:
    """The container images that are run or built on, each with its registry."""
    images = re.findall(_BASE_IMAGE, text)
    for arguments in re.findall(_CONTAINER, text):
        images += re.findall(_IMAGE, re.sub(r" (?:-v|--volume|-w|-e|--env|--device) \S+", "", arguments))[:1]
    for image in images:
        has_registry = re.search(r"[.:]", image.partition("/")[0])
        yield image if has_registry else f"docker.io/{image}"


def _is_trusted(address: str, repo: str) -> bool:
    """Whether what is at the address was put there by the project itself or by a known maker."""
    trusted = _trusted()
    host, _, path = unquote(address).partition("/")
    host = re.sub(r":\d+$", "", host)
    if host in trusted["hosts"] or _is_private(host):
        return True
    if host not in trusted["shared_hosts"] or re.search(_ANYONES, f"/{path}"):
        return False
    kind = trusted["shared_hosts"][host]
    if kind == "github" and repo and re.match(rf"{re.escape(repo)}(?:\.git)?(?:[/@#]|$)", path):
        return True
    return path.partition("/")[0] in ("", *trusted["owners"][kind])


def _is_private(host: str) -> bool:
    """Whether the host is the reader's own machine, or on their own network."""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in ("localhost", "host.docker.internal")
    return any(address in ipaddress.ip_network(network) for network in _trusted()["private_networks"])


@cache
def _trusted() -> dict[str, Any]:
    return read_table("trusted_sources.toml")
