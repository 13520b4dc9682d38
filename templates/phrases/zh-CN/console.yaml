# 控制台的文字。
console_title: 控制台
console_invitation: "这是您的控制台登录链接，10 分钟内有效，只能使用一次，请勿转发。如非本人操作，请忽略。\n{link}"
console_no_public_url: 管理员设置 server.public_url 后，员工才能登录。
console_too_many: 尝试次数过多，请 10 分钟后再试。
console_sign_in: 登录
console_sign_out: 退出
console_who: 您的用户名或地址
console_send_link: 给我发送登录链接
console_or_type: 也可以私聊机器人，发送 /console 或 /控制台。
console_link_sent: 如果您在员工名单中，机器人已给您发送链接。每 10 分钟最多发送 3 次。
console_for_operators: 管理员登录
console_token: API 令牌
console_no_token: 设置 server.api_token 后，管理员才能登录。
console_wrong_token: API 令牌不正确。
console_dead_link: 链接已使用或已过期，请重新获取。
console_enter_as: 以{name}的身份登录
console_enter_note: 此操作仅用于登录，12 小时内有效，不会批准任何请求。
console_operator: 管理员
console_back: 返回控制台
console_offline: 页面已停止更新，请刷新。
console_stale_form: 表单已过期或来自其他网站，未执行任何操作。请刷新页面。
console_error_400: 请求不完整或格式有误，未执行任何操作。
console_error_403: 您没有权限执行此操作。
console_error_404: 内容不存在，或目前不由您处理。
console_error_408: 请求超时，请重新提交。
console_error_409: 情况已有变化，本次操作未生效。以下是最新状态。
console_error_413: 内容过长。
console_error_422: 请先填写内容。
console_error_500: 网关出错，原因见日志。
console_error_503: 操作尚未确认。可以原样再次提交，不会重复执行。
console_minutes: "{count} 分钟"
console_hours: "{count} 小时"
console_days: "{count} 天"
console_tab_open: 待处理
console_tab_all: 全部
console_next_page: 下一页
console_tickets: 工单
console_no_tickets: 暂无工单。
console_ticket_open: 待接单
console_ticket_claimed: "{name}处理中"
console_ticket_closed: 已结单
console_priority_low: 低
console_priority_high: 高
console_priority_urgent: 紧急
console_unverified: 身份未验证
console_why: 转人工原因
console_wants: 客户诉求
console_customer: 客户编号
console_still_open: 未完成事项
console_done: 已执行
console_facts: 系统信息
console_as_of: 截至 {when}
console_promised: 已告知客户
console_frustration: 不满程度（0 到 1）
console_transcript: 对话记录
console_left_out: 更早的 {count} 条消息未显示。
console_voice_user: 客户
console_voice_agent: 助手
console_voice_staff: 客服
console_voice_notice: 系统通知
console_voice_note: 内部备注
console_sending: 发送中
console_undelivered: 未送达
console_dropped: 已取消发送
console_download: 下载 {name}
console_write: 回复客户，或给同事留备注
console_do_reply: 发送给客户
console_do_note: 存为备注
console_do_claim: 接单
console_do_transfer: 转交
console_do_close: 结单
console_transfer_to: 转交给…
console_choose_target: 请选择转交对象。
console_close_again: 尚未结单：有操作结果未知。请在业务系统中核对“未完成事项”后再次结单。
console_approvals: 审批
console_no_approvals: 暂无审批。
console_approval_pending: 待审批
console_approval_paused: 已暂停
console_approval_approved: 已同意
console_approval_answered: 已回答
console_approval_rejected: 已拒绝
console_approval_expired: 已过期
console_approval_withdrawn: 已撤回
console_approval_failed: 失败
console_outcome_done: 已执行
console_outcome_failed: 执行失败
console_outcome_unknown: 结果未知
console_policy: 审批规则
console_said_yes: "{name}已同意。"
console_said_no: "{name}已拒绝。"
console_waits_for: 等待{names}处理，截止 {until}。
console_reason: 理由（选填）
console_answer: 您的回答
console_do_approve: 同意
console_do_reject: 拒绝
console_do_answer: 回答
console_decided: 您的决定已记录。
console_timeline: 时间线
console_search: 查找
console_search_for: 编号、短码或地址
console_search_help: 可按任务、工单、审批或消息的编号，#7K3Q 这样的短码，或 wecom:zhangsan 这样的地址查找。
console_no_story: 没有找到您可以查看的记录。
console_full: 全部细节
console_milestones: 只看关键节点
console_health: 渠道
console_healthy: 未发现故障
console_unhealthy: 异常
console_firing: 正在告警：{names}
console_undelivered_messages: 未送达的消息
console_none_undelivered: 没有未送达的消息。
console_rerouted: 审批和工单会自动改发。
console_retry: 重新发送
console_dismiss: 忽略
console_queued: 已重新排队发送。如再次失败，会回到此列表。
console_charts: 图表
console_charts_note: 大号数字为最近 30 分钟的值，“–”表示没有数据。
console_span_6: 6 小时
console_span_24: 24 小时
console_span_168: 7 天
console_figure_turns: 对话轮数
console_figure_tasks: 任务数
console_figure_tool_success: 工具成功率
console_figure_stale_data_use: 过期数据使用率
console_figure_escalation_rate: 转人工率
console_figure_undone_writes: 已撤销的写入
console_figure_unknown_outcomes: 结果未知的写入
console_figure_recovery_success: 恢复成功率
console_figure_recovery_success_0: 恢复：重试
console_figure_recovery_success_1: 恢复：修正参数
console_figure_recovery_success_2: 恢复：备用方案
console_figure_recovery_success_3: 恢复：询问用户
console_figure_action_use: 计划动作使用率
console_figure_state_growth: 状态增长（对比 7 天均值）
console_figure_finished_without_person: 无人工完成率
console_figure_turns_per_task: 每个任务的轮数
console_figure_tokens: Token 用量
console_figure_cost: 费用
console_figure_planner_timeouts: 规划超时次数
console_figure_latency_mean: 平均延迟
console_figure_latency_p95: P95 延迟
console_figure_queue_depth: 当前排队消息数
console_figure_oldest_approval: 审批最长等待
