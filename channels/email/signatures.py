"""Cuts the signature, the device's footer and the company's disclaimer, unless they are more of the answer.

"同意 / -- / 但只能退 100 元" must never be read as a plain yes. Keeping too much only makes the gateway ask again.
"""

import re
from itertools import groupby, takewhile

from channels.email import markers

_CURRENCY = r"[¥￥$€£]|\b(?:rmb|cny|usd|eur|gbp|hkd)"
_QUALIFIES = re.compile(
    # a condition
    r"但|可是|不[过過]|然而|只|[仅僅]|如果|假如|要是|若是|除非|除了|前提|[条條]件|否[则則]|必[须須]|需要?先|[请請得要]先"
    r"|^先[^生]|[后後]再|[之以][后後]|才能|才可|最多|至多|上限|限[额額]|改[成为為]|扣[除掉]|等[等到我一下]|稍等|[暂暫][缓緩停时時]"
    r"|\b(?:but|only|if|unless|except|provided|providing|as long as|on condition|subject to|however|though|although"
    r"|until|once|after|before|when|pending|instead|actually|wait|hold (?:on|off|it)|up to|at most|maximum|minus"
    r"|deduct|make it|make sure|must)\b"
    # a negation
    r"|不(?:同意|批|行|可|能|要|用|予|准|退|含|包|得|超|通[过過]|[对對])|[别別][退给給批发發]|拒[绝絕]|[驳駁]回|取消|撤[回销銷]|算了"
    r"|\b(?:not|never|cannot|dont|nope|without|reject(?:ed)?|den(?:y|ied)|declined?|cancel)\b|n['’]t\b"
    r"|\bno\b(?![-.:]? ?\d|-)"
    # an amount, which a phone number or a house number is not
    rf"|(?:{_CURRENCY}) ?\d|\d ?(?:[¥￥$€£%％]|(?:rmb|cny|usd|eur|yuan|dollars?|euros?|bucks|percent)\b)"
    r"|[\d一二两三四五六七八九十百千万] ?(?:[元块塊折]|美元)(?![室楼])|一半|部分|\b(?:half|partial(?:ly)?)\b"
    r"|(?:退款?|[赔賠]|\brefund|\bpay) ?[\d一二两三四五六七八九十百千]|^\d{1,4}(?:\.\d\d?)?$",
    re.IGNORECASE,
)
#: Small print is full of "if", "not" and "only", and is about the mail itself.
_SMALL_PRINT = re.compile(
    r"\bthis (?:e-?mail|message|communication|transmission)\b|\bconfidential|\brecipient|\baddressee|\bin error\b"
    r"|\bprint(?:ing)?\b|\bunsubscribe|\bvirus|\bliab(?:le|ility)\b|\bsubscribed\b"
    r"|[本此该](?:电子)?[邮郵]件|收件人|保密|机密|打印|退订",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"https?://\S+|www\.\S+|(?<![\w.+-])[\w.+-]++@[\w.-]+", re.ASCII)
#: Characters. Below small print, a longer paragraph is more of it.
_AFTERTHOUGHT = 100


def unsigned(lines: list[str], sender: str) -> list[str]:
    kept: list[str] = []
    for index, line in enumerate(lines):
        short = line[: markers.LONGEST].strip()
        if kept and (short == "--" or markers.DISCLAIMER.match(short)):
            kept += more_of_the_answer(lines[index:])
            break
        if kept or short:
            kept.append(line)
    while kept and _is_footer(kept[-1].strip(), sender if len(kept) > 1 else ""):
        kept.pop()
    return kept


def more_of_the_answer(lines: list[str]) -> list[str]:
    """Those that are not small print, if one of them holds a condition, a negation or an amount. Otherwise none."""
    own: list[str] = []
    below_small_print = False
    for _, group in groupby(lines, key=lambda line: bool(line.strip())):
        paragraph = list(group)
        above = list(takewhile(lambda line: not _SMALL_PRINT.search(line), paragraph))
        if not below_small_print or (above == paragraph and sum(map(len, above)) <= _AFTERTHOUGHT):
            own += above
        below_small_print |= above != paragraph
    return own if any(map(_qualifies, own)) else []


def _qualifies(line: str) -> bool:
    return bool(_QUALIFIES.search(_CONTACT.sub("", line).strip()))


def _is_footer(line: str, sender: str) -> bool:
    """Foxmail and NetEase sign with the sender's bare address."""
    if len(line) > markers.LONGEST:
        return False
    if line.strip("| ").lower() in ("", sender) or markers.RULE.fullmatch(line):
        return True
    return bool(markers.FOOTER.fullmatch(line)) and not _qualifies(line)
