"""The phrases that an answer to a request is made of, as patterns over folded text in simplified characters.

A subject, adverb or particle belongs to its verb and means nothing alone, so known words cannot add up to a new
sense, as in 好的，我去核实. Within a pattern the first alternative that fits wins, so the longer comes first.
"""

TRADITIONAL = str.maketrans(
    "準許對沒問題執確認過給辦處這個筆單請謝幫嗎駁絕銷終當錢"
    "額戶顧後經審閱麼囉諾勞煩儘盡現馬們議異見贊讚狀況該實據憑證覺為"
    "於與會費訂塊圓兒緩暫擱採納線關係還說應無須繼續開動親總夠喲嘍樣發條規則資從傳來屬質損壞機號權誰幾財務報決堅則話讓轉"
    "裡妳強趕緊級導長並誤遺臺華郵闆內圍復複著別錯貨標記齊買曉東壞撫戶剛時兩頭點覆顯詢",
    "准许对没问题执确认过给办处这个笔单请谢帮吗驳绝销终当钱"
    "额户顾后经审阅么啰诺劳烦尽尽现马们议异见赞赞状况该实据凭证觉为"
    "于与会费订块圆儿缓暂搁采纳线关系还说应无须继续开动亲总够哟喽样发条规则资从传来属质损坏机号权谁几财务报决坚则话让转"
    "里你强赶紧级导长并误遗台华邮板内围复复着别错货标记齐买晓东坏抚户刚时两头点复显询",
)

_ENDS = r"(?![^\W])"
_TONE = r"[啊呀哈啦哦噢喔哒滴哟啰喽嘞咯呗嘅㗎]"
_SPEAKER = r"(?:那就?|所以|因此|故)?(?:(?:我们?|本人)(?:这边|这里)?|这边)?"
_CUSTOMER = r"(?:[他她佢]们?|客户|顾客|用户|买家|客人|人家)"
_PROMPTLY = (
    r"(?:(?:请|麻烦)财务|请|麻烦你?|那就?|就|直接|马上|立即|立刻"
    r"|尽快|赶紧|抓紧|照常|正常|全额|继续|安排|按(?:流程|规定|政策))"
)
_ACT = r"(?:退(?:款|钱|掉)?|办理?|执行|处理|操作|付款|打款|安排)"
_DO = rf"(?:(?:给|帮){_CUSTOMER}?)?{_ACT}(?:给{_CUSTOMER})?(?:一下)?"
_GRANT = r"(?:同意|批准|核准|核可|准予|准许|允许|通过|赞成|赞同|放行)"
_I = r"(?:(?:i|we)(?:'m|'re|'ve| am| are| have)? )?"
_IT_IS = r"(?:(?:it|that|this)(?:'?s| is) )?"
_APPROVE = r"(?:ap{1,3}r+o+v(?:e+d*|d)|apporved?|appoved?|approed|authori[sz]ed?|accept(?:ed)?|agreed?)"

#: Each decides on its own.
YES = (
    rf"{_SPEAKER}(?:已经?|完全|当然|予以|特此)?(?:审批|审核|复核)?(?:{_GRANT}(?:{_DO})?[了的吧]?|[批准]了吧?"
    rf"|(?:批|准|照准|照办|准奏|批吧|过吧|已批){_TONE}?{_ENDS}){_TONE}?"
    rf"|(?:可以?|能|准){_PROMPTLY}?(?:{_DO}|批准?)[的了]?{_TONE}?"
    rf"|{_PROMPTLY}{{0,3}}{_DO}(?:了?[吧呗]|就行了?|就好了?|即可)"
    rf"|{_PROMPTLY}{{0,3}}(?:给{_CUSTOMER}{_ACT}|退款?给{_CUSTOMER}|执行){_ENDS}"
    rf"|(?:请|直接)(?:执行|退款?){_ENDS}|(?:就这么|照此|就这样)(?:办理?|执行)吧?|(?<!我)确认(?:退款|执行)"
    rf"|{_I}(?:hereby |fully |happy to |consider it )?{_APPROVE}|{_IT_IS}(?:approved|granted)|approval granted"
    r"|(?:you (?:can|may) |feel free to |let's |(?:ok|okay|fine|good|clear(?:ed)?) to )?"
    r"(?:go ?ahead|go for it|proceed|(?:do|ship|send|pay|process|refund) (?:it|them|him|her)"
    r"|(?:issue|process|send|give (?:them|him|her)) (?:the|a|their) refund|refund the customer)"
    r"|(?:ok|okay|fine|good) to (?:refund|go|pay|process)|lgtm|sgtm|green ?light(?:ed)?|signed off|make it so"
    r"|(?:it|that)'s a (?:yes|go)|(?<=please )(?:process|refund|pay)"
    r"|you have my (?:approval|ok|go-ahead|blessing)|\[同意\]"
)

#: A yes, unless it stands beside a mere acknowledgement: 好的，收到.
ASSENT = (
    rf"{_SPEAKER}(?:觉得|看)?(?:完全|当然|都)?(?:(?:可以"
    r"|阔以|可已)的?|[没无冇木]有?(?:啥|什么)?(?:问题|毛病|异议|意见)的?)"
    rf"{_TONE}?|那?(?:好+|行+)[的吧]?{_TONE}?|(?:[是对]的|妥妥的|妥了|欧了|欧克|欧[kK]|要得|没得问题){_TONE}?"
    rf"|(?:是|对+|可|成|中|得|妥|退|已?确认|确定|确认无误){_TONE}?{_ENDS}"
    rf"|(?:我这边)?(?:o+k+(?:ay+|ey|ie|s)?(?:ok)*(?:[ -]?dok(?:ey|ie))?|k+|y|ye+s+)(?:的|{_TONE})?"
    r"|yeah?|yep+|yup|yas|aye|(?:for )?sure(?: thing)?|affirmative|absolutely|certainly|definitely|of course"
    rf"|by all means|(?:i )?confirm(?:ed|(?=[.!,]|\s*$|\s+#))|{_IT_IS}(?:(?:totally"
    r"|all) )?(?:fine|ok|okay|al(?:l ?)?right)"
    r"|(?:looks?|sounds|seems|all) (?:good|great|fine|ok|okay)|(?:that )?works for me|that works|please do"
    r"|i'm (?:fine|ok|okay|good|happy) with (?:it|this|that)|(?:i have )?no (?:problems?|objections?|issues?|concerns)"
    r"|\+1|[👍👌✅✔☑✓🆗🙆]|\[(?:ok|强|赞|好的|对勾|打勾|thumbsup)\]|:(?:\+1|thumbsup|ok_hand|white_check_mark):"
)

#: Each refuses on its own, and a reason may stand on either side.
NO = (
    rf"{_SPEAKER}(?:已经?|坚决|绝对|肯定|直接|予以|请|决定|只能|先(?=驳回))?(?:审批|审核)?"
    rf"(?:(?:[不唔](?:予以?|能|可以?|要|用|必|准|许|得|给|会|应该?)?|别|无法|没法|禁止)(?:给{_CUSTOMER}?)?"
    rf"(?:{_GRANT}|批|支持|受理|{_ACT})(?:{_DO})?|(?:退|批|通过|同意)不了|[未没]通过|不可以|不得?行|不准|不许|不ok|没门"
    rf"|唔得|拒绝(?:{_DO})?|驳回|否决|反对|打回|拒[了掉]|否了)[了吧]?{_TONE}?"
    rf"|{_I}(?:(?:have|going) to |must |will )?(?:reject(?:ed|ing)?|rejc?e?ted|rejct|regect(?:ed)?|den(?:y|ied|ying)"
    r"|declin(?:ed?|ing)|refused?|disapproved?|disagree|veto(?:ed)?|say no"
    r"|not (?:approved?|approving|ok|okay|authori[sz]ed|allowed|accepted|acceptable|this (?:one|time))"
    r"|(?:do not|don'?t|can'?t|cannot|can not|won'?t|will not|unable to) (?:be approved|approve"
    r"|refund|proceed|process|pay|issue|do (?:it|this|that)|agree|allow|accept|authori[sz]e|go ahead))"
    r"|no (?:way|refunds?|can do|go|chance|deal)|(?:so|hard|(?:it|that)'s a|(?:the|my) answer is) no"
    r"|(?:absolutely|definitely|certainly|unfortunately|afraid) not|\[拒绝\]"
)

#: A no only when it opens the answer and a pause follows. Otherwise it starts something else: 不错, "no idea".
DISSENT = (
    rf"(?:不[可要用成中]了?|不了|不+|否|拒|取消|作废|终止|算了吧?){_TONE}?"
    r"|nope|no+|nah|nay|n|negative|cancel(?:l?ed)?(?: it)?"
    r"|-1|[👎❌✖🚫⛔🙅❎]|\[(?:no|弱|打叉)\]|:(?:-1|thumbsdown|x):"
)

#: They say that it was seen, and nothing more.
SEEN = (
    r"(?:已?收到|知道|了解|明白|已阅|晓得)了?|(?:马上|立即|立刻|这就)(?:处理|办理?|安排|操作)"
    r"|noted|got it|received|seen|understood|roger(?: that)?"
)

#: Grounds for a yes, and how to carry it out. They change nothing, and are no answer alone.
GROUNDS = (
    r"我?(?:已经?(?:核实|核对|审核|查|看|确认)过?了?|(?:核实|核对"
    r"|查|看|确认)(?:过了?|了))(?:无误)?|(?:核实|核对|审核)?无误"
    r"|(?:经核实)?(?:情况)?属实|经(?:核实|审核)|符合(?:公司|退款|退货|售后)?(?:政策|规定|条件|要求|流程|标准)"
    r"|(?:金额|订单|凭证|材料|资料|信息|照片|理由)都?(?:没有?问题|无误|正确|齐全|合理|充分)|金额不大"
    r"|(?:确实)?[是有]?(?:质量问题|我们的(?:问题|责任))|(?:商品"
    r"|东西|货)(?:确实|已经?)?(?:破损|损坏|坏|退回|寄回)了?|老客户了?"
    rf"|{_PROMPTLY}{{1,3}}{_DO}|[按走照](?:正常)?流程(?:走|来|办理?)?吧?|原路退[回还款]|下不为例|下次注意"
    r"|已核|就这样吧?|(?:客户)?(?:情况特殊|特殊情况)|特事特办|(?:可以|能)理解|(?:客户|顾客)(?:说得对|有理|体验第一)"
    rf"|(?:记得|并)?(?:通知|告知|安抚好?)(?:一下)?{_CUSTOMER}"
    r"|(?:i(?:'ve| have)? )?(?:checked|reviewed|verified)(?: the (?:photos?|order|details|receipt))?"
    rf"|{_IT_IS}(?:(?:well )?within (?:our |the )?(?:policy|return window)|correct|a valid (?:claim|request)|our fault)"
    r"|(?:the )?(?:item|product|parcel|package) (?:was|is|arrived) (?:damaged|defective|faulty|broken|lost)"
    r"|(?:the )?(?:amount|order) (?:is|looks) (?:fine|ok|correct|right|good)|makes sense|let the customer know"
)

COURTESY = (
    r"(?:thanks|thank you) for (?:checking|asking|flagging|handling|the (?:heads[ -]up|update|help))|"
    r"(?:(?:非常)?(?:谢谢|多谢|感谢|辛苦|麻烦|有劳)(?:你们?|您"
    r"|大家|各位)?了?|谢[了啦]|唔该|[你您]好|抱歉|不好意思|对不起|嗯+|恩+|亲)"
    rf"{_TONE}?|(?:many )?thanks(?: a lot| so much| all| team)?|thank (?:you|u)(?: (?:very|so) much)?|thx|tks|ty|cheers"
    r"|please|pls|plz|(?:i'm )?sorry|unfortunately|(?:hi|hello|hey)(?: team| all| there)?|no worries"
    r"|[🙏😊😀😄🤝🌹❤🎉💪]|\[(?:抱拳|握手|玫瑰|合十|愉快)\]"
    r"|@(?:[a-z_-]{0,20}(?: ?bot|assistant|agent)|replyline|\w{0,6}?(?:助手|助理|机器人)|客服)"
)

#: What the answer is about.
TOPIC = (
    r"(?:这笔[钱款]|这[个笔单次]|[该此本][笔单次]?)|的?(?:退款|申请|请求|订单|操作)|金额|全额|元|块钱?|人民币"
    r"|(?:by|to|with|for|from) me|(?:on|from) my (?:end|side)|in full|as requested|right away|asap"
    r"|(?:(?:with|for|of|on) )?(?:(?:the|this|that) )?(?:full )?(?:refund|request|order|payment)(?: is(?= \w))?"
    r"|(?:(?:with|for|on) )?(?:this|that|it)(?: one)?(?: is(?= \w))?"
    r"|and(?= \w)|the(?= [¥$\d])|(?:for|of)(?= [¥$]?\w*\d)"
    r"|yuan|rmb|cny|[¥$](?= ?\d)"
)

#: Phrases of a yes that together say something else: "please approve" asks another, 好好好 is exasperation.
NOT_A_YES = (
    r"\.\.|。。|~~\w|(?:请|麻烦你?|申请|请求|辛苦你?) ?(?:审批"
    r"|审核)?(?:批|同意|通过|确认|核准)|(?:[好行]\W?){3}|[你您]好[的吧]"
    r"|\b(?:please|pls|plz|request) (?:approve|confirm|authori[sz]e|accept|agree)\b|\bi(?:'m| am) approved"
    r"|(?:可以?|能)退吧|(?:订单|操作|金额)(?:可以|确认|通过)"
)

#: Anywhere around a no, these take it back: a question, a condition, a joke, a counter-offer, or another's decision.
RETRACTING = (
    r"[?❓🙄]|吗|呢\W*$|如果|要是|假如|若|除非|的话|否则|不然|还是同意|也行"
    r"|也可以|才怪|不可能的|改[成为]|一半|退 ?\d+[元块]?吧|只能?退 ?\d|其实|玩笑"
    r"|逗你|[打说发点]错了|权限|无权|不归我|[找问让请由给](?:\w[总姐哥]"
    r"|\w?(?:经理|主管)|财务|领导|老板)|@\w|我?再?看看|再说|想想|考虑"
    r"|\b(?:if|unless|until|wait|maybe|actually|kidding|jk|joking|instead|half|for now|let me|not sure|ask (?!the c)\w+"
    r"|authority|my (?:call|limit|department)|i mean|or (?:not"
    r"|approve)|otherwise|in case|hold on|i'll (?:check|look))\b"
)

#: These put off a no that is not a full clause with a verb of its own.
DEFERRING = (
    r"但|不过|暂|先|等|稍|还没看|确定|不是|明天|之前"
    r"|\b(?:but|yet|later|now|today|tomorrow|before|without|^by|need|i haven't|i (?:did|do)n't|more than|over)\b"
)

#: Before a no, these make it a report or a supposition.
REPORTING = (
    r"(?:说|回复|表示|意见|结果|答复|显示|提示|是|后|时|就)\W*$"
    r"|问了|问过|上次|昨天|万一|可能|也许|建议|财务|经理|领导|老板"
    r"|\b(?:said|says?|wrote|replied|asked|told|when|once|should|would|either|last time|status|finance|options?)\b"
)

#: Meant as an answer, though it is none.
STALLING = (
    r"嗯|恩|哦|稍等|等等|等一?下|我?看看|我?看一?下|再说|考虑|先[别不]|暂|应该|大概|也许|随便"
    r"|(?:wait|hold on|hang on|let me|maybe|perhaps|probably|not sure|not yet|hm+|later|i guess)\b"
)

_DEVICE = (
    r"(?:iphone|ipad|android|ios|samsung|galaxy|outlook|mail"
    r"|mobile|phone|smartphone|华为|小米|荣耀|手机|网易|qq|企业|邮箱|大师)"
)
SIGN_OFF = (
    r"(?:best|kind|warm|many)? ?(?:regards|wishes|thanks)"
    r"|best|br|sincerely|cheers|thank you|谢谢|此致|敬礼|祝好|顺祝商祺|-+"
    rf"|(?:sent from|get outlook for|发自|来自|从) ?(?:my|我的)?(?: ?{_DEVICE}){{1,4}} ?(?:[发传]送)?"
)
