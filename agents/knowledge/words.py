"""Splits Chinese and English into the words worth matching, with no dictionary."""

import re
import unicodedata
from functools import lru_cache

_HAN = "\u3400-\u9fff"
_RUN = re.compile(rf"([{_HAN}]+)|([^\W_{_HAN}]+)(?:['’][a-z]+)?")
_FILLER = re.compile(
    "你们|我们|你好|您好|请问|谢谢|麻烦|一下|怎么样|怎么办|怎么|怎样|如何|为什么|什么|可不可以|可以|能不能|是不是|有没有"
    "|是否|哪些|哪里|哪儿|这个|那个|多少|想问|知道|告诉|[我你您的了吗呢吧啊呀哦嘛是请想]"
)
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about am an and any are as at be been but by can could did do does don for from get got had has have hello
        hey hi how i if in is it its know like me much my need of ok okay on or our please should so tell thank thanks
        that the their there they this to us want was we were what when where which who why will with would you your""",
    )
)
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|ment)$")


def words(text: str) -> list[str]:
    """English stems, and Chinese as overlapping pairs of characters. Greetings and question words are left out."""
    found: list[str] = []
    for chinese, other in _RUN.findall(_FILLER.sub(" ", unicodedata.normalize("NFKC", text).casefold())):
        if chinese:
            found += [chinese[at : at + 2] for at in range(max(1, len(chinese) - 1))]
        elif other not in _COMMON:
            found.append(_stem(other[:64]))
    return found


@lru_cache(8192)
def _stem(word: str) -> str:
    if len(word) < 4 or not word.isalpha():
        return word
    word = _ENDING.sub("", re.sub(r"(?<![su])s$", "", word))
    return re.sub(r"y$", "i", re.sub(r"(.)\1$", r"\1", word.removesuffix("e")))
