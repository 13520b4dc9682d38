"""The examples are model-written and model-labelled."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from gateway.replies.references import new_reference, typed_in
from gateway.replies.verdict import read_verdict
from gateway.replies.wants_human import wants_human


def replies(table):
    return [text.replace(r"\n", "\n") for line in table.strip().splitlines() for text in line.split("|")]


YES = replies(r"""
ok|ＯＫ！|同意|可以，退吧|好的👍🏻|沒問題|Approved, thanks|no problem|yes\n\nRegards|@审批助手 同意
@退款机器人 可以|yes @RefundBot|#7K3Q 同意|approve #7K3Q|7k3q ok|批准 7K3Q|同意#7K3Q|行|行吧|好嘞|嗯，可以
嗯嗯 同意|可以的|可以可以|行，给他退了吧|退给他吧|那就退吧|同意退款申请|这单可以退|这笔我批了|已批准|已审批通过
审核通过，请执行|情况属实，同意退款|符合政策，批准|核实无误，同意|同意，质量问题|老客户了，退吧|同意，按流程办
同意，麻烦尽快退给客户|收到，同意|没意见|我这边没问题|没啥问题，退吧|准|照准|予以批准|同意辦理|請執行
可以，辛苦你了|同意，謝謝你|得，退啦|冇问题|要得|中|阔以|木有问题|同意同意|好的，请处理|同意，原路退回|全额退吧
批了批了|OK啦|okk|okay!|k|Y|yess|yup 👍|aproved|approvd|Sure thing|Sure, go ahead|Go ahead and refund it
Please proceed|Please go ahead with the refund|Fine by me|That's fine|Looks good to me|Works for me|I agree
Refund approved|Approved. Within policy.|Checked the photos, approved|Yes, issue the refund|No objections from me
Happy to approve|You can go ahead|Good to go|Confirmed|I approve this refund|Hi team, approved. Many thanks
ok to refund|Yes please|👌|✅|:+1:|[强]|Approved, the item was damaged|ok thx|No worries, go ahead|**Approved**
Consider it approved|Yes, that's correct|@张三 同意
Alright, do it|Approved.\n\nBest regards,\nAnna|确认退款|Approved - thanks for checking
不好意思刚看到，同意|同意，記得跟客戶道個歉|没问题，那就退吧|同意。\n\n李明\n财务部|Sorry for the delay, approved
Hi Tom, yes please go ahead. Thanks, Anna|Approved\n\nJohn Smith\nFinance Director|/:ok|可以，退俾佢啦
已审批，同意|pay them back|ship it|我這邊同意，請協助退款|看过照片了，确实坏了，退吧
""")
NO = replies(r"""
no|不同意|拒绝，没有照片|駁回|不行。|No, wrong amount|do not approve|👎|@审批助手 驳回|no @bot|#7K3Q 不批|7K3Q no
denied #7K3Q|超过七天了，不能退|凭证不全，驳回|金额不对 不同意|已经退过一次了，拒绝|不符合規定，不予退款
没有照片所以不批|驳回，请先补充凭证|拒绝因为重复申请|抱歉，这单不能批|我不同意这笔退款|不予通过|不准|不可以|别退
不要退|不给退|退不了|不行不行|唔得|唔批|不中|不得行|审核未通过|好的，驳回|不同意，谢谢|坚决不同意|不退|否
驳回申请|不同意，客户自己弄坏的|不行，超期了|拒绝退款，疑似欺诈|Nope|nah|N|No thanks|No refund
Rejected, item not returned yet|Duplicate request, reject|Outside the window, so no|Sorry, I can't approve this
Please reject|Please don't refund|Do not proceed|Request denied|I decline|Absolutely not|Hard no|No can do
That's a no from me|rejcted|Declined because it was used|Unfortunately not|Not this time|❌|No - already refunded
Reject: no proof|I have to say no|Refund not approved|I'm rejecting this|No, do not refund it|Deny it
no 太低|No 价格太低|no太低
人为损坏不予退款|驳回重新提交|Rejected, offer a voucher instead|We won't be refunding this
定制商品不支持退款|Sorry but no
""")
NEITHER = replies(r"""
no 问题|no 啥意见|no 等一下
ok?|收到|ok let me check|同意，但只退一半|同意退款200元|ok...|不错|no idea|可以吗|好像可以|行了|已退款|请批准
is it ok|yes no|不是不同意|不同意的话会怎样|先不批|ok\nPS only half|好的，收到|好的，我去核实|好，我处理
好的我知道了|ok noted|ok, will review|可以吧|没问题吧|可以退吧|是吧|对吗|是我|我确认一下|请确认|确认金额
金额没问题|情况属实|客户同意了|经理说可以|昨天同意过了|上次批了|我同意过|原则上同意|应该可以|基本同意|同意才怪
同意个屁|可以啊你|好好好，都退都退|呵呵，可以|行行行🙄|你可真行|同意退货|同意，明天再退|同意，等货到
可以，前提是寄回|同意\n发自仓库的货到了再退|不得不同意|不能不批|不反对|不是不行|不一定|不急|不用谢|不好说|不知道
不退货，只退款|客户不同意|问了财务，不同意|如果拆封了，驳回|要是没凭证，就拒绝|我批不了，找李总|不行吗|不行就算了
拒绝还是同意|驳回的理由是什么|暂不同意|不，同意|不同意，开玩笑的|不行，等我看看|让王总批|@李经理 请批准
@王总 好的|@Mike approve|@Mike please confirm|please approve|Approve if it was returned|Approved pending review
yes but half|Sure, tomorrow|ok 2day|ok 24hr|ok #1234|yeah right|Sure, why not refund everyone
Oh great, approved 🙄|I would approve|I approved that yesterday|Finance approved|It was rejected last week
Rejected by finance|I'm good|I can't not approve|I don't object|not bad|No, go ahead|No, it's fine|No rush
no clue|No, wait|Not approved yet|Don't reject it|I can't approve this, ask Dana|If it was opened, reject
Dana said: no|Reject?|should I reject|Yes and no|~~approved~~|"approved"|👍👎|🤔|👀|confirm the amount
I confirm receipt|ok, I'll do it|to approve|is this approved|Approved 50%|ok\nSent from finance only after review
No, I haven't looked|do I approve|ok or not|thanks|谢谢|好的，稍等|同意 -300|can approve up to 200
ok\nbest if we wait
好的，马上处理|不批不行啊|不行，退100吧|reject button is broken|Don't refund twice|ok\nRegards,\nWait
没问题就退吧|货退回了就退吧|符合条件可以退|已经批了吧|按规定办吧|请财务处理吧|好的，我看了|不要拒绝|同意\n王总定
Payment confirmed|approve please|send it to me|yeah yeah|y this refund|Thanks 👍|Hi Dave, approve this
Approved\nRegards,\nPending|ok thanks, Monday|批准了的订单
好的，辛苦跟进|好的好的好的|OK, on it|Fine, the order|七天内可以退|好的，订单我核实
send it back|ship it back|fine, send them back|可以处理一下|能退一下|好吧好吧|是的订单|麻烦审核，批准
好的，跟客户解释一下|这个为什么不能退|这个应该不能退|客户抱怨一直不退款
""")
DOUBTS = replies("""
如果没拆封|要是财务点头|除非超期|前提是寄回|等货到了|但是|只退一半|明天|的話
if it came back|unless it is late|once Dana signs|but|later
200|?|？|吗|嗎|是不是|对吧|为什么|why|is it|can we|right?|❓|不|不是|没|别|不要|才怪|not|no|never|don't|n't|不同意|❌
""")


@pytest.mark.parametrize(("texts", "verdict"), [(YES, "approve"), (NO, "reject"), (NEITHER, "unclear")])
def test_verdicts(texts, verdict):
    assert [text for text in texts if read_verdict(text).verdict != verdict] == []


@pytest.mark.parametrize("text", ["同意退款300元", "I approve the ¥300.00 refund for E12345", "ok\nLi Wei"])
def test_a_yes_may_repeat_only_what_is_known(text):
    assert read_verdict(text, ["300", "E12345"], ["Li Wei"]).verdict == "approve"
    assert read_verdict(text, ["200", "E12345"], ["Dana"]).verdict == "unclear"
    assert read_verdict(text).verdict == "unclear"


def test_the_reason_is_kept_as_typed_from_either_side():
    reasons = {"No, Wrong amount": "Wrong amount", "憑證不全，駁回": "憑證不全", "不同意，谢谢": ""}
    assert {text: read_verdict(text).reason for text in reasons} == reasons


@seed(7)
@settings(max_examples=1500, deadline=None)
@given(st.sampled_from(YES), st.sampled_from(DOUBTS), st.sampled_from([" ", "，", ". ", "\n"]), st.booleans())
def test_a_condition_question_or_negation_spoils_any_yes(yes, doubt, pause, before):
    assert read_verdict(pause.join((doubt, yes) if before else (yes, doubt))).verdict != "approve"


@given(st.text(max_size=60))
def test_nothing_that_follows_a_no_makes_a_yes(text):
    assert read_verdict(f"不同意{text}").verdict != "approve"


@given(st.text(st.sampled_from("好的ok ，\n"), max_size=12), st.sampled_from(["#", "＃", "# "]), st.booleans())
def test_a_reference_is_found_however_it_is_typed(text, mark, lower):
    reference = new_reference(())

    typed = typed_in(f"{text} {mark}{reference.lower() if lower else reference} {text}", {reference})

    assert (typed.known, typed.unknown) == ({reference}, False)


ASKING = replies("""
转人工|人工|我要找人工客服！|轉真人|有没有活人|叫你们经理来|talk to a human|Agent please
can I speak with someone?|不要机器人，转人工|能不能转人工|怎么还不转人工|我要跟你们主管说|让负责人给我回电话
人工人工|转仁工|换个人来|我要客服|Is there a real person there?|get me your manager|I need a real person
put me through to support|I'd like a human|can a human help me|real person pls
I don't want a bot, give me a human
請幫我轉接專人|我想搵真人傾|我不想跟机器人说话|How do I reach a human?|This isn't helping. Human please.
""")
NOT_ASKING = replies("""
不用转人工|人工智能是什么|要人工费吗|客服电话多少|I don't want to talk to a human|human hair wig|I need a refund
我要退款|不需要人工客服|你是真人吗|人工客服几点上班|昨天找客服问过了|刚才人工客服说可以退|谢谢人工客服
are you a real person?|I talked to an agent yesterday|my manager needs an invoice|I need to talk to my manager
no need to transfer me to an agent|I'll talk to someone at home|我要问一下我们领导
有人工耳蜗吗|我要真人发假发|唔使轉人工|我没说要转人工|我找经理确认一下再下单|am I speaking to a human
""")


@pytest.mark.parametrize(("texts", "expected"), [(ASKING, True), (NOT_ASKING, False)])
def test_asking_for_a_person(texts, expected):
    assert [text for text in texts if wants_human(text) != expected] == []


@pytest.mark.parametrize("reason", ["too much", "it's too late", "wrong order", "already refunded"])
def test_a_reason_may_follow_a_no_without_a_comma(reason):
    assert read_verdict(f"no {reason}")[:2] == ("reject", reason)
