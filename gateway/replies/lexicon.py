"""The phrases that an answer to a request is made of, as patterns over folded text in simplified characters.

A subject, adverb or particle belongs to its verb and means nothing alone, so known words cannot add up to a new
sense, as in 好的，我去核实. Within a pattern the first alternative that fits wins, so the longer comes first.
"""

TRADITIONAL = str.maketrans(
    "準許對沒問題執確認過給辦處這個筆單請謝幫嗎駁絕銷終當錢"
    "額戶顧後經審閱麼囉諾勞煩儘盡現馬們議異見贊讚狀況該實據憑證覺為"
    "於與會費訂塊圓兒緩暫擱採納線關係還說應無須繼續開動親總夠喲嘍樣發條規則資從傳來屬質損壞機號權誰幾財務報決堅則話讓轉"
    "裡妳強趕緊級導長並誤遺臺華郵闆內圍復複著別錯貨標記齊買曉東壞撫戶剛時兩頭點覆顯詢難"
    "覈証爲繫髮裏噠唄邊協進圖視頻錄訴瞭歐礙門談廢畢產遞倉庫責丟註體驗優順緒聲釋廠賠車曬張幣歸慮領結萬隨榮"
    "網釘業師禮頌電獲運營場監劉陳楊趙吳孫羅鄭韓馮鄧蔣呂盧譚黃週簽鬧謂搵揾換聯絡負員熱間專傾溝講諮態",
    "准许对没问题执确认过给办处这个笔单请谢帮吗驳绝销终当钱"
    "额户顾后经审阅么啰诺劳烦尽尽现马们议异见赞赞状况该实据凭证觉为"
    "于与会费订块圆儿缓暂搁采纳线关系还说应无须继续开动亲总够哟喽样发条规则资从传来属质损坏机号权谁几财务报决坚则话让转"
    "里你强赶紧级导长并误遗台华邮板内围复复着别错货标记齐买晓东坏抚户刚时两头点复显询难"
    "核证为系发里哒呗边协进图视频录诉了欧碍门谈废毕产递仓库责丢注体验优顺绪声释厂赔车晒张币归虑领结万随荣"
    "网钉业师礼颂电获运营场监刘陈杨赵吴孙罗郑韩冯邓蒋吕卢谭黄周签闹谓找找换联络负员热间专倾沟讲咨态",
)

_ENDS = r"(?![^\W])"
_TONE = r"[啊呀哈啦哦噢喔哒滴哟啰喽嘞咯呗嘅㗎喇咧哇]"
_SPEAKER = r"(?:那就?|所以|因此|故)?(?:(?:我们?|本人)(?:这边|这里|这儿)?|这边)?"
_CUSTOMER = r"(?:[他她佢]们?|客户|顾客|用户|买家|客人|人家|对方)"
_PROMPTLY = (
    r"(?:(?:请|麻烦|让|通知)财务|请|麻烦你?|那就?|就|直接|马上|立即|立刻|今天|现在|及时|尽[快速早]|快点"
    r"|赶[紧快]|抓紧|照常|正常|全额|原路|继续|安排|协助|帮忙"
    r"|[按依]照?(?:正常|公司|售后)?(?:流程|规定|政策|程序|申请金额|原支付(?:方式|渠道)))"
)
_PAY = r"(?:退(?:款|钱|费|掉|还|回(?=[给去]))?|(?:办理?|走|处理|操作|安排|执行)退款|执行|[付打放]款)"
#: These name no outcome: 按规定办吧 leaves the decision to someone else.
_HANDLE = r"(?:办理?|处理|操作|安排|落实)"
_FOR = rf"(?:[给帮]{_CUSTOMER}?)?"
_TO = rf"(?:[给俾畀]{_CUSTOMER})?(?:一?下)?"
_DO = rf"{_FOR}(?:{_PAY}|{_HANDLE}){_TO}"
_PAPERS = r"(?:金额|订单|凭证|单据|发票|材料|资料|信息|照片|图片|视频|记录|理由|诉求|要求|情况)"
_GRANT = r"(?:同意|批准|核准|核可|准予|准许|允许|通过|赞成|赞同|放行)"
_I = r"(?:(?:i|we)(?:'?m|'re|'ve| am| are| have)? )?"
_IT_IS = r"(?:(?:it|that|this)(?:'?s| is) )?"
_VERY = r"(?:(?:totally|absolutely|perfectly|completely|all) )?"
_APPROVE = r"(?:ap{1,3}r+o+v(?:e+d*|d)|apporved?|appoved?|approed|approving|authori[sz]ed?|accept(?:ed)?|agreed?)"
_THEM = r"(?:them|him|her|the (?:customer|client|buyer))"
_PAY_EN = (
    rf"(?:(?:pay|refund) (?:it|this|{_THEM})(?: back| out)?|(?:do|process|issue) (?:it|this)"
    r"|(?:ship|send) (?:it|this)(?: out)?|(?:push|put) it through"  # "send it back" refuses
    rf"|(?:issue|process|send|release|do|give {_THEM}) (?:the |a |their |his |her )?(?:full )?(?:refund|money back))"
)
_THUMBS = (
    r"\+1|[👍👌✅✔☑✓🆗🙆]|\[(?:ok|强|赞|点赞|好的|对勾|打勾|thumbsup|yes)\]|/:(?:ok|strong)"
    r"|:(?:\+1|thumbs_?up|ok|ok_hand|(?:white|heavy)_check_mark):(?::skin-tone-\d:)?"
)
_LOOK = r"(?:核实|核对|审核|查看?|看|确认)"
_LOOKED = (
    rf"{_PAPERS}?我?(?:(?:都|已经?|刚)?{_LOOK}(?:过了?|了一?下|了)|已经?{_LOOK})(?:{_PAPERS}了?)?"
    r"|(?:i(?:'ve| have)? )?(?:just )?(?:checked|reviewed|verified|looked (?:at|into|over)|had a look)"
    r"(?: it| this| the (?:photos?|pictures|order|details|receipt|case|request))?"
)
_ERRAND = (
    rf"(?:记得|并且?|顺便|请|注意|同时|后续|回头)?(?:(?:通知|告知|告诉|回复|安抚好?)(?:一?下)?{_CUSTOMER}(?:情绪|一声)?"
    rf"|[跟和给向]{_CUSTOMER}(?:说一?声|说一?下|道个?歉|解释一?下)|做好(?:客户)?(?:记录|登记|安抚|解释)(?:工作)?"
    rf"|(?:留好|保留|留存){_PAPERS}|[跟找向](?:供应商|快递|物流|厂家)(?:索赔|追责|理赔)|(?:及时|尽快)?跟进)"
)

#: Each decides on its own.
YES = (
    rf"{_SPEAKER}(?:已审批, ?|已经?|完全|当然|予以|特此)?(?:审批|审核|复核)?"
    rf"(?:{_GRANT}(?:{_PROMPTLY}{{0,2}}{_DO}|所请)?[了的吧]?"
    rf"|[批准][了咗]|(?:批|支持)退款?|(?<=[一-鿿])approved?|approved?[了啦]"
    rf"|(?:批|准|照准|照批|照办|准奏|批吧|过吧|已批){_TONE}?{_ENDS}){_TONE}?"
    rf"|{_SPEAKER}(?:可以?|能|准){_PROMPTLY}?(?:{_DO}|批准?|通过)[的了]?{_TONE}?"
    rf"|{_PROMPTLY}{{0,3}}{_FOR}{_PAY}{_TO}(?:了?[吧呗]|就行了?|就好了?|就可以了?|即可)"
    rf"|{_PROMPTLY}{{0,3}}(?:[给帮]{_CUSTOMER}{_PAY}了?|退款?[给俾畀]{_CUSTOMER}|执行){_TONE}?{_ENDS}"
    rf"|(?:请|直接)(?:执行|退款?){_ENDS}|(?:就这么|照此|就这样)(?:办理?|执行)吧?|(?<!我)确认(?:退款|执行)"
    rf"|{_I}(?:hereby |fully |happy to |consider (?:it|this) )?{_APPROVE}"
    rf"|(?:{_IT_IS}|all )(?:approved|granted)|approval (?:is )?(?:granted|given|confirmed)"
    r"|(?:confirming|i (?:confirm|give)) (?:my |the )?approval|(?:let'?s|just) refund"
    r"|(?:you (?:can|may) |feel free to |let'?s |just |(?:ok|okay|fine|good|clear(?:ed)?) to |happy (?:for you )?to )?"
    rf"(?:go ?ahead(?: and (?:{_PAY_EN}|refund|process|pay))?|go for it|proceed|{_PAY_EN})"
    r"|(?:(?:you'?re |you are |we're |it'?s |this is |all )?(?:ok|okay|fine|good|clear(?:ed)?) to|you (?:can|may)) "
    r"(?:refund|go|pay|process|issue)|lgtm|sgtm|green ?light(?:ed)?|signed off|make it (?:so|happen)"
    r"|(?:it|that)'?s a (?:yes|go)|(?<=please )(?:process|refund|pay)"
    r"|you(?: have|'ve got) (?:my|the) (?:approval|ok|go[ -]ahead|blessing|green light|sign[ -]off)|\[同意\]"
)

#: A yes, unless it stands beside a mere acknowledgement: 好的，收到.
ASSENT = (
    rf"{_SPEAKER}(?:觉得|看着?)?(?:完全|当然|都)?(?:(?:可以|阔以|可已)的?"
    r"|[没无冇木]有?(?:啥|什么|任何)?(?:问题|毛病|异议|意见)的?)"
    rf"{_TONE}?|那?(?:好+|行+)[的吧]?{_TONE}?|(?:[是对]的|妥妥的|妥了|欧了|欧克|欧[kK]|要得|没得问题){_TONE}?"
    rf"|(?:是|对+|可|成|中|得|妥|退|已?确认|确定|确认无误){_TONE}?{_ENDS}"
    rf"|{_SPEAKER}(?:觉得)?(?:o+k+(?:ay+|ey|ie|s)?(?:ok)*(?:[ -]?dok(?:ey|ie))?|k+|y(?! [a-z])|ye+s+)(?:的|{_TONE})?"
    r"|yeah?|yep+|yup|yas|aye|(?:for )?sure(?: thing)?|affirmative|absolutely|certainly|definitely|of course"
    rf"|by all means|(?:i )?confirm(?:ed|(?=[.!,]|\s*$|\s+#))|{_IT_IS}{_VERY}(?:fine|ok|okay|al(?:l ?)?right)"
    r"|(?:looks?|sounds|seems|all) (?:good|great|fine|ok|okay)"
    r"|(?:that )?works for me|that works|please do"
    r"|(?:good|cool) (?:with|by) me|(?:happy|good|cool) with (?:it|this|that)|go(?=[.!]|$)(?<=[a-z,] go)"
    rf"|(?:i'?m |i am |we're ){_VERY}(?:fine|ok|okay|good|happy) with (?:it|this|that|the refund)"
    rf"|(?:i (?:have|see) )?no (?:problems?|probs?|objections?|issues?|concerns)(?: here)?|{_THUMBS}"
)

#: Each refuses on its own, and a reason may stand on either side.
NO = (
    rf"{_SPEAKER}(?:已经?|坚决|绝对|肯定|当然|真的|实在|还是|直接|予以|请|决定|只能|先(?=驳回))?(?:审批|审核)?"
    r"(?:(?:[不唔](?:予以?|能|可以?|要|用|必|准|许|得|给|会|应该?|好(?=退))?|别|无法|没办?法|禁止|[恕碍]难)"
    rf"再?(?:给{_CUSTOMER}?)?(?:{_GRANT}|批|(?<=[给能])过|支持|受理|接受|approve"
    rf"|{_PAY}|{_HANDLE})(?:{_DO})?"
    r"|(?:退|批|通过|同意)不了|通不过|[未没]通过|[不唔]可以|不得?行|不准|不许|不ok|没门|免谈"
    rf"|唔得|拒绝(?:{_DO})?|驳回|否决|反对|打回去?|拒退|(?:拒|否|reject)[了掉])[了吧得]?{_TONE}?"
    rf"|(?:approval |{_IT_IS}){_I}(?:i'll |(?:have|going|need) to |must |will ){{0,3}}(?:reject(?:ed|ing)?"
    r"|rejc?e?ted|rejct|regect(?:ed)?"
    r"|den(?:y|ied|ying)|declin(?:ed?|ing)|refused?|disapproved?|disagree|veto(?:ed)?|say(?:ing)? no"
    r"|turn(?:ing)? (?:it|this) down"
    r"|not (?:approved?|approving|refunding|ok|okay|authori[sz](?:ed|ing)|allowed|accepted|acceptable|granted"
    r"|happening|(?:on |for )?this (?:one|time))"
    r"|(?:do not|don'?t|can'?t|cannot|can not|won'?t|will not"
    r"|shouldn'?t|should not|(?:unable|not able|not going) to) "
    r"(?:be able to )?(?:be (?:approv|refund)(?:ed|ing)|approve|refund|proceed|process|pay|issue(?: a refund)?"
    r"|do (?:it|this|that)|agree|allow|accept|authori[sz]e|go ahead|sign off))"
    r"|no (?:way|refunds?|can do|go|chance|deal)|(?:so|but|hard"
    r"|(?:it|that)'?s a(?: hard| firm)?|(?:the |my )?answer is) no"
    r"|(?:absolutely|definitely|certainly|of course|unfortunately|(?:i'm )?afraid) not|\[(?:拒绝|驳回)\]"
    r"|cancel (?:the|this) (?:refund|request)|not (?:eligible|refundable)|(?:取消|撤销)(?:这笔|该)?退款"
)

#: A no so formal that what to do instead, or whom to ask, does not soften it.
FIRM = r"驳回|拒绝|否决|不同意|不予|不通过|reject|den[yi]|declin|not approved"

#: A no only when it opens the answer and a pause follows. Otherwise it starts something else: 不错, "no idea".
DISSENT = (
    rf"(?:不[可要用成中]了?|不了|不+|否|拒|取消|作废|终止|算了吧?){_TONE}?"
    r"|nope|no+|nah|nay|n|negative|cancel(?:l?ed)?(?: it)?"
    r"|-1|[👎❌✖🚫⛔🙅❎]|\[(?:no|弱|踩|打叉|thumbsdown)\]|/:(?:no|weak)"
    r"|:(?:-1|thumbs_?down|x|no_entry(?:_sign)?|no_good):"
)

#: After a bare "no", these start its reason. Most other words belong to it: "no rush", "no idea".
OPENS_A_REASON = (
    r"(?:(?:it|that|this)(?:'?s| is) )?(?:(?:way |far )?too (?:much|high|late|big|large|old|expensive)|wrong"
    r"|(?:a )?duplicate$|already (?:refunded|paid)|out(?:side| of) (?:the )?(?:policy|warranty|return)|against)\b"
)

#: They say that it was seen, and nothing more.
SEEN = (
    r"(?:已?收到|知道|了解|明白|已阅|晓得)了?|(?:马上|立即|立刻|这就)(?:处理|办理?|安排|操作)"
    r"|noted|got it|received|seen|understood|roger(?: that)?|on it"
)

#: Harmless beside a yes. After a word that may only mean "I hear you", they show that it does: 好的，我看了.
ASIDE = (
    rf"{_LOOKED}|{_ERRAND}|(?:尽快|抓紧|及时){_HANDLE}(?:一?下)?|没事儿?|没关系"
    rf"|[别不]要?让{_CUSTOMER}(?:久等|等太久|再等|等)了?"
    rf"|let {_THEM} know|(?:notify|inform|apologi[sz]e to) {_THEM}"
)
#: How such a word starts, unlike 可以 or "looks good".
HEARD = r"那?[好行是对]|[oky]|sure|al|[👍👌\[:/]"

#: Grounds for a yes, and how to carry it out. They change nothing, and are no answer alone.
GROUNDS = (
    rf"(?:{_LOOKED})无误|(?:核实|核对|审核)?无误|已核"
    r"|(?:经核实)?(?:情况)?属实|经(?:核实|审核)|符合(?:公司|退款|退货|售后)?(?:政策|规定|条件|要求|流程|标准)"
    rf"|{_PAPERS}我?(?:都|已经?)?(?:没有?问题|没错|无误|正确|对的?|对得上|齐全?了?|合理|充分)"
    r"|(?:金额|钱)也?不[大多]|小钱|没多少钱|责任在(?:我们|我方)|good catch"
    r"|还?在(?:保修|质保|退货|售后)期内|七天(?:内|无理由)|确实(?:破损|损坏|坏|发错|少发|漏发)了?"
    r"|(?:确实|毕竟)?[是有属]?(?:(?:产品|商品)?质量问题|(?:我们|咱们|我方|物流|快递|仓库)的?(?:问题|责任|错|发错货?了))"
    r"|(?:商品|东西|货|包裹)(?:(?:确实|已经?)?(?:破损|损坏|坏|丢)了?|已经?(?:退回|寄回|收到|入库)了?|(?:退回|寄回)了)"
    r"|(?:毕竟)?是?(?:老|vip|大)(?:客户|顾客)了?"
    rf"|原路[退返][回还款]吧?|{_PROMPTLY}{{1,3}}{_DO}[吧哈]?|去?{_DO}(?:吧|就行了?|就好了?|即可)"
    r"|[按走照](?:正常)?流程(?:走|来|办理?)?(?:吧|即可|就行)?"
    r"|下不为例|(?:下次|以后)注意点?|不用再?(?:问|请示)我了?"
    r"|就这样吧?|(?:客户)?(?:情况特殊|特殊情况)|特事特办|(?:可以|能)理解|(?:客户|顾客)(?:说得对|有理|体验(?:第一|优先))"
    r"|[退办]完了?(?:跟我说|告诉我|通知我)(?:一声|一?下)?"
    rf"|{_IT_IS}(?:(?:well )?within (?:our |the )?(?:policy|return window|warranty)|correct|our (?:fault|mistake|error)"
    r"|an? (?:valid|fair|legit|reasonable) (?:claim|request))"
    r"|(?:(?:the )?(?:item|product|parcel|package) |it )(?:was |is |arrived )?(?:clearly |obviously )?"
    r"(?:damaged|defective|faulty|broken|lost)"
    r"|(?:(?:the )?(?:amount|order|receipt|photos?|claim) |everything |it |this |that |all )?"
    r"(?:(?:looks?|seems?) (?:correct|right|legit|reasonable|fair|valid|in order)|checks? out)"
    r"|(?:the )?(?:amount|order) (?:is|looks) (?:fine|ok|correct|right|good)|makes sense|fair enough"
    r"|(?:they're |(?:s?he|it)'s )?(?:an? )?(?:good|loyal|long[ -]time|regular|vip) customer"
    r"|to (?:the|their) original (?:card|payment method)"
    r"|(?<=please )(?:process|refund|pay)(?: it| this)? (?:today|now)|no need to (?:ask|check with) me(?: again)?"
    r"|let me know (?:when|once) (?:it'?s |it is )?(?:done|processed)|as soon as possible|(?:as )?per (?:our )?policy"
    rf"|keep {_THEM} happy|(?:it'?s )?(?:a )?small amount|(?:that'?s |this one'?s |it'?s )on us"
)

COURTESY = (
    r"(?:thanks|thank you) for (?:(?:checking|asking|flagging|handling|sorting|raising|waiting)(?: this| it)?"
    r"|the (?:heads[ -]up|update|help|reminder)|your (?:help|patience))"
    r"|(?:sorry|apologies)(?: for the (?:delay|wait|(?:late|slow) (?:reply|response))"
    r"|,? (?:i )?(?:(?:just saw|missed) this|was in (?:a meeting|meetings)))|just (?:saw|seeing) this"
    r"|(?:刚刚?|才)看到(?:消息)?|刚[刚才]?在(?:开会|忙|开车)|刚开完会|久等了|回复?晚了"
    r"|(?:(?:非常)?(?:谢谢|多谢|感谢|辛苦|麻烦|有劳)(?:你们?|您|大家|各位)?了?"
    r"|谢[了啦]|唔该晒?|[你您]好|抱歉|不好意思|对不起|嗯+|恩+|亲)"
    rf"{_TONE}?|(?:many )?thanks(?: a lot| so much| all| team| everyone)?|thank (?:you|u)(?: (?:very|so) much)?"
    r"|thx|thanx|tks|thks|ty|cheers|please|pls|plz|(?:i'm )?sorry|unfortunately|no worries"
    r"|i'm afraid(?= (?:i|we|it|this)\b)"
    r"|(?:hi|hello|hey|(?:good )?(?:morning|afternoon)(?=,))(?: team| all| there)?"
    r"|[🙏😊😀😄🤝🌹❤🎉💪]|\[(?:抱拳|握手|玫瑰|合十|愉快)\]|:pray:"
    r"|@(?:[a-z_-]{0,20}(?: ?bot|assistant|agent)|replyline|\w{0,6}?(?:助手|助理|机器人)|客服)"
)

#: What the answer is about.
TOPIC = (
    r"(?:这笔[钱款]|[这呢][个笔单次张]单?子?|[该此本][笔单次]?)(?:case)?|的?(?:退款|申请|请求|订单|操作)"
    r"|金额|全额|元|块钱?|人民币"
    r"|(?:by|to|with|for|from) me|(?:on|from) my (?:end|side)|in full|as requested|right away|asap|(?<=it )now"
    r"|(?:(?:with|for|of|on) )?(?:(?:the|this|that) )?(?:(?:full )?(?:refund|request|order|payment)|full amount)"
    r"(?: is(?= \w))?|(?:(?:with|for|on) )?(?:this|that|it)(?: one)?(?: is(?= \w))?"
    r"|and(?= \w)|the(?= [¥$\d])|(?:for|of)(?= [¥$]?\w*\d)"
    r"|yuan|rmb|cny|[¥$](?= ?\d)"
)

#: Phrases of a yes that together say something else.
NOT_A_YES = (
    # Trailing off, struck out, or exasperated: 好好好, "yeah yeah".
    r"\.\.|。。|~~\w|([一-鿿]{1,3}|\b[a-z]{2,}\b|ok)(?:\W*\1){2}|\b(?:yeah|sure)\W+(?:yeah|sure)\W*$|[你您]好[的吧]"
    r"|[好行]吧\W*[好行]吧"
    # Asking someone else to approve, or for the papers.
    r"|(?:请|麻烦你?|申请|请求|辛苦你?|财务) ?(?:审批|审核)?(?:批|同意|通过|确认|核准)|@(?:finance|财务)"
    r"|\b(?:please|pls|plz|request) (?:approve|confirm|authori[sz]e|accept|agree)\b|\b(?:it|this|them|refund) to me\b"
    r"|^(?:approve|authori[sz]e|accept)\b[a-z ]* (?:please|pls|plz)\b"
    # A question with no mark.
    r"|(?:可以?|能)退吧|(?:[批准]|通过|同意)了吧|[个单笔][行好]吧|(?:可以?|能)\w{1,8}一下\W*$"
    # A condition with no "if": 没问题就退, 确认没问题退吧. After a pause, 那就 only draws a conclusion.
    r"|\w那就|[^\W那]\W*就(?!这[样么]|[行好]了?\b|可以了?\b)"
    r"|问题(?:可|能|请)|[确核][认实]没有?问题\w"
    # The state of something else.
    r"|\bi(?:'m| am) approved|(?:订单|操作|金额)(?:可以|确认|通过)|退款通过了"
    r"|\b(?:order|payment) (?:is )?(?:confirm|accept|authori[sz])ed"
    # A yes that describes a noun: 批准了的订单.
    r"|[了意过准许以款对是好行批题k]的(?:这[个笔]|该)?(?:订单|退款(?!吧)|请求|申请|金额|操作)"
    # An acknowledgement: "thanks 👍".
    rf"|^(?:thanks|thank you|thx|谢谢|多谢|辛苦了?)\W*(?:{_THUMBS})\W*$"
)

#: Anywhere around a no, these take it back: a question, a condition, a joke, a smaller amount, or another's decision.
RETRACTING = (
    r"[?❓🙄]|吗|呢\W*$|如果|要是|假如|若|除非|的话|否则|不然|还是同意|也行"
    r"|也可以|才怪|不可能的|改[成为]|一半|退 ?\d+[元块]?吧|只能?退 ?\d|其实|玩笑"
    r"|逗你|(?<!客户)[打说发点]错了|权限|无权|不归我|@\w|我?再?看看|再说|想想|考虑"
    r"|\b(?:(?<!know )if|unless|until|wait|maybe|actually|kidding|jk|joking|half|for now|let me(?! know)|not sure"
    r"|authority|my (?:call|limit|department)|i mean|or (?:not|approve)"
    r"|otherwise|in case|hold on|i'll (?:check|look))\b"
)

#: Another course or another person. Beside a no that is not firm, the answer may be still to come.
REDIRECTING = r"[找问让请由给](?:\w[总姐哥]|\w?(?:经理|主管)|财务|领导|老板)|\b(?:instead|ask (?!the c|them|for)\w+)\b"

#: These put off a no that is not a full clause with a verb of its own.
DEFERRING = (
    r"但|不过|暂|先|等|稍|还没看|确定|不是|明天|之前"
    r"|\b(?:but|yet|later|now|today|tomorrow|before|without|^by|need|i haven't|i (?:did|do)n't|more than|over)\b"
)

#: Before a no, these make it a report or a supposition.
REPORTING = (
    r"(?:说|回复|表示|意见|结果|答复|显示|提示|是|后|时|就)\W*$"
    r"|[能退可得要不以还]$|什么|怎么|为[啥何]|谁|哪|(?<!不)同意"
    r"|问了|问过|上次|昨天|万一|可能|也许|建议|财务|经理|领导|老板"
    r"|\b(?:said|says?|wrote|replied|asked|told|when|once|should|would|either|last time|status|finance|options?)\b"
)

#: Meant as an answer, though it is none.
STALLING = (
    r"嗯|恩|哦|稍等|等等|等一?下|我?看看|我?看一?下|再说|考虑|先[别不]|暂|应该|大概|也许|随便"
    r"|(?:wait|hold on|hang on|let me|maybe|perhaps|probably|not sure|not yet|hm+|later|i guess)\b"
)

_DEVICE = (
    r"(?:iphone|ipad|android|ios|samsung|galaxy|outlook|g?mail|yahoo|pixel|huawei|for|device"
    r"|mobile|phone|smartphone|华为|小米|荣耀|oppo|vivo|手机|网易|阿里|钉钉|微信|qq|企业|邮箱|大师)"
)
CLOSING = r"(?:(?:best|kind|warm|many|thanks (?:and|&)) )?(?:regards|wishes|thanks)|best|br|sincerely|cheers|thank you"
SIGN_OFF = (
    rf"{CLOSING}|谢谢|此致|敬礼|祝好|顺[祝颂]商祺|-+|(?:tel|phone|mobile|电话|手机): ?\+?\d[\d -]{{7,18}}"
    rf"|(?:sent from|get outlook for|发自|来自|从|获取) ?(?:my|我的)?(?: ?{_DEVICE}){{1,4}} ?(?:[发传]送)?"
)
JOB = (
    r"(?:(?:senior|head of|finance|financial|accounts|operations|sales|support|store|team|customer \w+e) ){1,3}"
    r"(?:manager|director|lead|controller|department|team|finance|operations)|finance|cfo"
    r"|(?:财务|运营|客服|售后|销售|市场)(?:部|中心)? ?(?:经理|主管|总监|部|中心)"
)

#: Surnames that seldom start another word, and a given name with no character of a title, verb or doubt.
_SURNAME = "[王李张刘陈杨赵吴孙胡朱郭林罗郑梁宋唐韩冯邓曹彭肖蔡潘袁董蒋杜魏吕丁沈姚卢姜崔谭廖黄周徐]"
_NOT_GIVEN = "总经主姐哥批定审核看说问签办来退不没否别吗呢吧了的先再等后扯闹绝内天一二三四五六日末"
CHINESE_NAME = rf"{_SURNAME}[^\W\da-z{_NOT_GIVEN}]{{1,2}}"
JUNIOR = rf"小{_SURNAME}"
#: Capitalised like a name, and none.
NOT_A_NAME = (
    r"\b(?:\w{3,}(?:ing|[^r]ed|ally|day)|partial|partly|only|except|less|minus|after|once|when|provided|subject|next"
    r"|tonight|soon|hold|stop|never|not|cancel|void|ignore|wrong|oops|check|review|credit|voucher|exchange|tbd|tbc)\b"
)
