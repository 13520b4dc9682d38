"""Recognises a request for a person, in Chinese and English, with no model."""

import re

from agents.workflows.triggers import fold
from gateway.replies.lexicon import TRADITIONAL

#: 人工 and 真人 start many names of goods (人工耳蜗, 真人发), so what follows must be how a request goes on.
_WORD_IS_OVER = (
    r"(?![一-鿿])|(?=客服|服务|[坐座]席|在|处理|介入|解决|回复|接|帮|给|跟|和|来|聊|说|讲|倾|沟通|对话|联系|咨询|协助|台|看|查"
    r"|[啊呀吧吗么呢啦哦哈了的我你请快谢转人就行好可有没不这怎为])"
)
_PERSON_ZH = rf"(?:(?:[人仁]工|真人|活人|专人|专员)(?:{_WORD_IS_OVER}))"
_STAFF_ZH = r"(?:客服(?!电话|邮箱|热线|时间)|经理|主管|负责人|领导|店长|工作人员)"
_PERSON_EN = (
    r"(?:(?:real|live|actual|human) (?:person|human|agent|people|support|being|rep(?:resentative)?)"
    r"|humans?|person|agent|operator"
    r"|representative|rep|manager|supervisor|boss|advis[eo]r|some(?:one|body)|(?:member of |team )?staff(?: member)?"
    r"|customer (?:service|support|care)|support)"
)
_ASKING = re.compile(
    r"(?:转接?|zhuan ?|切换?|换成?|找|要|叫|呼叫|联[系络]|接入?|安排|请|麻烦|快点|赶紧|来|[跟和与同让])"
    rf"(?:一下|一?[个位]|到|下)?(?:你们的?)?(?:{_PERSON_ZH}|(?<![跟和与同让请要烦点紧]){_STAFF_ZH})"
    rf"|[跟和与让请把]你们的?{_STAFF_ZH}|让{_STAFF_ZH}(?:来|[给跟]我|联)|我要客服\W*$|换个人来|转 ?人 ?工(?![费智])"
    r"|[要想][跟和](?:人|客服(?:人员)?)(?:说|讲|聊|沟通|通话)"
    r"|(?:不想|不要|别让我)再?[跟和]机器人|(?:不要|别用|别拿)机器人"
    r"|人工(?:客服|服务|[坐座]席|在哪|在吗|呢)|真人客服"
    rf"|有(?:没有|冇)?{_PERSON_ZH}|^\W*(?:(?:人工|真人)\W*)+$|^\W*客服\W*$"
    r"|(?<![a-z])(?:(?:talk|tlak|spea?k|chat|connect|transfer|escalate|(?<=rather )deal|put me through"
    r"|(?:hand|pass) me(?: over)?)"
    r"(?:ing|(?<=connect)ed|(?<=transfer)red)?(?: me| this| directly)? (?:to|with) "
    rf"(?!the agent\b)(?:an? |the |(?:yo)?ur |some )?{_PERSON_EN}\b"  # "the agent" is the bot
    r"|(?:want|need|get me|give me|like|demand|reach|contact) (?:an? |your )(?!person|someone)"
    rf"{_PERSON_EN}\b(?!'s| (?:for|to|who|hair))(?<!support)|(?:get|give) me a person\b"
    r"|(?:is there|is(?=.{3,20} available)|can|could) (?:an? |any )"
    r"(?:human|(?:real|live|actual) (?:person|human|agent))\b(?! hair)"
    rf"|(?:can|could|have|get) (?:an? |your )?{_PERSON_EN} (?:please )?(?:call|contact|phone|ring) me\b"
    r"|(?:any|some)(?:one|body) i (?:can|could) (?:talk|speak|chat) (?:to|with)\b"
    r"|(?:don'?t want to|do not want to|tired of|sick of) (?:talk|speak|chat)(?:ing)? (?:to|with) (?:an? |this )?"
    r"(?:(?:chat|ro)?bot|machine|ai)\b)"
    rf"|^\W*(?:an? )?(?:{_PERSON_EN}\W*){{1,5}}(?:(?:please|pls|now)\W*)?$"
    rf"|(?<=[.!?,] )(?:an? )?{_PERSON_EN},? (?:please|pls|now)\W*$"
)
_DECLINED = re.compile(
    r"(?<![还要么啥咋何能可])(?:不|不用|不要|不需要?|不必|不想|别|无需|没必要|不是要?|唔[使洗要]|取消|没有?[说让叫]"
    r"|已经|刚才?|昨天|上次|之前|谢谢|感谢|你是)(?:[给帮]我|再|去|转|找|要)*$"
    r"|\b(?:don'?t|do not|no need|not|never|without|already|i'll|i will|am i|(?<!how )do i)\b(?: (?:want"
    r"|need|have|to|really|asking|transfer|me))* $"
)
#: After the words, these show a story or a question about staff, or the customer's own manager.
_ABOUT = re.compile(
    r"(?:客服)?(?:说(?:可以|了|过|的)|问?过了|几点|的?(?:上班|工作|服务)时间|的?态度|(?:已经|答应|告诉我)|吗?还是机器)"
    r"|(?:(?<=经理)|(?<=领导)|(?<=主管))(?:确认|商量|请示|审批|签字|报销)"
)
#: A condition leaves it to the agent, which can hand over. "If possible" is only politeness.
_IF_EN = (
    r"(?:if|unless|in case)\b(?! (?:(?:at all |it'?s |it is |that'?s )?(?:possible|ok|okay)|you (?:don'?t|do not) mind"
    r"|(?:you|i) (?:can|could|may|would|please)(?![\w']| not)|(?:any|some)(?:one|body)|there(?: is|'s) (?:one|an?)\b))"
)
_IF_ZH = (
    r"(?:如果|假如|(?<![主只重需])要是|万一|若(?!干))(?!可以|方便|可能)"
    r"|不(?:了|行|好)(?:的话|就|再)|否则|(?<!要)不然|必要时"
)
#: In the request's own clause, or in the one before.
_CONDITION_BEFORE = re.compile(
    rf"(?:(?:^|[,.;!?。\n]|\b(?:and|but|so|or|only))\s*(?:{_IF_EN}|otherwise\b)|{_IF_ZH})"
    r"[^,.;!?。\n]*(?:,[^,.;!?。\n]*)?\Z"
)
_CONDITION_AFTER = re.compile(rf"(?: agent| being| please)?,? (?:only )?{_IF_EN}")
#: Every request holds one of these, so ordinary chat is spared the full pattern.
_HINT = re.compile(
    "[人仁]|客服|经理|主管|领导|店长|专员|human|person|people|being|agent|operator|rep|manager|supervisor|boss|advis"
    "|some[ob]|any[ob]|staff|customer|support|bot|machine|ai\\b"
)
#: A request for a person opens or closes a message. This much of either end is read.
_SPAN = 1000


def wants_human(text: str) -> bool:
    text = fold(text if len(text) <= 2 * _SPAN else f"{text[:_SPAN]}\n{text[-_SPAN:]}").translate(TRADITIONAL)
    return bool(_HINT.search(text)) and any(_is_meant(text, *found.span()) for found in _ASKING.finditer(text))


def _is_meant(text: str, start: int, end: int) -> bool:
    return not (
        _DECLINED.search(text, max(0, start - 40), start)
        or _ABOUT.match(text, end)
        or _CONDITION_BEFORE.search(text, max(0, start - 120), start)
        or _CONDITION_AFTER.match(text, end)
    )
