"""WeCom names no quoted message. Some clients flatten the quote into the text, in one of a few shapes."""

import re

_DIVIDER = re.compile(r"[”\"」][ \t]*\r?\n(?:-{6}|(?:- ){14}-)[ \t]*(?:\r?\n|\Z)")
_CORNER_END = re.compile(r"」[ \t]*\r?\n")
_OPENING = re.compile(r"\s*(?:(?:这是一条引用/回复消息|這是一條引用/回覆消息|This is a quote/reply)[:：]\s*)?[“\"「]")
_AUTHOR = re.compile(r"[^\n#:：]{1,64}[:：]\s*")


def split_quote(content: str) -> tuple[str, str | None]:
    """Return what was typed, and what was quoted."""
    opening = _OPENING.match(content)
    if opening is None:
        return content, None
    # The last divider: the quoted text may hold a customer's words, with a divider and an "ok" of their own.
    ends = list(_DIVIDER.finditer(content, opening.end()))
    if not ends and opening[0].endswith("「"):
        ends = list(_CORNER_END.finditer(content, opening.end()))
    if not ends:
        return content, None
    quoted = content[opening.end() : ends[-1].start()]
    author = _AUTHOR.match(quoted)
    return content[ends[-1].end() :], quoted[author.end() :] if author else quoted
