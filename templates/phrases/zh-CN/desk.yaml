# What the gateway says to approvers and staff.
argument: "· {label}：{value}"
approval_heading: 请审批：{title}
approval_requester: 申请人：{who}
approval_words: 原话：{text}
approval_fact: 依据（{source}）：{facts}
approval_footer: 回复“同意”，或“拒绝”加原因。{until} 前有效。
approval_yes_or_no: 没能确定您的意思，{action}尚未执行。请只回复“同意”，或“拒绝”加原因；内容不能修改。
approval_expired: 已过期，未执行：{action}
approval_paused: 人工客服已接手，审批暂停，结单后会重新发给您：{action}
approval_reassigned: 审批人已变更，这次答复不计：{action}
approval_withdrawn: 已撤回，无需处理：{action}
answer_too_late: 您的答复到达时，这项申请已经结束或暂停，答复不计。
approved_by: "{name}已同意，无需再处理：{action}"
rejected_by: "{name}已拒绝，无需再处理：{action}"
you_approved: 您已同意：{action}
you_rejected: 您已拒绝：{action}
approved_but_changed: 相关信息已变化（{detail}），未执行：{action}
approved_but_not_done: 未能执行（{detail}）：{action}
approved_but_unknown: 执行结果未知（{detail}），已转人工核实：{action}

doubt_which_one: 不能确定您答复的是哪一项，未作任何处理。
doubt_conflict: 您的消息指向不止一项，未作任何处理。
doubt_closed: 您答复的那一项已经结束，未作任何处理。{item}
doubt_unknown: 找不到您引用的消息或编号，未作任何处理。
doubt_changed: 在您答复之前，有一项已经结束，因此未作任何处理。{item}
doubt_unproven: 这封邮件不是对原邮件的回复，未作任何处理。请在原邮件上直接点“回复”。
open_items: 待您处理的有 {count} 项：
nothing_open: 目前没有待您处理的事项。
how_to_answer: 您指的是哪一项？请带上编号，例如“#{reference} 同意”。

ticket_heading: 工单：{reason}
ticket_who: 客户：{who}
ticket_who_unverified: 客户：{who}（身份未验证）
ticket_detail: 详情：{text}
ticket_facts: 【系统查到的】
ticket_open: 【尚未了结】
ticket_notes: 【备注】
ticket_turns: 【最近对话】
ticket_footer: 引用本条或带上编号回复，即转给客户。命令：/接单 /备注 /转交 /结单
ticket_help: 未转给客户。请在编号后写要转给客户的话，或以命令开头：/接单、/备注 内容、/转交 同事或团队、/结单。
ticket_also: 另有情况：{reason} {detail}
ticket_write: "{action}：{how}"
ticket_not_yours: 这张工单已由他人接手或已结单，您的消息未转给客户。
fact_read: "{source}（{age}）：{facts}"
fact_write: 已执行{source}（{age}）：{facts}
just_now: 刚刚
minutes_ago: "{minutes} 分钟前"
open_approval: 等待答复：{action}
open_unknown: 结果未知，请到业务系统核实后再结单：{action}
turn_user: 客户：{text}
turn_agent: 助手：{text}
turn_staff: 客服：{text}
status_done: 已执行
status_failed: 执行失败
status_declined: 未执行
customer_added: "客户说：\n{text}"
colleague_noted: "{name}的备注：\n{text}"
colleague_sent: "{name}随工单转来了附件，客户看不到。"
files_not_relayed: 随命令发送的附件不会转给客户。如需转给客户，请在结单前只带编号发送。
you_noted: 已备注，客户看不到。
you_claimed: 您已接单，助手不再发言。处理完请带编号回复 /结单。
approvals_are_paused: 以上审批已暂停，结单后会重新发起。
claimed_by: "{name}已接单。"
closed_by: "{name}已结单，对话交还助手。"
transferred: "{name}已转交给 {to}。"
transfer_to_whom: 转交给谁？请写“/转交 名称”，可选：{names}

reason_asked_for_person: 客户要求人工
reason_clarifications: 多次询问仍缺少信息
reason_failures: 业务系统调用失败
reason_model_down: 模型不可用
reason_no_approver: 联系不上审批人
reason_no_progress: 助手无法继续
reason_outcome_unknown: 操作结果未知
reason_set_aside: 有一条消息无法处理
reason_undeliverable: 消息无法送达客户
reason_unreadable: 执行前无法核对信息
reason_workflow: 流程要求人工处理
reason_workflow_changed: 等待期间流程已变更
approval_button_yes: 同意
approval_button_no: 拒绝
approval_bulletin: "待审批：{summary}"
ticket_bulletin: "{summary}"
doubt_loose_file: 这个文件还没有发给任何人。要转给客户，请紧接着发送工单编号和 /发送。
close_again: 还没有结单。请先到业务系统核实下列操作，再发一次 /结单：
reason_held: 有消息要等客户再次发言才能送达
reason_low_confidence: 助手把握不足，没有执行
reason_undo_failed: 有操作未能撤销
reason_read_only: 写入已停止，已批准的操作没有执行
reason_frustration: 客户情绪激动
reason_facts: 查到的情况触发了规则
reason_unknown_customer: 查不到这位客户
reason_budget: 模型预算已用完
approval_question: 请审批：
approval_total: 连同此前的申请，累计 {total}。
approval_so_far: 已同意：{names}
approval_reminder: 仍在等您答复：{action}
you_approved_so_far: 您已同意，还需其他人审批：{action}
not_an_approver: 这条答复不算数，因为它等待的不是您的答复。
answer_question: 助手想问：
answer_footer: 请引用本条或带上编号作答，{until} 前有效。
answer_yes_or_no: 请在编号后写上您的答复。
you_answered: 谢谢，助手已收到您的答复。
answered_by: "{name}已答复，您无需处理。"
colleague_notice: "助手通知，关于 {who}：\n{text}"
help_desk: 客服
priority_low: 【低】
priority_high: 【加急】
priority_urgent: 【紧急】
ticket_wants: 诉求：{text}
ticket_frustration: 不满程度：{trend}
ticket_attachments: 附件：{names}
ticket_promised: 【已告知客户】
ticket_trace: 追踪号 {trace} {link}
ticket_button_claim: 接单
ticket_button_close: 结单
ticket_unclaimed: 已等待 {minutes} 分钟，还没有人接单。
ticket_passed_on: 无人接单，已转给{to}。
ticket_still_yours: 这张工单还在您手上，助手保持静默。请答复客户，或 /结单。
closed_idle: 客户没有再发消息，已自动结单，对话交还助手。
alert_firing: "告警 {name}：{when}\n{values}"
alert_resolved: 告警 {name} 已恢复。
rollout_proposed: "{candidate} 已达到接手 {agent} {share} 会话的条件。确认请运行：replyline rollout {agent} advance"
rollout_advanced: "{candidate} 现在接手 {agent} {share} 的会话。"
rollout_rolled_back: "{candidate} 已从 {share} 回滚：{why}"
