"""Numbers as people write them: 1,200.50, 三百五, 1万2."""

import re
from decimal import Decimal

_DIGITS = dict(zip("零一二三四五六七八九〇壹贰叁肆伍陆柒捌玖两", [*range(10), *range(10), 2], strict=True))
_UNITS = {"十": 10, "拾": 10, "百": 100, "佰": 100, "千": 1000, "仟": 1000, "万": 10**4, "亿": 10**8}
NUMERALS = "".join([*_DIGITS, *_UNITS])
_PART = re.compile(r"[0-9]+(?:\.[0-9]+)?|.")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；！？（）"}


def narrow(text: str) -> str:
    """Full-width digits and letters as ASCII. Commas stay, so that 100，200 is two numbers."""
    return text.translate(_NARROW)


def number(text: str) -> Decimal | None:
    """None for what is not one exact number, such as 两三百."""
    total = section = Decimal(0)
    digit: Decimal | None = None
    unit = 0
    for part in _PART.findall(text.replace(",", "")):
        if part in _UNITS:
            unit = _UNITS[part]
            if unit < 10**4:
                if digit is None and unit != 10:
                    return None
                section += (digit or 1) * unit
            else:
                section += digit or 0
                total = (total + section) * unit if total < unit else total + section * unit
                section = Decimal(0)
            digit = None
        elif digit is not None or not (part in _DIGITS or part[0] in "0123456789"):
            return None
        elif part in "零〇":
            unit = 0
        else:
            digit = Decimal(_DIGITS.get(part, part))
    if digit is not None and digit < 10 and unit:  # 三百五 is 350
        digit *= unit // 10
    if unit and not total + section:
        return None
    return total + section + (digit or 0)
