"""The lines that mail programs write ahead of quoted history."""

import re
from collections.abc import Sequence

#: Characters. No program writes a longer line, so no pattern here meets one.
LONGEST = 400


def _any_case(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_ORIGINAL = (
    r"original(?: (?:message|e-?mail|mail))?|(?:replied|reply|forwarded) message|forwarded by [^-]{1,80}"
    r"|原始?[邮郵]件(?:信息)?|原始[訊讯]息|回[复覆]的原[邮郵]件|[转轉][发發寄]的?原?[邮郵]件(?:信息)?"
    r"|回复的邮件信息|[邮郵]件原文|原始?信件|以下[为是][\w ]{0,8}邮件(?:内容)?"
    r"|(?:元の|転送)メッセージ|원본 (?:메일|메시지)"
    r"|mail (?:original|d['’]origine|transféré)|eredeti üzenet|(?:orijinal|özgün) (?:mesaj|ileti)|mesaj original"
    r"|pesan asli|αρχικό μήνυμα|pôvodná správa|missatge original|(?:оригінальне|вихідне) повідомлення"
    r"|(?:ursprüngliche|weitergeleitete|original)[ -]?nachricht|(?:message|e-?mail) (?:d['’]origine|original|transféré)"
    r"|mensa(?:je|gem) (?:original|reenviado|encaminhada)|messaggio (?:originale|inoltrato)"
    r"|(?:oorspronkelijk|origineel|doorgestuurd) bericht|(?:oprindelig|opprinnelig) me(?:ddelelse|lding)"
    r"|(?:ursprungligt |original)meddelande|alkuperäinen viesti|wiadomość oryginalna|oryginalna wiadomość"
    r"|původní (?:zpráva|e-mail)|(?:исходное|пересылаемое) сообщение"
)
DIVIDER = _any_case(rf"\*?(?<!-)-{{2,}}+ *(?:{_ORIGINAL}) *-{{2,}}\*?")
#: What phones run on from the typed text or into the quoted text, with no line break.
RUN_ON = re.compile(
    rf"(?i:{DIVIDER.pattern})"
    r"|(?<![-_])[-_]{30,}+(?=\s{0,2}(?:From|[发發寄]件[人者]) ?[:：])"
    r"|(?:-{2,9} ?)?(?:On |在 ?)(?=[\w ,./-]{0,24}\d{4}|[\d/]{6})[^\n@:]{6,40}\d:\d\d[^\n@]{1,100}@[^\n ]{3,140}?"
    r" {0,2}(?:wrote:|写道[:：])"
)
#: Ends what a customer typed, but opens what a help desk's own staff typed.
REPLY_ABOVE = _any_case(
    r"\W*+(?:(?:please )?(?:(?:type|write|enter) )?(?:your )?(?:reply|respond|response|write) above this line"
    r"|(?:please )?do not (?:write|edit|reply) below this line|请在此[行线](?:上方|之上|以上)(?:输入|键入)?您?的?回复)"
    r"(?: to [\w ]{1,40})?\W*"
)
_FORWARD = _any_case(
    r"(?:begin forwarded message|anfang der weitergeleiteten (?:nachricht|e-mail)"
    r"|début du message (?:réexpédié|transféré)|inizio messaggio inoltrato|início da mensagem (?:encaminhada|reenviada)"
    r"|begin doorgestuurd bericht|начало переадресованного (?:сообщения|письма)|転送されたメッセージ|開始轉寄郵件"
    r"|inicio del mensaje reenviado|(?:以下|下面)是被?转发的邮件) ?[:：]|original message"
)
_GROUPWISE = re.compile(r"\s*>>> ?[^>\s].{5,200}\d:\d\d.{0,9}>>>\s*")
RULE = re.compile(r"[-_=*—–─━]{2,}|\|[ |]*")
_TITLED_RULE = re.compile(r"[-_=]{2,}+[^-_=].{0,60}[-_=]{2}")

_LABELS = {
    "from": r"from|von|de|da|van|från|fra|od|от|від|lähettäjä|kimden|feladó|expéditeur|de la|dari|từ|από|מאת|من|จาก"
    r"|[发發寄]件[人者]|差出人|送信者|보낸 ?사람",
    "sent": r"sent|send time|gesendet|envoyé(?: le)?|enviad[oa](?: el| em)?|inviato|verzonden|skickat|sendt|wysłano"
    r"|odesláno|отправлено|надіслано|lähetetty|gönderildi|küldve|trimis|dikirim|đã gửi|στάλθηκε|נשלח|تم الإرسال|ส่ง"
    r"|[发發][送件](?:时间|日期)|寄件日期|傳送時間|送信日時|보낸 ?날짜",
    "date": r"date|datum|fecha|data|dato|дата|tarih|日 ?期|时 ?间|日時|날짜",
    "to": r"to|an|à|a|para|pour|aan|till|til|do|komu|кому|vastaanottaja|kime|收件[人者]|宛先|받는 ?사람"
    r"|címzett|către|kepada|đến|προς|אל|إلى|ถึง",
    "subject": r"subject|betreff|objet|sujet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|předmět|тема|aihe|konu"
    r"|主 ?[题題旨]|件名|제목|tárgy|subiect|subjek|chủ đề|θέμα|נושא|الموضوع|เรื่อง",
    "other": r"b?cc|reply[- ]to|importance|attachments?|kopie|копия|antwort an|répondre à|抄 ?送人?|副本|참조",
}
_NAMED_LABELS = "|".join(f"(?P<{kind}>{names})" for kind, names in _LABELS.items())
_LABEL = _any_case(rf"[|*\s]*+(?:{_NAMED_LABELS})[* ]*+[:：|]")
_RUN_ON_LABEL = _any_case(rf"(?<![a-z])(?:{_NAMED_LABELS})[* ]?[:：]")
_ANY_LABEL = re.compile(r"\*?[^\W\d][\w -]{0,24}\*?[:：]")

_WROTE = _any_case(
    r"\b(?:wrote|writes|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|geschreven|skrev|kirjoitti|pisze|napisał"
    r"|napsal|napísal|írta|a scris|yazdı|έγραψε|пишет|пише|(?:на)?писа[лв]|כתב|كتب|đã viết|menulis|va escriure)"
    r"|[写寫]道|のメッセージ|のメール|書きました|작성|เขียนว่า"
)
_OPENER = _any_case(
    r"-* ?(?:(?:on|at|le|am|el|em|il|op|den|på|dne|dnia|w dniu|no dia|în|vào|pada|στις|в|quoting|in a message)\b"
    r"|[在于於]|\d|\w{2,12}\.?, \d)"
)
_ADDRESS = re.compile(r"[\w+-]@[\w-]+\.\w")
_WHOLE_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]++@[\w.-]+", re.ASCII)
_TIME = re.compile(r"(?<!\d)\d{1,2}[:：h]\d\d(?!\d)|(?<![\d.])[0-2]?\d\.[0-5]\d(?!\.?\d)")
_DATE = re.compile(r"(?<!\d)(?:(?:19|20)\d\d|\d{1,2}[./-]\d{1,2}[./-]\d\d)(?!\d)")
_ENDS_IN_VERB = _any_case(r"(?:wrote|[写寫]道) ?-*$")
_ENDS_IN_ADDRESS = re.compile(r"@[\w.-]{3,100} ?[>)\]]{0,2} ?[:：]?$")
_ENDS_SENTENCE = re.compile(r"(?:[!?。！？]|[^\W\d]{4}\.)$")
_MAILBOX = re.compile(r"\w\W{0,2}[<\[](?:mailto:)?[\w.+-]+@")
_ONLY_A_MOMENT = _any_case(r"[\d./-]{8,10} \d\d?:\d\d(?::\d\d)?(?: [ap]m)?")
_DIRECTION_MARKS = dict.fromkeys([0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A)])
#: Bytes. A line that the next word would make as long as this may have been wrapped.
_WRAPPED = 65


def heading_end(lines: Sequence[str], start: int) -> int:
    """If what introduces quoted history begins at `start`, the line after it. Otherwise 0."""
    line = lines[start].strip()
    if not line or len(line) > LONGEST:
        return 0
    divides = bool(DIVIDER.match(line) or _FORWARD.fullmatch(line) or REPLY_ABOVE.fullmatch(line))
    if _GROUPWISE.fullmatch(line):
        return start + 1
    if divides or RULE.fullmatch(line) or _TITLED_RULE.fullmatch(line):
        below = next_filled(lines, start + 1)
        if found := _header_block_end(lines, below, after_rule=True):
            return found
        if divides:
            return (below < len(lines) and _attribution_end(lines, below)) or start + 1
    return _header_block_end(lines, start) or _attribution_end(lines, start) or _notes_heading_end(lines, start)


def next_filled(lines: Sequence[str], start: int) -> int:
    """The next line with something on it, if there is one close by."""
    near = range(start, min(start + 4, len(lines)))
    return next((index for index in near if lines[index].strip()), start)


def is_quoted(line: str) -> bool:
    return line.lstrip().startswith(">") and not _GROUPWISE.fullmatch(line)


def may_be_wrapped(line: str, following: str) -> bool:
    return len(f"{line} {following.split(maxsplit=1)[0]}".encode()) >= _WRAPPED


def is_dated_attribution(line: str) -> bool:
    return len(line) <= LONGEST and bool(_DATE.search(line)) and _is_attribution(line.strip(), before_quote=True)


def _header_block_end(lines: Sequence[str], start: int, *, after_rule: bool = False) -> int:
    """From, Sent, To and Subject, in any order."""
    first = lines[start][:LONGEST].strip() if start < len(lines) else ""
    # In a language that is not listed, only the shape tells: a named sender, and then a time.
    has_shape = _MAILBOX.search(first) and any(_TIME.search(line[:LONGEST]) for line in lines[start + 1 : start + 2])
    label = _ANY_LABEL if after_rule or has_shape else _LABEL
    if not (_LABEL.match(first) or label.match(first)):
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
        is_whole = len(kinds) > 2 and (after_rule or "sent" in kinds)
        return end if is_whole or has_address or has_time else 0
    return end if (after_rule or has_shape) and len(rows) > 3 and _ADDRESS.search(first) and has_time else 0


def _notes_heading_end(lines: Sequence[str], start: int) -> int:
    """Lotus Notes writes the sender, the time, and then labels with no colon."""
    if start + 1 >= len(lines) or not _ONLY_A_MOMENT.fullmatch(lines[start + 1].strip()):
        return 0
    found = (_LABEL.fullmatch(f"{line[:20].strip()}:") for line in lines[start + 2 : start + 18])
    kinds = [label and label.lastgroup for label in found]
    return start + 3 + kinds.index("subject") if "to" in kinds and "subject" in kinds else 0


def _is_subject(row: str) -> bool:
    return bool((found := _LABEL.match(row)) and found.lastgroup == "subject")


def _attribution_end(lines: Sequence[str], start: int) -> int:
    """On DATE, NAME wrote: in many languages, and wrapped over up to four lines."""
    text = lines[start].translate(_DIRECTION_MARKS).strip()
    for end in range(start + 1, start + 5):
        below = next_filled(lines, end)
        following = lines[end][:LONGEST].translate(_DIRECTION_MARKS).strip() if end < len(lines) else ""
        # A wrapped address leaves its ">" at the start of a line.
        closes_address = text.count("<") > text.count(">") and following.startswith(">")
        if not closes_address and _is_attribution(text, before_quote=below < len(lines) and is_quoted(lines[below])):
            return end
        if not following or len(text) + len(following) >= LONGEST:
            break
        if not closes_address and (is_quoted(following) or not _wraps_into(text, following)):
            break
        text = f"{text} {following}"
    return 0


def _wraps_into(text: str, following: str) -> bool:
    """Whether these can be one attribution. If not, the first may be the last line that was typed."""
    if _ENDS_SENTENCE.search(text):
        return False
    address = _ADDRESS.search(text)
    if text.endswith("<"):
        return bool(_WHOLE_ADDRESS.match(following.removeprefix("mailto:")))
    if not _DATE.search(text):
        names_writer = _MAILBOX.search(text) and _WROTE.search(f"{text} {following}")
        return bool(names_writer and not _ADDRESS.search(following)) and may_be_wrapped(text, following)
    if _DATE.search(_WHOLE_ADDRESS.sub("", following)):
        return False
    if _OPENER.match(text) or (address and _WROTE.match(text.partition("> ")[2])):
        return True
    return bool(_TIME.search(text) and (address or "<" in text + following)) and may_be_wrapped(text, following)


def _is_attribution(text: str, *, before_quote: bool) -> bool:
    announces = text.rstrip("-* ").endswith((":", "："))
    if not (announces or _ENDS_IN_VERB.search(text) or (before_quote and _ENDS_IN_ADDRESS.search(text))):
        return False
    address, date, time = (bool(pattern.search(text)) for pattern in (_ADDRESS, _DATE, _TIME))
    if _WROTE.search(text):
        opens = bool(_OPENER.match(text))
        return address or (date and (time or (opens and before_quote))) or (before_quote and (opens or len(text) < 60))
    if before_quote:
        return (date and (time or address)) or (announces and bool(_ENDS_IN_ADDRESS.search(text)) and "<" in text)
    return date and time and bool(_ENDS_IN_ADDRESS.search(text))
