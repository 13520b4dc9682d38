# What the gateway says to the person who asked.
action: "{title}（{arguments}）"
added_to_ticket: 已补充给人工客服，请稍候。
already_pending: "{action}已经在等待答复，无需重复提交。有结果我会马上通知您。"
approval_asked: 已为您提交{action}，正在等待审批，尚未执行。有结果我会马上通知您。
cancelled: 好的，已取消。
cannot_help: 抱歉，这个问题我还处理不了。回复“转人工”可以联系人工客服。
confirm_footer: 确认请直接回复“确认”，否则回复“取消”。{until} 前有效。如果不是您本人提出的，忽略即可。
confirm_heading: 请确认：{title}
confirm_yes_or_no: "{action}尚未执行。请只回复“确认”或“取消”。"
empty_message: "[空消息]"
expired: "{action}没有在期限内得到答复，未执行。您可以重新提出，或回复“转人工”。"
facts_changed: 等待期间相关信息发生了变化，{action}未执行。如仍有需要，请重新提出，或回复“转人工”。
handed_over: 已为您转接人工客服，之前的情况已一并转达，请稍候。
no_approver: 暂时联系不上审批人，{action}未执行，已转人工客服跟进。
no_staff: 已记录您的问题，但目前没有可以联系到的人工客服。
no_answer: 没有等到您的回复，这件事先暂停了。需要时请重新告诉我。
not_confirmed: 好的，{action}已取消，未执行。
outcome_unknown: "{action}的结果暂时无法确认，已转人工核实。请不要重复提交。"
rejected: 很抱歉，{action}未获批准，未执行。如有疑问，可以回复“转人工”。
staff_joined: 人工客服{name}已接入。
ticket_closed: 本次人工服务已结束。还有其他问题可以继续问我。
unreadable: 暂时无法核对最新信息，{action}未执行，已转人工客服跟进。
write_blocked: 上一次{action}的结果还在人工核实中，暂时不能再次提交。
write_done: "{action}已完成。"
write_one_to_one: 这涉及您的个人信息，请私聊我。
file: "[文件：{name}]"
file_missing: "[未能传送的文件：{name}]"
too_fast: 您发得太快，后面的消息我没有读到。请一分钟后重发。
working: 正在处理，请稍候…
confirm_button_yes: 确认
confirm_button_no: 取消
card_approve: 已同意
card_reject: 已拒绝
card_ended: 已结束
ask_for: 请问正确的{label}是什么？
ask_form: 格式如：{form}
ask_pick: 也可以回复序号选择：
may_be_stale: （暂时取不到最新数据，以上信息可能已过时。）
read_only: 目前只能查询、不能办理，{action}没有执行。请稍后再试，或回复“转人工”。
undone: "{action}已撤销。"
answer_asked: 我已向同事询问，有答复会马上告诉您。
question_to_colleague: 向同事的询问
withdrawn: "{action}已撤回，没有执行。"
withdraw_which: "以下申请正在等待：\n{listed}\n请问撤回哪一个？请回复“撤回申请”加单号或金额。"
sorry: 非常抱歉，给您添麻烦了。我马上处理。
handed_over_later: 已为您转给人工客服。现在不是工作时间，客服将在 {when} 上班后处理。
link_code: "要绑定另一个聊天，请在 10 分钟内到那里发送下面这行。不要告诉任何人：\n/绑定 {code}"
link_failed: 绑定没有成功。请在已识别的聊天里发送 /绑定，再用新的绑定码。
link_from_here: 您是登记在册的同事。请在这里发送 /绑定，再到另一个聊天里使用绑定码。
link_unproven: 请直接回复本邮件，再发一次绑定码。
linked: 这个聊天已绑定到您的账户。
nothing_done: 目前还没有为您办理任何操作。请告诉我要办理什么，或回复“转人工”。
nothing_else_done: 除此之外没有办理其他操作。请告诉我要办理什么，或回复“转人工”。
still_pending: "{action}仍在等待，尚未执行。"
still_unknown: "{action}的结果还没有确认，人工客服正在核实。"
not_done: "{action}没有执行。"
cut_off: ……（回答过长，可以让我继续。）
sources: 来源：{sources}
your_request: 申请
