"""The lines that mail programs write: ahead of quoted history, and under what was typed."""

import re
from collections.abc import Sequence

#: Characters. No program writes a longer line, so no pattern here meets one.
LONGEST = 400


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ORIGINAL = (
    r"original(?: (?:message|e-?mail|mail))?|(?:replied|reply|forwarded) message|forwarded by [^-]{1,80}"
    r"|原始?[邮郵]件(?:信息)?|原始[訊讯]息|回[复覆]的原[邮郵]件|[转轉][发發寄]的?原?[邮郵]件(?:信息)?"
    r"|元のメッセージ|원본 (?:메일|메시지)"
    r"|(?:ursprüngliche|weitergeleitete|original)[ -]?nachricht|(?:message|e-?mail) (?:d['’]origine|original|transféré)"
    r"|mensa(?:je|gem) (?:original|reenviado|encaminhada)|messaggio (?:originale|inoltrato)"
    r"|(?:oorspronkelijk|origineel|doorgestuurd) bericht|(?:oprindelig|opprinnelig) me(?:ddelelse|lding)"
    r"|(?:ursprungligt |original)meddelande|alkuperäinen viesti|wiadomość oryginalna|oryginalna wiadomość"
    r"|původní (?:zpráva|e-mail)|(?:исходное|пересылаемое) сообщение"
)
#: Phones run it on from the typed text, with no line break.
DIVIDER = _any_case(rf"\*?(?<!-)-{{2,}}+ *(?:{_ORIGINAL}) *-{{2,}}\*?")
_FORWARD = _any_case(
    r"(?:begin forwarded message|anfang der weitergeleiteten (?:nachricht|e-mail)"
    r"|début du message (?:réexpédié|transféré)"
    r"|inicio del mensaje reenviado|(?:以下|下面)是被?转发的邮件) ?[:：]|original message"
)
RULE = re.compile(r"[-_=*—–─━]{2,}|\|[ |]*")
_TITLED_RULE = re.compile(r"[-_=]{2,}+[^-_=].{0,60}[-_=]{2}")

_LABELS = {
    "from": r"from|von|de|da|van|från|fra|od|от|від|lähettäjä|kimden|feladó|expéditeur"
    r"|[发發寄]件[人者]|差出人|送信者|보낸 ?사람",
    "sent": r"sent|send time|gesendet|envoyé(?: le)?|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt|wysłano"
    r"|odesláno|отправлено|надіслано|lähetetty|gönderildi"
    r"|[发發][送件](?:时间|日期)|寄件日期|傳送時間|送信日時|보낸 ?날짜",
    "date": r"date|datum|fecha|data|dato|дата|tarih|日 ?期|时 ?间|日時|날짜",
    "to": r"to|an|à|a|para|pour|aan|till|til|do|komu|кому|vastaanottaja|kime|收件[人者]|宛先|받는 ?사람",
    "subject": r"subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|тема|aihe|konu"
    r"|主 ?[题題旨]|件名|제목",
    "other": r"b?cc|reply[- ]to|importance|attachments?|kopie|копия|antwort an|répondre à|抄 ?送人?|副本|참조",
}
_NAMED_LABELS = "|".join(f"(?P<{kind}>{names})" for kind, names in _LABELS.items())
_LABEL = _any_case(rf"[|*\s]*+(?:{_NAMED_LABELS})[* ]*+[:：|]")
_RUN_ON_LABEL = _any_case(rf"(?<![a-z])(?:{_NAMED_LABELS})[* ]?[:：]")
_ANY_LABEL = re.compile(r"\*?[^\W\d][\w -]{0,24}\*?[:：]")

_WROTE = _any_case(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|kirjoitti|pisze|napisał"
    r"|napsal|napísal|írta|a scris|yazdı|έγραψε|пишет|пише|(?:на)?писа[лв]|כתב|كتب|đã viết|menulis|va escriure)"
    r"|[写寫]道|のメッセージ|書きました|작성"
)
_OPENER = _any_case(
    r"-* ?(?:(?:on|at|le|am|el|em|il|op|den|på|dne|dnia|w dniu|no dia|în|vào|pada|στις|в|quoting)\b|[在于於]|\d"
    r"|\w{2,12}\.?, \d)"
)
_ADDRESS = re.compile(r"[\w+-]@[\w-]+\.\w")
_TIME = re.compile(r"(?<!\d)\d{1,2}[:：h]\d\d(?!\d)|(?<![\d.])[0-2]?\d\.[0-5]\d(?!\.?\d)")
_DATE = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|\d{1,2}[./-]\d{1,2}[./-]\d\d)(?!\d)")
_ENDS_IN_VERB = _any_case(r"(?:wrote|[写寫]道) ?-*$")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]{3,100} ?[>)\]]{0,2} ?[:：]?$")

_DEVICE = (
    r"i(?:phone|pad|os)|android|blackberry|samsung|galaxy|huawei|xiaomi|pixel|nokia|htc|windows|outlook|yahoo|gmail"
    r"|proton ?mail|aol|mail|mobile?|móvil|celular|(?:smart)?phone|tablet|device|wireless|spark|superhuman|sparrow"
    r"|\w{2,12}(?:mail|app)|thunderbird|xperia|oneplus|oppo|vivo|motorola|kindle|surface|nine|boxer|tuta(?:nota)?"
)
FOOTER = _any_case(
    r"[-—\s]*+(?:"
    r"(?:sent (?:from|via|with|using)|envoyé (?:de|depuis|à partir d)|enviado (?:desde|d[eo])|inviato da|von meinem"
    r"|gesendet (?:von|mit)|(?:verzonden|verstuurd) (?:vanaf|met|vanuit)|skickat från|sendt fra"
    r"|wysłane z|отправлено [си]з?)"
    rf"[^,.!?]{{0,40}}?\b(?:{_DEVICE})\b(?:[^,.!?]|\.\w){{0,50}}\.?"
    r"|(?:get|télécharge[rz]|obtenir|obtener|obter|scarica|获取|取得) ?outlook (?:for|pour|para|per|für) \w+"
    r"|outlook für \w+ (?:beziehen|herunterladen)"
    r"|[发發来來]自我的 ?[\w ]{0,20}(?:iphone|ipad|android|手[机機]|平板|邮箱|设备)[\w ]{0,10}"
    r"|[发發来來]自 ?(?:网易|qq|新浪|139|阿里|钉钉|企业微信|华为|小米)[\w ]{0,8}"
    r"(?:邮箱|邮件|大师|客户端|手机|版)[\w ]{0,8}"
    r"|sent (?:from|via|with|using) [\w ]{1,30}(?=<https?://)"
    r"|发自我的企业微信|[从從]我的 ?[\w ]{1,20}[发發传傳]送|iphoneから送信"
    r") ?(?:<[^<>]*>)?"
)
#: The first line of a notice that a company's server adds.
DISCLAIMER = _any_case(
    r"\W*+(?:(?:confidentiality (?:notice|note|statement)|(?:legal |e-?mail )?disclaimer"
    r"|免责声明|保密声明)\W*(?:[:：]|$)"
    r"|(?:the information (?:contained )?in )?this (?:e-?mail|message|communication)\b"
    r".{0,120}\b(?:(?:is|are|be|contains?) (?:\w+ ){0,2}(?:confidential|privileged)|intended (?:solely|only))"
    r"|[本此](?:电子)?邮件(?:及其?|和)附件.{0,40}(?:保密|机密))"
)


def heading_end(lines: Sequence[str], start: int) -> int:
    """If what introduces quoted history begins at `start`, the line after it. Otherwise 0."""
    line = lines[start].strip()
    if not line or len(line) > LONGEST:
        return 0
    divides = bool(DIVIDER.match(line) or _FORWARD.fullmatch(line))
    if divides or RULE.fullmatch(line) or _TITLED_RULE.fullmatch(line):
        below = next_filled(lines, start + 1)
        if found := _header_block_end(lines, below, after_rule=True):
            return found
        if divides:
            return (below < len(lines) and _attribution_end(lines, below)) or start + 1
    return _header_block_end(lines, start) or _attribution_end(lines, start)


def next_filled(lines: Sequence[str], start: int) -> int:
    """The next line with something on it, if there is one close by."""
    near = range(start, min(start + 4, len(lines)))
    return next((index for index in near if lines[index].strip()), start)


def is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">")


def _header_block_end(lines: Sequence[str], start: int, *, after_rule: bool = False) -> int:
    """From, Sent, To and Subject, in any order."""
    label = _ANY_LABEL if after_rule else _LABEL
    if start >= len(lines) or not (_LABEL.match(first := lines[start][:LONGEST].strip()) or label.match(first)):
        return 0
    rows: list[str] = []
    end = start
    for index in range(start, min(start + 16, len(lines))):
        line = lines[index][:LONGEST].strip()
        known = _LABEL.match(line)
        if index - end > 2 or is_quoted(line) or (index > end and not known and any(map(_is_subject, rows))):
            break  # else the line may be blank, or a wrapped list of recipients
        if known or (index == end and label.match(line)):
            rows.append(line)
            end = index + 1
    kinds = {found.lastgroup for row in rows if (found := _LABEL.match(row))}
    if "from" in kinds:
        kinds |= {found.lastgroup for found in _RUN_ON_LABEL.finditer(first)}
    block = " ".join(line[:LONGEST] for line in lines[start:end])
    has_address, has_time = _ADDRESS.search(block), _TIME.search(block)
    # "From: Shanghai, To: Beijing, Date: Monday" is somebody's request.
    if "from" in kinds and len(kinds) > 1 and (kinds & {"sent", "subject"} or has_address):
        return end if len(kinds) > 2 or has_address or has_time else 0
    return end if after_rule and len(rows) > 3 and _ADDRESS.search(first) and has_time else 0


def _is_subject(row: str) -> bool:
    return bool((found := _LABEL.match(row)) and found.lastgroup == "subject")


def _attribution_end(lines: Sequence[str], start: int) -> int:
    """On DATE, NAME wrote: in many languages, and wrapped over up to four lines."""
    text = lines[start].strip()
    if len(text) > LONGEST:
        return 0
    names_writer = _WROTE.match(text.partition("> ")[2]) and _ADDRESS.search(text)
    may_wrap = (_OPENER.match(text) or names_writer) and _DATE.search(text)
    for end in range(start + 1, start + 5):
        below = next_filled(lines, end)
        following = lines[end].strip() if end < len(lines) else ""
        # A wrapped address leaves its ">" at the start of a line.
        closes_address = text.count("<") > text.count(">") and following.startswith(">")
        if not closes_address and _is_attribution(text, before_quote=below < len(lines) and is_quoted(lines[below])):
            return end
        starts_afresh = _OPENER.match(following) and _DATE.search(following[:LONGEST])
        if not may_wrap or not following or starts_afresh or (is_quoted(following) and not closes_address):
            break
        if len(text := f"{text} {following}") > LONGEST:
            break
    return 0


def _is_attribution(text: str, *, before_quote: bool) -> bool:
    announces = text.rstrip("-* \u200f\u202c").endswith((":", "："))
    if not (announces or _ENDS_IN_VERB.search(text) or (before_quote and _ENDS_IN_ADDRESS.search(text))):
        return False
    address, date, time = (bool(pattern.search(text)) for pattern in (_ADDRESS, _DATE, _TIME))
    if _WROTE.search(text):
        opens = bool(_OPENER.match(text))
        return address or (date and (time or (opens and before_quote))) or (before_quote and (opens or len(text) < 60))
    if before_quote:
        return (date and (time or address)) or (announces and bool(_ENDS_IN_ADDRESS.search(text)) and "<" in text)
    return date and time and bool(_ENDS_IN_ADDRESS.search(text))
