"""Cuts the signature, the device's footer and the company's disclaimer, unless they are more of the answer.

"同意 / -- / 但只能退 100 元" must never be read as a plain yes. Keeping too much only makes the gateway ask again.
"""

import re
from itertools import groupby, takewhile

from channels.email import markers

#: The standard's, with its space. Two bare dashes are as often a person's own divider.
DELIMITER = "-- "
_SENTENCE = re.compile(r"(?:\S+ ){5,}\S+[.!?]|[^|:：]{8,}[。！？]")

_DEVICE = (
    r"i(?:phone|pad|pod|os)|android|blackberry|samsung|galaxy|huawei|xiaomi|pixel|nokia|htc|windows|outlook|yahoo|gmail"
    r"|proton ?mail|aol|mail|mobile?|móvil|celular|(?:smart|cell|tele)?phone|tablet|device|wireless|spark|superhuman"
    r"|\w{2,12}(?:mail|app)|thunderbird|xperia|oneplus|oppo|vivo|motorola|kindle|surface|nine|boxer|tuta(?:nota)?"
    r"|sparrow|почты|telefoon|tel[eé]fon[eo]?|téléphone"
)
_FOOTER = re.compile(
    r"[-—\s]*+(?:"
    r"(?:sent (?:from|via|with|using)|envoyé (?:de|depuis|avec|à partir de?)|enviad[oa] (?:desde|d[eo]|con|pelo)"
    r"|inviato (?:da|con)|gesendet (?:von|mit|aus|über)|(?:diese nachricht wurde )?(?:von meinem|mit der)(?=.*gesendet)"
    r"|(?:verzonden|verstuurd) (?:vanaf|met|vanuit)|skickat från|sendt fra|lähetetty|odesláno z|trimis de pe"
    r"|wysłan[eo] z|отправлено [си]з?|надіслано з|dikirim dari|(?:được|đã) gửi từ|στάλθηκε από|נשלח מה)"
    rf"(?:[^,.!?]|, (?=samsung)){{0,40}}?\b(?:{_DEVICE})(?:sta|u)?\b(?:[^,.!?]|\.\w|! ?mail|, an ){{0,50}}"
    r"(?:[,.] (?:so )?(?:please )?(?:excuse|pardon|forgive) [\w ]{1,40})?"
    r"|(?:get|télécharge[rz]|obtenir|obtener|obter|baixar|scarica|ottieni|hämta|hent|获取|取得) ?outlook"
    r" (?:for|pour|para|per|für|för|til) \w+|outlook (?:für|voor|for) \w+ (?:beziehen|herunterladen|downloaden|を取得)"
    r"|[发發来來]自我的 ?[\w ]{0,20}(?:iphone|ipad|android|手[机機]|平板|邮箱|设备)[\w ]{0,10}"
    r"|[发發来來]自 ?(?:网易|qq|新浪|139|189|阿里|钉钉|企业微信|华为|荣耀|小米|vivo|oppo|魅族)[\w ]{0,8}"
    r"(?:邮箱|邮件|大师|客户端|手机|版)[\w ]{0,8}|签名由 ?网易\w{2,6} ?定制|从 ?windows[\w ]{0,8}邮件\w{0,4}发送"
    r"|sent (?:from|via|with|using) [\w ]{1,30}<>|yahoo mail: [\w ,]{1,40}|\[cid:[^\]]*\]"
    r"|发自我的企业微信|[从從]我的 ?[\w ]{1,20}[发發传傳]送|i(?:phone|pad)(?:から送信|['’]\w{4,6} gönderildi)"
    r"|(?:나의|내) \w{2,10}에서 보[냄낸]\w{0,8}"
    r")(?:<>)?\.?",
    re.IGNORECASE,
)
#: "Sent from my Gmail account yesterday" is typed.
_TELLS_OF_A_MAIL = re.compile(
    r"\b(?:yesterday|today|earlier|last|ago|account|address|\w{3,6}day|you|we|it|is|was|via (?:air|e-?)?mail$)\b",
    re.IGNORECASE,
)
_RUN_ON_FOOTER = re.compile(r"(?:(?<=[a-z.!?])|(?<=[.!?] ))(?=Sent from my )")
_LINK = re.compile(r" ?<https?://[^<>]*>|\]\(https?://[^()]*\)")
_AVATAR_CELL = "| |"

#: How a notice that a company's server adds begins; then three things that it goes on to speak of.
_NOTICE_TITLE = (
    r"(?:(?:confidential(?:ity)?|legal|important|e-?mail|privacy) ){0,2}(?:notice|note|statement|disclaimer|warning)"
    r"(?: of confidentiality)?|confidential(?:ity)?|important|caution|aviso(?: legal| de confidenciali?dade?)?"
    r"|(?:wichtiger |vertraulichkeits)?hinweis|avertissement|(?:免[责責]|保密|重要)?[声聲]明"
)
_THIS_MAIL = (
    r"(?:the (?:information|contents?) (?:\w+ ){0,3})?this (?:e-?mail|message|communication|transmission|electronic)"
    r"|(?:the )?information (?:transmitted|contained)|(?:der inhalt )?dieser? (?:e-?mail|nachricht)"
    r"|ce (?:message|courriel|mail)|cet e-?mail|est[ae] (?:mensa[jg]e|correo|e-?mail)|la información contenida"
    r"|questo messaggio|questa e-?mail|le informazioni contenute|dit (?:e-?mail)?bericht|deze e-?mail"
    r"|[本此该](?:电子|電子)?[邮郵]件|(?:この|本)(?:電子)?メール"
)
_LEGAL_TOPICS = (
    r"confiden[tcz]i[ae]l|privileged|proprietary|vertraulich|vertrouwelijk|riservat|保密|[机機]密",
    r"intended (?:recipient|solely|only|exclusively|for the)|addressee|adressat|empfänger|destinat[aá]|geadresseerde"
    r"|收件人|[仅僅][限供]|宛先",
    r"in error|by mistake|prohibited|unauthori[sz]ed|notify|irrtümlich|par erreur|por (?:error|engano)|per errore"
    r"|abusievelijk|[错误誤錯]收|禁止|严禁|不得|誤って",
)
_NOTICE = re.compile(rf"\W*+(?:(?P<title>{_NOTICE_TITLE}) ?(?:[-:：*]|$)|{_THIS_MAIL})", re.IGNORECASE)
_END_OF_SENTENCE = re.compile(r"[.!?]\s|[。！？]|\n\n")
_STAMP = re.compile(
    r"\W*+(?:this (?:e-?mail|message) (?:has been|was) (?:(?:checked|scanned) (?:for viruses|by)|sent using imp)"
    r"|diese e-mail wurde von .{1,40} auf viren|virus-free\.|no virus found in this"
    r"|(?:p )?please (?:consider|think of) the environment before print)",
    re.IGNORECASE,
)

_CURRENCY = r"[¥￥$€£]|\b(?:rmb|cny|usd|eur|gbp|hkd)"
_QUALIFIES = re.compile(
    # a condition
    r"但|可是|不[过過]|然而|只|[仅僅]|如果|假如|要是|若是|除非|除了|前提|[条條]件|否[则則]|必[须須]|需要?先|[请請得要]先"
    r"|^先[^生]|[后後]再|[之以][后後]|才能|才可|最多|至多|上限|限[额額]|改[成为為]|扣[除掉]|等[等到我一下]|稍等|[暂暫][缓緩停时時]"
    r"|\b(?:but|only|if|unless|except|provided|providing|as long as|on condition|subject to|however|though|although"
    r"|until|once|after|before|when|pending|instead|actually|wait|hold (?:on|off|it)|up to|at most|maximum|minus"
    r"|deduct|make it|make sure|must)\b"
    # an afterthought
    r"|^p\.? ?s\b[.: ]|^(?:另外|补充|还有)"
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
    r"\brecipient|\bin error\b|\bprint(?:ing)?\b|\bunsubscribe|\bvirus|\bliab(?:le|ility)\b|\bsubscribed\b"
    rf"|打印|退订|{_THIS_MAIL}|{_LEGAL_TOPICS[0]}|{_LEGAL_TOPICS[1]}",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"https?://\S+|www\.\S+|(?<![\w.+-])[\w.+-]++@[\w.-]+", re.ASCII)
#: Characters. Below small print, a longer paragraph is more of it.
_AFTERTHOUGHT = 100


def unsigned(lines: list[str], sender: str) -> list[str]:
    kept: list[str] = []
    for index, line in enumerate(lines):
        if kept and (_opens_signature(lines, index, sender) or _opens_notice(lines, index)):
            kept += more_of_the_answer(lines[index:])
            break
        stands_alone = not any(each.strip() for each in kept[-1:] + lines[index + 1 : index + 2])
        if (kept or line.strip()) and not (stands_alone and _is_device_footer(line)):
            kept.append(line)
    while kept and _is_footer(kept[-1].strip(), sender if len(kept) > 1 else ""):
        kept.pop()
    if kept and _is_device_footer((pieces := _RUN_ON_FOOTER.split(kept[-1], maxsplit=1))[-1]):
        kept[-1] = pieces[0]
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


def _opens_signature(lines: list[str], index: int, sender: str) -> bool:
    line = lines[index].strip()
    if line == _AVATAR_CELL:  # of NetEase's card
        return any(each.strip("| ").lower() == sender != "" for each in lines[index : index + 10])
    if line != "--":
        return False
    below = markers.next_filled(lines, index + 1)
    first = lines[below][: markers.LONGEST].strip() if below < len(lines) else ""
    is_prose = _SENTENCE.match(first) and not (_SMALL_PRINT.search(first) or _FOOTER.match(first))
    return lines[index] == DELIMITER or not is_prose


def _opens_notice(lines: list[str], index: int) -> bool:
    line = lines[index][: markers.LONGEST].strip()
    if _STAMP.match(line):
        return True
    if not (found := _NOTICE.match(line)):
        return False
    start = markers.next_filled(lines, index + 1) if found["title"] and not line[found.end() :].strip("*- ") else index
    text = "\n".join(each[: 2 * markers.LONGEST] for each in takewhile(str.strip, lines[start : start + 8]))
    # "This email is about order 7." may be typed right above the notice.
    return _legal_topics(_END_OF_SENTENCE.split(text, maxsplit=1)[0]) > 0 and _legal_topics(text) > 1


def _legal_topics(text: str) -> int:
    flowing = " ".join(text.lower().split())
    return sum(bool(re.search(topic, flowing)) for topic in _LEGAL_TOPICS)


def _is_footer(line: str, sender: str) -> bool:
    """Foxmail and NetEase sign with the sender's bare address."""
    return line.strip("| ").lower() in ("", sender) or bool(markers.RULE.fullmatch(line)) or _is_device_footer(line)


def _is_device_footer(line: str) -> bool:
    if len(line) > markers.LONGEST:
        return False
    line = _LINK.sub("<>", line.strip())
    return bool(_FOOTER.fullmatch(line)) and not (_qualifies(line) or _TELLS_OF_A_MAIL.search(line.rstrip(".")))
