from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from bot.quoting import code_span, fenced, shortened

TEXTS = st.text("`~\n\r\\ a<@*", max_size=30)


@given(TEXTS)
def test_nothing_leaves_a_fence(text):
    block, *after = MarkdownIt().parse(fenced(text) + "\nafter")
    assert block.content == text.replace("\r", "").strip("\n") + "\n"
    assert after[1].content == "after"


@given(TEXTS)
def test_nothing_leaves_a_span(text):
    _, inline, _ = MarkdownIt().parse(f"before {code_span(text)} after")
    assert [token.type for token in inline.children] == ["text", "code_inline", "text"]


def test_shortening_counts_its_own_mark():
    assert (shortened("abcd", 4), shortened("abcde", 4)) == ("abcd", "abc…")
