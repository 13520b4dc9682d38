"""Recognises a request for a person, in Chinese and English, with no model."""

import re

from agents.workflows.triggers import fold

_PERSON_ZH = r"(?:[人仁]工(?!智[能慧]|[费費草湖钻鑽]|成本|合成|[养養]殖)|真人(?!秀|[图圖版]|[实實]拍)|活人)"
_STAFF_ZH = (
    r"(?:客服(?![电電][话話]|[邮郵]箱|[热熱][线線]|[时時][间間])"
    r"|[经經]理|主管|[负負][责責]人|[领領][导導]|工作人[员員])"
)
_PERSON_EN = (
    r"(?:(?:real|live|actual|human) (?:person|human|agent|people|support|being)|human|person|agent|operator"
    r"|representative|rep|manager|supervisor|someone|somebody|staff|customer (?:service|support|care)|support)"
)
_ASKING = re.compile(
    r"(?:[转轉]接?|切[换換]?|[换換]成?|找|要|叫|呼叫|[联聯][系繫絡]|接入?|[请請]|[来來]|[跟和与與])"
    rf"(?:一下|一?[个個位]|到|下)?(?:你[们們]的?)?(?:{_PERSON_ZH}|(?<![跟和与與请請要]){_STAFF_ZH})"
    rf"|[跟和与與让讓请請]你[们們]的?{_STAFF_ZH}|[让讓]{_STAFF_ZH}(?:[来來]"
    r"|[给給跟]我|[联聯])|我要客服\W*$|[换換][个個]人[来來]"
    r"|人工(?:客服|服[务務]|坐席|在哪|在[吗嗎]|呢)|真人客服"
    rf"|有(?:[没沒]有)?{_PERSON_ZH}|^\W*(?:(?:人工|真人)\W*)+$|^\W*客服\W*$"
    r"|\b(?:talk|speak|chat|connect|transfer|escalate|put me through)(?:ing|(?<=connect)ed|(?<=transfer)red)?"
    r"(?: me| this| directly)? (?:to|with) "
    rf"(?!the agent\b)(?:an? |the |your |some )?{_PERSON_EN}\b"  # "the agent" is the bot
    r"|\b(?:want|need|get me|give me|like|demand) (?:an? "
    rf"|your )(?!person|someone){_PERSON_EN}\b(?! (?:for|to|who|hair))"
    r"|\b(?:is there|can|could) (?:an? |any )(?:human|(?:real|live|actual) (?:person|human|agent))\b(?! hair)"
    rf"|^\W*(?:an? )?(?:{_PERSON_EN}\W*){{1,5}}(?:(?:please|pls|now)\W*)?$"
)
_DECLINED = re.compile(
    r"(?<![还還要么麼啥咋何能可])(?:不|不用|不要|不需要?|不必|不想|[别別]|[无無]需|[没沒]必要|不是要?"
    r"|已[经經]|[刚剛]才?|昨天|上次|之前|[谢謝]{2}|感[谢謝])(?:[给給帮幫]我|再|去|[转轉]|找|要)*$"
    r"|\b(?:don'?t|do not|no need|not|never|without|already|i'll|i will)\b(?: (?:want"
    r"|need|have|to|really|asking|transfer|me))* $"
)
#: After the words, these show a story or a question about staff.
_ABOUT = re.compile(
    r"(?:客服)?(?:[说說](?:可以|了|[过過]|的)|[问問]?[过過]了|[几幾][点點]|的?(?:上班|工作|服[务務])[时時][间間])"
)
#: A condition leaves it to the agent, which can hand over. "If possible" is only politeness.
_IF_EN = (
    r"(?:if|unless|in case)\b(?! (?:(?:at all |it'?s |it is |that'?s )?(?:possible|ok|okay)|you (?:don'?t|do not) mind"
    r"|(?:you|i) (?:can|could|may|would|please)(?![\w']| not)|(?:any|some)(?:one|body)|there(?: is|'s) (?:one|an?)\b))"
)
_IF_ZH = (
    r"(?:如果|假如|(?<![主只重需])要是|[万萬]一|若(?!干))(?!可以|方便|可能)"
    r"|不(?:了|行|好)(?:的[话話]|就|再)|否[则則]|(?<!要)不然|必要[时時]"
)
#: In the request's own clause, or in the one before.
_CONDITION_BEFORE = re.compile(
    rf"(?:(?:^|[,.;!?。\n]|\b(?:and|but|so|or|only))\s*(?:{_IF_EN}|otherwise\b)|{_IF_ZH})"
    r"[^,.;!?。\n]*(?:,[^,.;!?。\n]*)?\Z"
)
_CONDITION_AFTER = re.compile(rf"(?: agent| being| please)?,? (?:only )?{_IF_EN}")
#: Every request holds one of these, so ordinary chat is spared the full pattern.
_HINT = re.compile(
    "[人仁]|客服|[经經]理|主管|[领領][导導]|human|person|people|being"
    "|agent|operator|rep|manager|supervisor|some[ob]|staff"
    "|customer|support"
)
#: A request for a person opens or closes a message. This much of either end is read.
_SPAN = 1000


def wants_human(text: str) -> bool:
    text = fold(text if len(text) <= 2 * _SPAN else f"{text[:_SPAN]}\n{text[-_SPAN:]}")
    return bool(_HINT.search(text)) and any(_is_meant(text, *found.span()) for found in _ASKING.finditer(text))


def _is_meant(text: str, start: int, end: int) -> bool:
    return not (
        _DECLINED.search(text, max(0, start - 40), start)
        or _ABOUT.match(text, end)
        or _CONDITION_BEFORE.search(text, max(0, start - 120), start)
        or _CONDITION_AFTER.match(text, end)
    )
