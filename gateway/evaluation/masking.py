"""Replaces personal data with stand-ins of the same form. One value gets the same stand-in wherever it occurs.

The patterns are wider than those that pick out entities for a tool, since here a miss costs more than a false find.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from typing import Any

from agents.understanding.numerals import narrow

_HAN = "\u4e00-\u9fff"
_MAIL = re.compile(r"[A-Za-z0-9._%+'-]{1,64}[@＠](?:[A-Za-z0-9-]{1,63}\.){1,8}[A-Za-z]{2,24}")
_PHONE = re.compile(
    r"(?<![A-Z\d])(?:(?:(?:[+＋]|00)?86[ -]?)?[1１][3-9３-９]\d(?:[ .-]?\d){8}|\+\d(?:[ ().-]{0,2}\d){7,13}"
    r"|0\d{2,3}[ -]\d{3,4} ?\d{4}|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})(?!\d)"
)
_ID_CARD = re.compile(r"(?<![A-Za-z\d])\d{6}[ -]?(?:19|20)\d\d[01]\d[0-3]\d[ -]?\d{3}[\dXx](?!\d)")
_BANK_CARD = re.compile(r"(?<![A-Za-z\d])[3-6]\d{3}(?:(?:[ -]\d{4}){3}(?:[ -]?\d{3})?|\d{12}(?:\d{3})?)(?!\d)")
_IS = r"(?:号码|号|码| number| no\.?| id)?(?: is|[是为：:])? ?"
#: Values with no form of their own, which only the word before them gives away.
_CUED = {
    "phone": re.compile(
        rf"(?:电话|手机|座机|\b(?:phone|tel|mobile|call(?: me)?(?: on| at)?)){_IS}(\d(?:[ -]?\d){{6,14}})", re.I
    ),
    "account": re.compile(rf"(?:卡|账户|银行账号|\b(?:card|account)){_IS}(\d(?:[ -]?\d){{9,21}})", re.I),
    "id": re.compile(
        rf"(?:微信|护照|身份证|证件|QQ|\b(?:wechat|passport|ssn)){_IS}((?=[a-z_-]{{0,24}}[\d_])[a-z\d][a-z\d_-]{{4,24}})",
        re.I,
    ),
}
#: From the street on. Its name and what lies above it are found by looking back, which keeps the search linear.
_HOUSE = re.compile(
    r"(?:路|街|大道|巷|弄|胡同|村|小区|花园|大厦|苑) ?[\d一二三四五六七八九十-]{1,7} ?(?:号楼|号|弄|栋|幢|组)"
    rf"(?:[{_HAN}A-Za-z ]{{0,8}}?[\d-]{{1,7}} ?(?:号楼|号|栋|幢|座|单元|楼|层|室)){{0,4}}(?: ?\d{{3,4}}(?! ?[\d元块]))?"
)
_BEFORE_HOUSE = re.compile(rf"(?:(?![到在是为往至寄址的改])(?!(?<=[改换])成)[{_HAN}]){{1,40}}$")
_ADDRESS = re.compile(
    r"\b\d{1,6}[A-Za-z]? (?:[A-Z\d][\w.'-]{0,20} ){1,4}"
    r"(?i:street|st|avenue|ave|road|rd|drive|dr|lane|ln|boulevard|blvd|way|court|ct|place|terrace)\b"
    r"(?:\.?,? (?i:suite|apt\.?|unit|floor) ?\w{1,6})?(?:\.?(?:, [A-Z][A-Za-z ]{1,24}){1,3},? \d{5}\b)?"
)
_SURNAME = "[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林高罗郑梁谢宋唐许韩邓冯曹彭曾肖田董潘袁蔡蒋余于杜叶程魏苏吕丁任卢姚沈钟姜崔谭陆范汪廖石金韦贾夏付方邹熊白孟秦邱侯江尹薛闫段雷龙黎史陶贺毛郝顾龚邵万覃武钱戴严欧莫孔向常]"  # noqa: E501
_NAMED = re.compile(
    rf"(?:(?:姓名|收件人|收货人|联系人|名字)[是叫为：: ]{{0,3}}|我叫)({_SURNAME}[{_HAN}]{{1,2}})"
    rf"|(?:姓名|收件人|收货人|联系人)[：:] ?([{_HAN}]{{2,4}})|我是({_SURNAME}[{_HAN}]{{1,2}})(?![{_HAN}])"
    rf"|({_SURNAME}(?:先生|女士|小姐))"
    r"|\b(?:(?i:my name is|name:|recipient:|regards,|sincerely,)|Mrs?\.?|Ms\.?|I am|I'm)\s"
    r"([A-Z][a-z'-]{1,20}(?: [A-Z][a-z'-]{1,20}){0,2})"
)
_KEYS = {
    "phone": re.compile(r"(?:phone|mobile|(?<![a-z])tel)(?:s|[_ ]?(?:numbers?|num|no)|_?\d)?$|电话|手机", re.I),
    "name": re.compile(
        r"(?:first|last|full|real|nick|user|customer|buyer|contact|recipient|receiver|consignee|given|family|sur)"
        r"[_ ]?name$|^(?:recipient|receiver|consignee|contact)$|姓名|收件人|收货人|联系人",
        re.I,
    ),
    "address": re.compile(r"(?<!mail_)(?<!mail)addr(?:ess(?:es)?)?(?:_?line|_?detail)?_?[12]?$|street|地址", re.I),
    "postcode": re.compile(r"^zip|post(?:al)?_?code|邮编", re.I),
    "account": re.compile(r"(?:bank_?(?:account|card)|(?:card|account)_?(?:number|no)|iban)$|卡号|银行账号", re.I),
    "id": re.compile(
        r"(?:^|_)(?:id_?(?:card|number|no)|passport|ssn|wechat|qq|open_?id|union_?id)(?:_?(?:number|no|id))?$"
        r"|身份证|护照",
        re.I,
    ),
    "birthday": re.compile(r"birth_?(?:day|date)|date_?of_?birth|^dob$|生日|出生日期", re.I),
}
#: Within a name, a phone number or an address that is a block of keys, these hold it.
_PART = re.compile(r"line_?\d?|detail|full|text|value|number|city|district|town|first|middle|last|given|family", re.I)
_PERSON = re.compile(r"customer|buyer|user|contact|recipient|receiver|consignee", re.I)
_STAND_INS: dict[str, Callable[[int], str]] = {
    "mail": "person{}@example.com".format,
    "phone": "138{:08}".format,
    "name": "Person{}".format,
    "address": "{} Example Street".format,
    "postcode": "{:05}".format,
    "card": "11000019900101{:04}".format,
    "account": "6200{:012}".format,
    "birthday": lambda number: str(date(1990, 1, 1) + timedelta(number)),
    "id": "user{}".format,
}


class Mask:
    def __init__(self) -> None:
        #: By kind, and by the value in one spelling.
        self._numbers: dict[str, dict[str, int]] = {}
        #: By the value as it was written, in lower case.
        self._stand_ins: dict[str, str] = {}

    @property
    def count(self) -> int:
        return sum(map(len, self._numbers.values()))

    def add(self, kind: str, value: str) -> None:
        if len(value := value.strip()) < 2 or value.lower() in self._stand_ins:
            return
        kind = "mail" if _MAIL.fullmatch(value) else "phone" if _PHONE.fullmatch(value) else kind
        same = re.sub(r"\D", "", narrow(value))[-11:] if kind == "phone" else value.lower()
        numbers = self._numbers.setdefault(kind, {})
        self._stand_ins[value.lower()] = _STAND_INS[kind](numbers.setdefault(same, len(numbers) + 1))
        if kind == "name" and " " in value:  # "Dear Ann" after "Ann Lee"
            for part in value.split():
                if len(part) > 2:
                    self._stand_ins.setdefault(part.lower(), self._stand_ins[value.lower()])

    def learn(self, value: Any, key: str = "", *, of_person: bool = False) -> None:
        if isinstance(value, dict):
            has_contact = any(_KEYS[kind].search(name) for name in value for kind in ("phone", "address"))
            was_of_person = of_person
            of_person = bool(has_contact or "email" in value or _PERSON.search(key))
            for name, item in value.items():
                self.learn(name)
                is_part = _PART.fullmatch(name) and _kind(key, of_person=was_of_person)
                self.learn(item, key if is_part else name, of_person=was_of_person if is_part else of_person)
        elif isinstance(value, list):
            for item in value:
                self.learn(item, key, of_person=of_person)
        elif isinstance(value, str | int) and not isinstance(value, bool):
            if kind := _kind(key, of_person=of_person):
                self.add(kind, str(value))
            for kind, found in _finds(str(value)):
                self.add(kind, found)

    def applied(self, data: Any) -> Any:
        """In one pass, the longest value first, so that no stand-in is replaced again."""
        pattern = re.compile("|".join(_whole(sorted(self._stand_ins, key=len, reverse=True))) or "(?!)", re.I)

        def masked(value: Any, key: str = "") -> Any:
            if isinstance(value, dict):
                return {masked(name) if any(_finds(name)) else name: masked(item, name) for name, item in value.items()}
            if isinstance(value, list):
                return [masked(item, key) for item in value]
            # A short number that equals a postcode may as well be an amount.
            if type(value) is int and (value > 999_999 or _kind(key)) and (other := self._stand_ins.get(str(value))):
                return int(other) if other.isdigit() else other
            return pattern.sub(self._stand_in, value) if isinstance(value, str) else value

        return masked(data)

    def _stand_in(self, found: re.Match[str]) -> str:
        return self._stand_ins.get(found[0].lower(), "Person")


def _kind(key: str, *, of_person: bool = False) -> str:
    kinds = (kind for kind, pattern in _KEYS.items() if pattern.search(key))
    return next(kinds, "name" if key == "name" and of_person else "")


def _finds(text: str) -> Iterator[tuple[str, str]]:
    forms = {"mail": _MAIL, "card": _ID_CARD, "account": _BANK_CARD, "phone": _PHONE, "address": _ADDRESS}
    for kind, pattern in forms.items():
        yield from ((kind, found[0]) for found in pattern.finditer(text))
    for kind, pattern in _CUED.items():
        yield from ((kind, found[1]) for found in pattern.finditer(text))
    for house in _HOUSE.finditer(text):
        above = _BEFORE_HOUSE.search(text, max(0, house.start() - 40), house.start())
        yield "address", (above[0] if above else "") + house[0]
    yield from (("name", found[found.lastindex or 0]) for found in _NAMED.finditer(text))


def _whole(values: Iterable[str]) -> Iterator[str]:
    """The id "li" is not in "delivery". Chinese has no such edges."""
    for value in values:
        inside = "[0-9]" if _PHONE.fullmatch(value) or (len(value) > 6 and value.isdigit()) else "[A-Za-z0-9]"
        start, end = f"(?<!{inside})" * value[0].isascii(), f"(?!{inside})" * value[-1].isascii()
        yield re.escape(value) if "@" in value else f"{start}{re.escape(value)}{end}"
