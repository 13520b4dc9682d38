# The console's words.
console_title: Console
console_invitation: "Your link to the console works once, for 10 minutes. Do not pass it on. If you did not ask for it, ignore it.\n{link}"
console_no_public_url: Staff cannot sign in until the operator sets server.public_url.
console_too_many: Too many tries. Wait 10 minutes.
console_sign_in: Sign in
console_sign_out: Sign out
console_who: Your user name or address
console_send_link: Send me a link
console_or_type: Or type /console in your own chat with the bot.
console_link_sent: If you are on the staff list, the bot has sent you a link. It sends at most 3 in 10 minutes.
console_for_operators: For operators
console_token: API token
console_no_token: Operators cannot sign in until server.api_token is set.
console_wrong_token: That is not the API token.
console_dead_link: This link has been used or has expired. Ask for a new one.
console_enter_as: Sign in as {name}
console_enter_note: This only signs you in, for 12 hours. It approves nothing.
console_operator: Operator
console_back: Back to the console
console_offline: This page is no longer being updated. Reload it.
console_stale_form: This form is out of date or comes from another site, so nothing was done. Reload the page.
console_error_400: The request is incomplete or malformed, so nothing was done.
console_error_403: You may not do this.
console_error_404: This does not exist, or is not with you now.
console_error_408: The request took too long to arrive. Send it again.
console_error_409: It had changed meanwhile, so nothing was done. This is how it stands now.
console_error_413: The text is too long.
console_error_422: Write the text first.
console_error_500: The gateway failed. Its log has the cause.
console_error_503: It is not confirmed yet. Sending the same form again is safe.
console_minutes: "{count} min"
console_hours: "{count} h"
console_days: "{count} days"
console_tab_open: Open
console_tab_all: All
console_next_page: Next page
console_tickets: Tickets
console_no_tickets: No tickets here.
console_ticket_open: Unclaimed
console_ticket_claimed: With {name}
console_ticket_closed: Closed
console_priority_low: Low
console_priority_high: High
console_priority_urgent: Urgent
console_unverified: Not verified
console_why: Why it came to you
console_wants: Wants
console_customer: Customer id
console_still_open: Still open
console_done: Already done
console_facts: From our systems
console_as_of: as of {when}
console_promised: Told so far
console_frustration: Frustration, 0 to 1
console_transcript: Transcript
console_left_out: "{count} earlier messages are not shown."
console_voice_user: Customer
console_voice_agent: Agent
console_voice_staff: Staff
console_voice_notice: Notice
console_voice_note: Internal note
console_sending: Sending
console_undelivered: Not delivered
console_dropped: Not sent
console_download: Download {name}
console_write: A reply to the customer, or a note for colleagues
console_do_reply: Send to customer
console_do_note: Save as note
console_do_claim: Claim
console_do_transfer: Transfer
console_do_close: Close
console_transfer_to: To whom?
console_choose_target: Choose whom to transfer it to.
console_close_again: Not closed yet. A write's outcome is unknown. Check "Still open" in the other system, then close again.
console_approvals: Approvals
console_no_approvals: No requests here.
console_approval_pending: Waiting
console_approval_paused: Paused
console_approval_approved: Approved
console_approval_answered: Answered
console_approval_rejected: Rejected
console_approval_expired: Expired
console_approval_withdrawn: Withdrawn
console_approval_failed: Failed
console_outcome_done: Carried out
console_outcome_failed: Not carried out
console_outcome_unknown: Outcome unknown
console_policy: The policy
console_said_yes: "{name} said yes."
console_said_no: "{name} said no."
console_waits_for: Waits for {names}, until {until}.
console_reason: Reason (optional)
console_answer: Your answer
console_do_approve: Approve
console_do_reject: Reject
console_do_answer: Answer
console_decided: Your decision has been recorded.
console_timeline: Timeline
console_search: Search
console_search_for: Id, reference or address
console_search_help: "Search by the id of a task, ticket, approval or message, a reference such as #7K3Q, or an address such as wecom:zhangsan."
console_no_story: Nothing that you may see matches this.
console_full: Every detail
console_milestones: Milestones only
console_health: Channels
console_healthy: No fault known
console_unhealthy: Unhealthy
console_firing: "Alerts firing: {names}"
console_undelivered_messages: Undelivered messages
console_none_undelivered: None.
console_rerouted: Requests and tickets are passed on by themselves.
console_retry: Send again
console_dismiss: Dismiss
console_queued: It is queued again. If it fails, it comes back to this list.
console_charts: Charts
console_charts_note: Large numbers cover the last 30 minutes. A dash means that there was nothing to measure.
console_span_6: 6 hours
console_span_24: 24 hours
console_span_168: 7 days
console_figure_turns: Turns
console_figure_tasks: Tasks
console_figure_tool_success: Tool success
console_figure_stale_data_use: Stale data used
console_figure_escalation_rate: Escalation rate
console_figure_undone_writes: Undone writes
console_figure_unknown_outcomes: Unknown outcomes
console_figure_recovery_success: Recovery success
console_figure_recovery_success_0: Recovery by retry
console_figure_recovery_success_1: Recovery by repair
console_figure_recovery_success_2: Recovery by fallback
console_figure_recovery_success_3: Recovery by asking
console_figure_action_use: Planned actions used
console_figure_state_growth: State growth against 7 days
console_figure_finished_without_person: Finished without a person
console_figure_turns_per_task: Turns per task
console_figure_tokens: Tokens
console_figure_cost: Cost
console_figure_planner_timeouts: Planner timeouts
console_figure_latency_mean: Latency, mean
console_figure_latency_p95: Latency, p95
console_figure_queue_depth: Queue depth now
console_figure_oldest_approval: Oldest waiting approval
