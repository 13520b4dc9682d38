"""Ids, phone numbers, mail addresses and amounts in a message."""

import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache

from agents.understanding.numerals import NUMERALS, narrow, number

ORDER, PHONE, MAIL, AMOUNT = "identity:transaction_id", "contact:primary_mobile", "contact:email", "money:amount"
MOST_CHARACTERS = 10_000
MOST_ENTITIES = 50

_HINT = re.compile("[0-9０-９@＠元块圆]")
_BEFORE, _AFTER = "(?<![A-Za-z0-9])", "(?![A-Za-z0-9])"
_FIGURE = r"(?:[0-9]{1,3}(?:,[0-9]{3}){1,4}|[0-9]{1,12})(?:\.[0-9]{1,4})?"
_MAIL = re.compile(r"(?<![\w.%+-])[\w.%+-]{1,64}@(?:[a-z0-9-]{1,63}\.){1,8}[a-z]{2,24}", re.I | re.A)
_PHONE = re.compile(
    rf"{_BEFORE}(?<![A-Za-z0-9]-)(?:(?:(?:\+|00)?86[ -]?)?(1[3-9][0-9](?:[ -]?[0-9]{{4}}){{2}})"
    r"|(\+(?!86)[1-9](?:[ ()-]{0,2}[0-9]){7,13}|0[0-9]{2,3}-[0-9]{7,8}|(?:\([0-9]{3}\) ?|[0-9]{3}-)[0-9]{3}-[0-9]{4}))"
    rf"{_AFTER}"
)
_AMOUNT = re.compile(
    rf"(?:[¥￥$€£]|{_BEFORE}(?:RMB|CNY|USD|EUR)|人民币) ?(?P<marked>{_FIGURE}(?:[万亿千][0-9]?)?)(?![.,]?[0-9])"
    rf"|{_BEFORE}(?<![0-9][.,])(?<![{NUMERALS}几点])"
    rf"(?P<plain>{_FIGURE}(?:[万亿千百][0-9]{{0,4}}){{0,3}}|[{NUMERALS}]{{1,16}}) ?"
    r"(?:(?:块钱?|元(?![旦宵件素])|圆)(?:(?P<tenths>[1-9一二两三四五六七八九])"
    r"(?:[毛角](?:(?P<cents>[1-9一二三四五六七八九])分?)?|(?!\w)|(?=[的吧吗了啊钱])))?"
    r"|[美欧港日]元|人民币|(?:yuan|rmb|cny|usd|dollars?|euros?)(?![a-z]))",
    re.I,
)
# 块 also counts pieces (两块电池), and 一块 means "together".
_PIECES = re.compile(
    "一块(?![钱1-9一二两三四五六七八九])|[1-9两二三四五六七八九]块(?![钱的吧吗了啊呢就也都一二两三四五六七八九])[\u4e00-\u9fff]"
)
_ORDER = re.compile(
    rf"{_BEFORE}(?=[A-Za-z0-9-]{{0,12}}[0-9])[A-Za-z0-9]{{1,40}}(?:-[A-Za-z0-9]{{1,40}}){{0,5}}{_AFTER}"
)
_DATE = re.compile(r"(?:19|20)[0-9]{2}(-?)[01][0-9]\1[0-3][0-9](?:T.*)?|[0-9]{1,4}(?:-[0-9]{1,4}){1,2}")
_LABEL = re.compile(r"(?:订单|单号|编号|order|#)(?:号| id| number| no\.?)?(?:[是为:# ]| is){0,3}$", re.I)
_ANCHOR = re.compile(r"(\\[^AZ]|\[\^?\]?(?:\\.|[^]\\])*\])|\^|\$|\\[AZ]")
_FLAGS = re.compile(r"(?:\(\?[aiLmsux]+\))*")


def entities(text: str, patterns: Mapping[str, str] = {}) -> list[tuple[str, str]]:
    """(tag, value) in order of appearance, each once. `patterns` maps further tags to regular expressions."""
    text = text[: MOST_CHARACTERS + 1]
    hinted = _HINT.search(text)
    if not hinted and not patterns:
        return []
    text = narrow(text) if hinted else text
    found = [*(_built_in(text) if hinted else ())]
    for tag, pattern in patterns.items():
        found += [(*match.span(), tag, match[0]) for match in _unanchored(pattern).finditer(text) if match[0]]
    # A value that runs past the limit may have been cut short.
    whole = ((tag, value) for _, end, tag, value in sorted(found, key=lambda one: one[0]) if end <= MOST_CHARACTERS)
    return list(dict.fromkeys(whole))[:MOST_ENTITIES]


def _built_in(text: str) -> Iterator[tuple[int, int, str, str]]:
    taken = bytearray(len(text))
    for tag, pattern, read in _READERS:
        for match in pattern.finditer(text):
            start, end = match.span()
            if not any(taken[start:end]) and (value := read(match)):
                taken[start:end] = b"\1" * (end - start)
                yield start, end, tag, value


def _amount(match: re.Match[str]) -> str | None:
    if _PIECES.match(match.string, match.start()):
        return None
    value = number(match["marked"] or match["plain"])
    if value is None:
        return None
    for name, share in (("tenths", 10), ("cents", 100)):
        if match[name] and (digit := number(match[name])):
            value += digit / share
    return f"{value:f}"


def _phone(match: re.Match[str]) -> str | None:
    return None if _labelled(match) else re.sub(r"[ ()-]", "", match[1] or match[2])


def _order(match: re.Match[str]) -> str | None:
    value = match[0]
    digits = sum(map(str.isdigit, value))
    if _labelled(match) and value.isalnum() and digits >= 4 and match.string[match.end() : match.end() + 1] != "年":
        return value
    if _DATE.fullmatch(value):
        return None
    return value if digits >= _fewest_digits(value) else None


def _fewest_digits(code: str) -> int:
    """The more it looks like a code, the fewer it needs: 12345678, E12345, SO-1234."""
    if code.isdigit():
        return 8
    return 5 if code.isalnum() else 4


def _labelled(match: re.Match[str]) -> bool:
    return bool(_LABEL.search(match.string, max(0, match.start() - 20), match.start()))


_READERS: list[tuple[str, re.Pattern[str], Callable[[re.Match[str]], str | None]]] = [
    (MAIL, _MAIL, lambda match: match[0]),
    (AMOUNT, _AMOUNT, _amount),
    (PHONE, _PHONE, _phone),
    (ORDER, _ORDER, _order),
]


@lru_cache(1024)
def _unanchored(pattern: str) -> re.Pattern[str]:
    """A contract's pattern describes a whole value; in a sentence, the value ends where letters and digits do."""
    bare = _ANCHOR.sub(lambda match: match[1] or "", pattern)
    body = _FLAGS.sub("", bare, count=1)
    return re.compile(f"{bare.removesuffix(body)}{_BEFORE}(?:{body}){_AFTER}")
