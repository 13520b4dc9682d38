"""Tells a threat to complain or leave from a mention of one."""

import re

_OUTSIDE = r"(?:(?<![a-z\d])12315(?![\d元块号])|消协|消费者协会|工商局|市场监管局?|市监局|黑猫投诉|消保委)"
_THREAT = re.compile(
    r"(?:我要|我就|我会|我将|我去|就去|要去|就要|准备|打算|只能|只好|直接|一定|必须|马上|不然|否则|等着|小心我|信不信我?)"
    r"[就要去]{0,2}(?:给你?们?|打个?|写|[向到找][^\W\d]{1,6}?)?(?:投诉|举报|起诉|曝光(?![度率补])|报警(?!器)|差评|维权)"
    r"|不[^\W\d]{1,8}[, ]?就(?:投诉|举报|起诉|给?差评)"
    r"|(?:投诉|举报|起诉|曝光|(?<![广报公警转])告)(?:死?你|到底)|法[院庭]见|走法律|找律师|^\W*(?:(?:投诉|差评)\W*)+$"
    rf"|(?:打|找|去|向|到|上|联系|投诉|举报)(?:电话)?给? ?{_OUTSIDE}|{_OUTSIDE} ?(?:见|投诉|举报)|^\W*{_OUTSIDE}\W*$"
    r"|(?:再也不|以后都?不|永远不|不会再)会?再?(?:买|来|光顾|用你|在你|在这)|(?:换|去)别家|(?:卸载|拉黑)你们"
    r"|(?:不然|否则|我就)[我就]*(?:卸载|注销|销户|退订)"
    r"|\b(?:i'?ll|we'?ll|will|going to|gonna|about to|want to|i'?m|i am) (?:be |just |have to )?"
    r"(?:suing\b|(?<!m )sue\b|complain\b|report(?:ing)? (?:you|this to)|(?:fil|mak|lodg)(?:e|ing) an? "
    r"(?:\w+ )?(?:complaint|chargeback)"
    r"|disput(?:e|ing) th\w+ charge|(?:call|contact)(?:ing)? (?:my|a|the) (?:lawyer|attorney|police|bbb)"
    r"|tak(?:e|ing) legal action|leav(?:e|ing) an? (?:bad|negative|(?:1|one).star) review"
    r"|switch(?:ing)? to (?:a competitor|another (?:company|provider|airline|shop|store)))"
    r"|\bor (?:else )?i(?:'?ll| will|'?m| am) (?:cancel|clos|leav|switch)"
    r"|\btak(?:e|ing) my (?:business|money) elsewhere|\bsee you in court|\bhear from my (?:lawyer|attorney)"
    r"|\blost (?:a|me as a) (?:loyal )?customer"
    r"|\b(?:never|won'?t|will not) (?:be )?(?:buy|shop|order|use|using|fly|book)\w* (?:\w+ ){0,3}again"
)
_TAKEN_BACK = re.compile(
    r"(?:(?<![再还])不|不是|不想|不会|不用|没有?|没想|别|无意|本来|差点|如何|怎么|怎样|哪里)(?:想|要|去|说)*$"
    r"|\b(?:not|never|don'?t|won'?t|was|how do i) (?:really |even )?$"
)
_IDLE = re.compile(r"的?(?:电话|热线|渠道|流程|入口)?是(?:多少|什么)")


def threatens(text: str) -> bool:
    """`text` is plain, as `words.plain` gives it."""
    return any(
        not _TAKEN_BACK.search(text[max(0, found.start() - 16) : found.start()]) and not _IDLE.match(text, found.end())
        for found in _THREAT.finditer(text)
    )
