"""Other people's text as Markdown that does nothing: no ping, no HTML, no image, no reference to an issue.

The text is parsed and written out again from a few harmless elements, so nothing in it reaches GitHub as it
came. GitHub finds mentions and references after it has undone escapes, so those words go in code spans.
"""

import re
from dataclasses import dataclass
from urllib.parse import quote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from bot.quoting import code_span, fenced, visible

_MARKDOWN = MarkdownIt("commonmark", {"html": False})
_ONLY_CODE_SPANS = MarkdownIt("zero").enable("backticks")
# Blocks in some other languages, such as mermaid, are drawn as pictures.
_LANGUAGES = {"bash", "console", "diff", "json", "py", "python", "sh", "shell", "toml", "yaml"}
_LIVE = re.compile(r"@|#\d|://|www\.|gh-\d|/(?:issues|pull|discussions)/\d", re.IGNORECASE)
_REFERENCE = re.compile(
    r"https?://(?:www\.)?([^/:]+)[^/]*/+([^/]+/[^/]+)/+(?:issues|pull|discussions)/", re.I
)
_CODE = re.compile(r"^[ \t]+\S|\w\(|=", re.MULTILINE)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}


class _Text(str):
    """Not escaped yet. Neighbours are joined first, or "@" and "name" could each pass for harmless."""


@dataclass(frozen=True)
class Markup:
    """For a comment in one repository."""

    repo: str
    host: str = "github.com"

    def prose(self, markdown: str) -> str:
        """From a failure file: its links work, and its lines are joined, which GitHub would break."""
        return self._blocks(SyntaxTreeNode(_MARKDOWN.parse(markdown)))

    def quotation(self, text: str) -> str:
        """From a thread, without its fences. Lines of code keep their indentation."""
        lines = text.strip().splitlines()
        has_code = len(lines) > 1 and _CODE.search(re.sub("`[^`\n]+`", "x", text))
        return indented(fenced(text) if has_code else "\n".join(map(self.title, lines)), "> ", "> ")

    def title(self, text: str) -> str:
        """An issue's title, in which GitHub knows only code spans."""
        tree = SyntaxTreeNode(_ONLY_CODE_SPANS.parseInline(" ".join(text.split())))
        return self._written(self._pieces(tree.children[0]), linked=False)

    def link(self, label: str, url: str) -> str:
        """`label` is safe already. Linking to another repository's issue must not leave a trace on it."""
        url = quote(url, safe="/:#?=&%+,@~", errors="replace").replace("&", "&amp;")
        if not re.match("https?://", url, re.IGNORECASE):
            return label
        found = _REFERENCE.match(url)
        if found and (found[1].lower(), found[2].lower()) != (self.host, self.repo.lower()):
            if found[1].lower() == "github.com":
                url = f"https://redirect.github.com/{url[found.start(2) :]}"
            elif found[1].lower() == self.host:  # GitHub Enterprise has no such address
                return f"{label} ({code_span(url)})"
        return f"[{label}]({url})"

    def _blocks(self, parent: SyntaxTreeNode) -> str:
        return "\n\n".join(filter(None, map(self._block, parent.children)))

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "inline":
                return self._written(self._pieces(node), linked=True)
            case "fence" | "code_block":
                return fenced(node.content, node.info.strip() if node.info.strip() in _LANGUAGES else "")
            case "blockquote":
                return indented(self._blocks(node), "> ", "> ")
            case "bullet_list" | "ordered_list":
                bullet = "- " if node.type == "bullet_list" else "1. "
                return "\n".join(indented(self._blocks(item), bullet) for item in node.children)
        return self._blocks(node)

    def _pieces(self, parent: SyntaxTreeNode) -> list[str]:
        pieces: list[str] = []
        for node in parent.children:
            inner = self._pieces(node)
            match node.type:
                case "code_inline":
                    pieces.append(code_span(node.content))
                case "softbreak" | "hardbreak":
                    pieces.append(_Text(" "))
                case "strong" | "em":
                    pieces += [stars := "**" if node.type == "strong" else "*", *inner, stars]
                case "link":
                    pieces.append(self.link(self._written(inner, linked=False), str(node.attrs["href"])))
                case "image":
                    pieces.append(_Text("(image)"))
                case _:
                    pieces.append(_Text(visible(node.content)))
        return pieces

    def _written(self, pieces: list[str], linked: bool) -> str:
        """`linked` makes links of bare addresses."""
        parts, text = [], ""
        for piece in [*pieces, ""]:
            if isinstance(piece, _Text):
                text += piece
                continue
            for word in re.findall(r"\s+|\S+", text):
                parts += self._word(word, linked)
            parts.append(piece)
            text = ""
        written = ""
        for part in filter(None, parts):
            if part == " " and written[-1:] in ("", " "):  # indented text would be a block of code
                continue
            if not written:  # nor may it open a list or underline a heading
                part = re.sub(r"^(\d+)([.)])|^([-+=:])", lambda m: f"{m[1] or ''}\\{m[2] or m[3]}", part)
            # Two code spans that touch would close at the wrong place, and "!" makes a link an image.
            written += " " * (written[-1:] + part[0] in ("``", "![")) + part
        return written.strip()

    def _word(self, word: str, linked: bool) -> list[str]:
        if word.isspace():
            return [" "]
        if not _LIVE.search(word):
            return [_escaped(word)]
        core = word.lstrip("(\"'").rstrip(".,;:!?)\"'")
        before, _, after = word.partition(core)
        live = linked and re.match("https?://", core)
        return [
            _escaped(before),
            self.link(code_span(core), core) if live else code_span(core),
            _escaped(after),
        ]


def indented(text: str, first: str, rest: str | None = None) -> str:
    return first + text.replace("\n", "\n" + (rest or " " * len(first)))


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]~|$#<>&]", lambda found: _ENTITIES.get(found[0], "\\" + found[0]), text)
