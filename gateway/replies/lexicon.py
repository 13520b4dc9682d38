"""The words that an answer to a request is made of. Traditional characters are folded to simplified first."""

TRADITIONAL = str.maketrans(
    "準許對沒問題執確認過給辦處這個筆單請謝幫吧嗎駁絕銷終當錢額戶顧後經審閱麼麼囉諾勞煩儘盡現馬們議異見異贊讚行閱狀況該實據憑證覺為於與會費訂贊塊圓兒緩暫擱採納線關係還說應無須繼續開動親總夠夥喲嘍樣發條規則資從傳來",
    "准许对没问题执确认过给办处这个笔单请谢帮吧吗驳绝销终当钱额户顾后经审阅么么啰诺劳烦尽尽现马们议异见异赞赞行阅状况该实据凭证觉为于与会费订赞块圆儿缓暂搁采纳线关系还说应无须继续开动亲总够伙哟喽样发条规则资从传来",
)

#: Each is a yes on its own.
YES = (
    r"同意|批准|核准|准予|准许|允许|准了|准奏|批了|通过|可以|赞成"
    r"|赞同|确认|确定|没有?问题|没毛病|[没无]有?(?:异议|意见)"
    r"|好的|好嘞|好滴|好呀|好啊|好哒|好吧|好|行|成|可|准|批|是的|是|对的|对|妥了?|照办|照准|放行|欧了|欧克|阔以"
    r"|(?:退|办|执行|处理|操作|付|发)(?:掉|款)?(?:吧|就行|就好|即可)"
    r"|(?:给|帮)(?:他|她|客户|顾客|用户)们?(?:退|办)(?:款|钱)?"
    r"|(?:请|直接|马上|立即|尽快|赶紧|照常)(?:执行|办理|处理|退款|退)|执行"
    r"|o+k+(?:ay|ey|ie)?(?:ok)*|k+|y|ye+s+|yeah|yep|yup|yea|aye|sure(?: thing)?|approved?|agreed?|confirm(?:ed)?"
    r"|accept(?:ed)?|authori[sz]ed?|granted|affirmative|absolutely|certainly|definitely|of course|by all means"
    r"|go (?:ahead|for it)|do it|proceed|ship it|lgtm|sgtm|(?:looks|sounds|all) (?:good|fine|ok|okay|right)|good to go"
    r"|fine|all ?right|no (?:problem|objections?)|green ?light(?:ed)?"
    r"|signed off|(?:refund|process|pay|send) (?:it|them|him|her)"
    r"|you have my (?:approval|ok)|\+1|[👍👌✅✔☑🆗]|\[(?:ok|强|赞|好的|对勾|打勾|同意|thumbsup)\]"
    r"|:(?:\+1|thumbsup|ok_hand|white_check_mark):"
)

#: Each is a no, and a reason may follow.
NO = (
    r"不(?:予以?|能|可以?|要|用|必|准|许|得|给)?(?:同意|批准|核准|通过|批|退款?|执行|办理?|允许|支持|确认|受理)"
    r"|不可以|不行|不准|不许|不可|不要|不用了?|不成|不ok|没门|拒绝|驳回|否决|反对|打回|拒了?|否|不|取消|作废|终止|算了"
    r"|别(?:给[他她])?(?:退款?|批|执行|办)|(?:无法|没法)(?:同意|批准|通过|退款?)|(?:退|批|通过)不了|未通过"
    r"|no way|no+|nope|nah|n|negative|reject(?:ed)?|den(?:y|ied)|declined?|refused?|disapproved?|disagree|veto(?:ed)?"
    r"|(?:absolutely|definitely|certainly) not"
    r"|not (?:approved?|approving|ok|okay|authori[sz]ed|allowed|accepted|this (?:one|time))"
    r"|(?:do not|don't|dont|can't|cannot|can not|won't|will not) (?:approve"
    r"|refund|proceed|process|pay|do|agree|allow|authori[sz]e|go ahead)"
    r"|cancel(?:l?ed)?|-1|[👎❌✖🚫⛔🙅❎]|\[(?:no|弱|打叉|拒绝)\]|:(?:-1|thumbsdown|x):"
)

#: These change nothing beside a yes or a no, and are neither alone.
FILLER = (
    r"我这边|我们|我|本人|这边|已经|已|那就|那|就|完全|当然|都"
    r"|予以|审批|审核|核实|核对|看过了|看了|无误|收到|了解|嗯+|恩+"
    r"|谢谢你?|多谢|感谢|辛苦了?|麻烦你?了?|请|你好|您好|抱歉|不好意思|对不起|直接|尽快|马上|去|按流程|走流程|全额"
    r"|这[个笔单次]?|该|此|本次|的|了|吧|啦|哈|呀|啊|哦|噢|喔|哒|滴|哟|啰|喽|嘞|亲"
    r"|退款|退钱|退货|退|申请|请求|订单|操作|办理|处理|金额|元|块钱?|人民币"
    r"|i|i'm|we|it's|it is|that's|this is|that is|hereby|please|pls|plz|thanks|thank you|thx|ty|cheers|sorry|hi|hello"
    r"|(?:by|to|with|for|from) me|(?:on|from) my (?:end|side)|the|this|that|it|and|is|with|for|of|one|then|now|just"
    r"|refund|request|order|payment|in full|full|as requested|checked|reviewed|great|good|cool|yuan|rmb|cny|[¥$🙏😊🙂]"
)

#: Harmless words that together say something else: 行了 is "enough", 退了 "already refunded", 请确认 "you check it".
MISLEADING = (
    r"[好行对]了|[是对]吧|(?:退|退款|退钱|处理|办理|执行)过?了(?!吧)"
    r"|已经?(?:退|处理|办理|执行)款?|(?:我|请|去|麻烦你?)确认|我确定"
    r"|(?:请|麻烦你?|申请|请求)(?:批准|同意|通过|批)|是退款?|退回|is (?:it|that|this)"
    r"|i'm (?:good|fine|ok|okay)|please confirm"
)

#: 确认 also means "to check", which is what it means beside these.
CHECKING = r"(?:我|请|去|马上|尽快|核实|核对|麻烦|先).*确[认定]"

#: After a no, these show that it was none: a question about rejections, or a yes after all.
NOT_A_NO = (
    r"^\w{0,3}的|^\w*(?:几|哪|多少|什么|怎么|谁)"
    r"|[,.;!。 ](?:(?:please|just) )?(?:go ahead|approved?|proceed|do it|refund (?:it|the|him|her)"
    r"|同意|批准|可以退|退吧|给[他她]退)"
)

#: They say that it was seen, and nothing more.
ACKNOWLEDGEMENT = (
    r"收到|知道了?|已阅|了解|明白|嗯|恩|哦|稍等|等等|等一?下|我?看看"
    r"|我?看一?下|再说|考虑|先别|暂[时缓]?|应该|大概|也许|随便"
    r"|noted|got it|received|seen|roger|wait|hold on|hang on|let me"
    r"|maybe|perhaps|probably|not sure|not yet|hm+|later|i guess"
)

#: In what follows a no, these make it less than a no.
WAVERING = (
    r"[?]|吗|如果|要是|除非|的话|但|不过|暂|先|等[一下等我]|再说|也行"
    r"|也可以|才怪|是不可能|改成|改为|一半|其实|开玩笑|我?再?看看|考虑|不太?确定"
    r"|\b(?:if|unless|but|yet|wait|maybe|until|actually|kidding"
    r"|instead|half|for now|let me|not sure|idea|worries|rush|hurry)\b"
)

SIGN_OFF = (
    r"(?:best|kind|warm|many)? ?(?:regards|wishes|thanks)"
    r"|best|br|sincerely|cheers|thank you|谢谢|此致|敬礼|祝好|顺祝商祺|-+"
    r"|(?:sent from|get outlook for) [\w ]{1,30}|(?:发自|来自)我?的?[\w ]{1,20}|从我的 ?\w{1,12} ?[发传]送"
)
