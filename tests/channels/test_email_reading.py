"""Mail as clients write it. The samples imitate their forms; none is a captured mail."""

import base64
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from channels import Malformed
from channels.email import read_mail

OURS, OLDER = "b" * 26, "c" * 26
US = "support@shop.example"
REQUEST = f"#K7Q2 退款 300 元。回复 同意 或 拒绝。\n\n[rl-{OURS}]"
MARKED = "\n".join(f"> {line}" for line in REQUEST.splitlines())
PAGE = REQUEST.replace("\n", "<br>")
BLOCK = f"发件人: 客服 <{US}>\n发送时间: 2027年1月4日 10:00\n收件人: li@qq.example\n主题: 退款"
ENGLISH = f"From: Support <{US}>\nSent: Monday, January 4, 2027 10:00 AM\nTo: Li\nSubject: Refund"
BLOCK_PAGE = BLOCK.replace("<", "&lt;").replace("\n", "<br>")

PLAIN = {
    "qq": f"\n\n------------------&nbsp;原始邮件&nbsp;------------------\n{BLOCK.replace(' ', '&nbsp;')}\n\n{REQUEST}",
    "qq phone": f"\n\n发自我的iPhone\n\n---原始邮件---\n{BLOCK}\n\n{REQUEST}",
    "netease web": f'\n\n在 2027-01-04 10:00:00，"客服" <{US}> 写道：\n{MARKED}',
    "netease app": f"\n\n| |\nli@qq.example\n|\n\n---- 回复的原邮件 ----\n| 发件人 | 客服<{US}> |\n"
    f"| 日期 | 2027年01月04日 10:00 |\n| 收件人 | li@qq.example |\n| 主题 | 退款 |\n{REQUEST}",
    "foxmail": f"\n\n\nli@qq.example\n \n{BLOCK.replace(': ', '： ')}\n{REQUEST}",
    "aliyun": f"\n{'-' * 66}\n{ENGLISH.replace('Sent', 'Send Time').replace(': ', ':')}\n{REQUEST}",
    "outlook": f"\n\nGet Outlook for iOS<https://outlook.example/ios>\n{'_' * 32}\n{ENGLISH}\n\n{REQUEST}",
    "outlook bold": f"\n\n*-----Original Message-----*\n{ENGLISH}\n\n{REQUEST}",
    "gmail wrapped": f"\n\nOn Mon, Jan 4, 2027 at 10:00 AM Support <\n{US}> wrote:\n\n{MARKED}",
    "gmail chinese": f"\n\n客服 <{US}> 于2027年1月4日周一 10:00写道：\n\n{MARKED}",
    "gmail german": f"\n\nSupport <{US}> schrieb am Mo., 4. Jan. 2027\num 10:00 Uhr:\n\n{MARKED}",
    "gmail czech": f"\n\npo 4. 1. 2027 v 10:00 odesílatel Shop Support <{US}>\nnapsal:\n\n{MARKED}",
    "gmail hebrew": f"\n\n\u202bבתאריך 4 בינו 2027 ב-10:00 מאת Shop <\u202a\n{US}\u202c\u200f>:\u202c\n\n{MARKED}",
    "gmail year in address": f"\n\nOn Mon, Jan 4, 2027 at 10:00 AM Shop\n<help2027@shop.example> wrote:\n\n{MARKED}",
    "yahoo phone": f"\n\n  On Mon, Jan 4, 2027 at 10:00 AM, Shop<{US}> wrote:   Hello\n{REQUEST}",
    "groupwise": f"\n\n>>> Shop <{US}> 1/4/2027 10:00 AM >>>\nHello\n{REQUEST}",
    "notes": f"\n\nShop <{US}>\n01/04/2027 10:00 AM\n\nTo\nLi\ncc\n\nSubject\nRefund\n\n{REQUEST}",
    "unlisted language": f"\n\nNuo: Shop <{US}>\nIšsiųsta: 2027-01-04 10:00\nKam: Li\nTema: Refund\n\n{REQUEST}",
    "dingtalk": f"\n\n来自钉钉专属商务邮箱{'-' * 66}\n{BLOCK}\n\n{REQUEST}",
    "help desk": f"\n\n##- Please type your reply above this line -##\n\n{REQUEST}",
    "apple": f"\n\nSent from my iPhone\n\n> On 4 Jan 2027, at 10:00, Support <{US}> wrote:\n>\n{MARKED}",
}
HTML = {
    "qq": f"<div>------------------&nbsp;原始邮件&nbsp;------------------</div><div>{BLOCK_PAGE}</div>{PAGE}",
    "netease": f'<p>在 2027-01-04 10:00:00，{US} 写道：</p><blockquote id="isReplyContent">{PAGE}</blockquote>',
    "foxmail": f"<hr><div>li@qq.example</div><blockquote><div>{BLOCK_PAGE}</div><div>{PAGE}</div></blockquote>",
    "aliyun": f"<blockquote><div>{'-' * 66}</div><div>{BLOCK_PAGE}</div><div>{PAGE}</div></blockquote>",
    "outlook": f'<div id="appendonsend"></div><hr><div id="divRplyFwdMsg">{BLOCK_PAGE}</div><div>{PAGE}</div>',
    "gmail": f'<div class="gmail_quote"><div class="gmail_attr">On Mon, Jan 4, 2027 at 10:00 {US} wrote:</div>'
    f'<blockquote class="gmail_quote">{PAGE}</blockquote></div>',
    "apple": f'<blockquote type="cite">2027年1月4日 10:00，{US} 写道：<br></blockquote>'
    f'<blockquote type="cite">{PAGE}</blockquote>',
}


def read(body, subtype="plain", charset="utf-8", head="From: li@qq.example\nSubject: Re: x"):
    data = base64.encodebytes(body.encode("utf-8" if charset == "utf-8" else "gbk")).decode()
    kind = f"Content-Type: text/{subtype}; charset={charset}\nContent-Transfer-Encoding: base64"
    return read_mail(f"{head}\n{kind}\n\n{data}".encode())


@pytest.mark.parametrize("client", PLAIN)
def test_plain_text_forms(client):
    mail = read(f"同意{PLAIN[client]}")
    assert (mail.kind, mail.text, mail.echoes) == ("human", "同意", (OURS,))


@pytest.mark.parametrize("client", HTML)
def test_html_only_forms_in_gbk_labelled_gb2312(client):
    mail = read(f"<style>p {{margin: 0}}</style><div>同意，镕</div>{HTML[client]}", "html", "gb2312")
    assert (mail.kind, mail.text, mail.echoes) == ("human", "同意，镕", (OURS,))


@pytest.mark.parametrize(
    "rest",
    [
        "--\n但只能退 100 元",
        "-- \n李经理\n财务部\n\n运费不退",
        "--\n100",
        "--\nonly if the parcel is back",
        "--\nLi\n$50",
        "--\nLi\nPlease do not print this.\n\nP.S. wait until Friday",
        "Disclaimer: only up to 100",
        "免责声明：最多退一半",
        "Sent from my iPhone but only refund half",
        "发自我的iPhone 只退一半",
    ],
)
def test_a_signature_that_is_more_of_the_answer_is_kept(rest):
    assert read(f"同意\n{rest}{PLAIN['gmail chinese']}").text.endswith(rest.splitlines()[-1])


@pytest.mark.parametrize("client", PLAIN)
def test_a_condition_under_the_quote_is_kept(client):
    text = read(f"同意{PLAIN[client]}\n\n但只能退 100 元").text
    assert text.startswith("同意") and text.endswith("但只能退 100 元") and "300" not in text


@pytest.mark.parametrize(
    "signature",
    [
        "--\n李先生 | 财务部\n电话 138 0013 8000\n上海市中山路 100 号 2 单元 301 室\n邮编 200000",
        "-- \nLi Wei, Finance\nNo. 5 Park Road\n+1 555 0100\nhttps://shop.example/not-found",
        "--\nLi\n\nThis email is confidential. If you are not\nthe addressee, do not read it.",
        "\nDiese E-Mail ist vertraulich. Wenn Sie nicht der richtige Adressat sind,\nlöschen Sie sie.",
        "\n| |\n李明\n|\n|\nli@qq.example\n|\n签名由网易邮箱大师定制",
        "本邮件及其附件含有保密信息，仅限于收件人。\n如果您错收，不得使用。",
    ],
)
def test_an_ordinary_signature_is_cut(signature):
    assert read(f"同意\n{signature}").text == "同意"


@pytest.mark.parametrize(
    "text",
    [
        "Two things.\n--\nThe lamp arrived with a cracked shade.",
        "Hi,\nThis email is confidential: the lamp is a gift.",
        "Hi,\nDisclaimer: I know little about lamps.",
        "For the card:\n\nTo: Grandpa\nFrom: Bo\nSubject: Get well\n\nIn blue.",
        "The photos?\n\nSent from my Gmail account yesterday",
        "It fails:\nSQL> select 1\nSQL> select 2",
        "I am out of the office with limited access to email, so go ahead.",
        "Please cancel my order.\n\nOrder 7 is confirmed.\nThis is an automated message.",
        "This is an automated message, right?",
    ],
)
def test_words_that_only_look_like_a_programs_are_kept(text):
    assert read(text).text == text


def test_a_typed_line_right_above_an_attribution_is_kept():
    typed = "Delivered 2027-01-03 at 10:00, signed for by the neighbour, bo@qq.example"
    assert read(f"{typed}\n客服 <{US}> 于2027年1月4日周一 10:00写道：\n> ok").text == typed


def test_answers_between_quotes_marked_with_initials():
    assert (
        read("Monday, January 4, 2027, 10:00:00 AM, you wrote:\n\nSS> ok?\nNo.\nSS> Why?\nLate.").text == "No.\nLate."
    )


def test_a_help_desks_own_mail_is_read_below_its_line():
    assert read("##- Please type your reply above this line -##\n\nWe need the label.").text == "We need the label."


def test_flowed_text_is_joined_inside_a_word():
    assert read("不 \n同意\n> 同 \n> 意", "plain; format=flowed; delsp=yes").text == "不同意"


@pytest.mark.parametrize(
    ("sender", "subject", "body", "kind"),
    [
        ("li@qq.example", "Re: x", "Thanks for your email. I am away. For urgent matters, ask Bo.", "auto"),
        ("li@qq.example", "Re: x", "这是来自QQ邮箱的假期自动回复邮件。", "auto"),
        ("li@qq.example", "Read: x", "Your message\n\nwas read on Monday.", "auto"),
        ("li@qq.example", "Read: x", "The label, before you ship it.", "human"),
        ("li@qq.example", "自动回复功能咨询", "怎么关闭", "human"),
        ("li@qq.example", "Auto: Ersatzteil", "Bitte ein Angebot.", "human"),
        ("gw@qq.example", "Undeliverable: x", "Remote host said: 550 5.7.1 refused", "bounce"),
        ("li@qq.example", "Undeliverable mail", "I got 550 5.7.1 from your other address.", "human"),
        ("gw@qq.example", "Mailbox full", "Your message to bo@qq.example was not delivered: over quota.", "bounce"),
        ("li@qq.example", "Lamps", "Your email was not delivered to bo@qq.example, so use my address.", "human"),
        ("li@qq.example", "Re: x", "Sono fuori ufficio, con accesso limitato. Per urgenze, chiamare Bo.", "auto"),
        (
            "li@qq.example",
            "Re: x",
            "Li has left the firm. This inbox is unattended. Please send any queries on.",
            "auto",
        ),
        ("li@qq.example", "Re: x", "Li has left the firm. Please direct your queries to me.", "human"),
        ("li@qq.example", "Re: x", "Thanks for your email. The charger no longer works, and it is urgent.", "human"),
        ("li@qq.example", "Re: x", "Thanks for your email. It is no longer with the courier. Urgent!", "human"),
        ("li@qq.example", "Re: x", "I am away and the box was left unattended. Urgent!", "human"),
        ("li@qq.example", "Re: x", "感谢您的来信。李明已离职，相关事宜请联系我。", "human"),
        ("li@qq.example", "Re: x", "我在出差，灯坏了，很紧急，如有问题请联系我。", "human"),
        ("li@qq.example", "Re: x", "李明已离职，此邮箱已停用，相关事宜请联系王芳。", "auto"),
        ("li@qq.example", "Lamps", "Your email was not delivered to bo@qq.example. Please send it here.", "human"),
        ("Li Wei <postmaster@qq.example>", "Lamps", "Two more, please.", "human"),
        ("Li Wei <postmaster@qq.example>", "Notice", "No such user: bo@qq.example", "bounce"),
    ],
)
def test_with_no_telling_header_the_words_decide(sender, subject, body, kind):
    assert read(body, head=f"From: {sender}\nSubject: {subject}").kind == kind


def test_an_answer_to_an_invitation_is_a_machines_but_an_invitation_is_not():
    assert [read("", f"calendar; method={method}").kind for method in ("REPLY", "REQUEST")] == ["auto", "human"]


RETURNED = f"Message-ID: <rl-{OURS}@shop.example>\nReferences: <rl-{OLDER}.ref@shop.example>"
REWRITTEN = f"Message-ID: <t@qq.example>\nReferences: <rl-{OLDER}.ref@shop.example>\n <rl-{OURS}.ref@shop.example>"


@pytest.mark.parametrize(
    ("subject", "body", "echo"),
    [
        ("failure notice", f"550 5.1.1 unknown. I have given up.\n\n{RETURNED}\n\nYour delivery is delayed", OURS),
        ("系统退信", f"无法发送到 li@qq.example\n\n{REWRITTEN}", OURS),
        ("Warning: could not send message", f"Will keep trying.\n\n{RETURNED}", None),
        ("Notice", f"Your message has not yet been delivered.\n\n{RETURNED}", None),
        ("failure notice", "Message-ID: <somebody-elses@shop.example>", None),
    ],
)
def test_a_bounce_in_plain_words_names_our_mail_only_when_it_is_final(subject, body, echo):
    mail = read(body, head=f"From: postmaster@qq.example\nSubject: {subject}")
    assert (mail.kind, mail.text, mail.failure and mail.failure.echo) == ("bounce", "", echo)


LINES = sorted({line for form in PLAIN.values() for line in form.splitlines()} | {"--", "但只能退 100 元"})


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=20), max_size=20), st.sampled_from(["plain", "html"]))
def test_no_mix_of_lines_crashes_or_shows_our_token(lines, subtype):
    with suppress(Malformed):
        assert OURS not in read("\n".join(lines), subtype).text
