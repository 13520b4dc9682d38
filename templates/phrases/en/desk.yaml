# What the gateway says to approvers and staff.
argument: "· {label}: {value}"
approval_heading: "Approval needed: {title}"
approval_requester: "Requested by: {who}"
approval_words: "In their words: {text}"
approval_fact: "Based on {source}: {facts}"
approval_footer: Reply "ok", or "no" and a reason, before {until}.
approval_yes_or_no: 'I am not sure what you meant, so {action} has not been carried out. Reply with just "ok", or "no" and a reason. The request cannot be changed.'
approval_expired: "Expired, and not carried out: {action}"
approval_paused: "Staff have taken over, so this is paused. You will be asked again when they close the ticket: {action}"
approval_reassigned: "The approvers have changed, so no answer here counts: {action}"
approval_withdrawn: "Withdrawn; nothing for you to do: {action}"
answer_too_late: This request had ended or was paused when your answer came, so it does not count.
approved_by: "{name} has approved it; nothing for you to do: {action}"
rejected_by: "{name} has rejected it; nothing for you to do: {action}"
you_approved: "You approved: {action}"
you_rejected: "You rejected: {action}"
approved_but_changed: "Not carried out, because the facts have changed ({detail}): {action}"
approved_but_not_done: "Could not be carried out ({detail}): {action}"
approved_but_unknown: "The outcome is unknown ({detail}), and staff are checking: {action}"

doubt_which_one: I cannot be sure what you are answering, so I have done nothing.
doubt_conflict: Your message points to more than one item, so I have done nothing.
doubt_closed: What you answered has already ended, so I have done nothing. {item}
doubt_unknown: I do not know the message or reference that you gave, so I have done nothing.
doubt_changed: Something of yours ended before you answered, so I have done nothing. {item}
doubt_unproven: This mail is not a reply to the original one, so I have done nothing. Please use Reply on that mail.
open_items: "Waiting for you: {count}"
nothing_open: Nothing is waiting for you.
how_to_answer: Which do you mean? Give its reference, as in "#{reference} ok".

ticket_heading: "Ticket: {reason}"
ticket_who: "Customer: {who}"
ticket_who_unverified: "Customer: {who} (not verified)"
ticket_detail: "Detail: {text}"
ticket_facts: "From our systems:"
ticket_open: "Still open:"
ticket_notes: "Notes:"
ticket_turns: "Last turns:"
ticket_footer: "Quote this or give its reference, and your text goes to the customer. Commands: /claim /note /transfer /close"
ticket_help: "Nothing was sent. After the reference, write to the customer or start with a command: /claim, /note TEXT, /transfer WHOM, /close."
ticket_also: "Also: {reason} {detail}"
ticket_write: "{action}: {how}"
ticket_not_yours: This ticket is closed or with someone else. Nothing was sent to the customer.
fact_read: "{source} ({age}): {facts}"
fact_write: "Done: {source} ({age}): {facts}"
just_now: just now
minutes_ago: "{minutes} min ago"
open_approval: "Waiting for a yes: {action}"
open_unknown: "Outcome unknown; check in the other system before you close: {action}"
turn_user: "Customer: {text}"
turn_agent: "Agent: {text}"
turn_staff: "Staff: {text}"
status_done: done
status_failed: failed
status_declined: not carried out
customer_added: "The customer says:\n{text}"
colleague_noted: "{name} noted:\n{text}"
colleague_sent: "{name} sent files with it. The customer does not see them."
files_not_relayed: Files sent with a command do not reach the customer. They do if you send them with the reference alone, while the ticket is open.
you_noted: Noted. The customer does not see it.
you_claimed: The ticket is yours, and the agent is silent. When you are done, send its reference and /close.
approvals_are_paused: These approvals are paused, and are asked for again when you close.
claimed_by: "{name} has taken it."
closed_by: "{name} has closed it. The agent has the conversation again."
transferred: "{name} has transferred it to {to}."
transfer_to_whom: 'To whom? Write "/transfer NAME", with one of: {names}'

reason_asked_for_person: the customer asked for a person
reason_clarifications: details are still missing after several questions
reason_failures: calls to our systems failed
reason_model_down: the model is unavailable
reason_no_approver: no approver can be reached
reason_no_progress: the agent is stuck
reason_outcome_unknown: outcome unknown
reason_set_aside: a message could not be processed
reason_undeliverable: a message cannot reach the customer
reason_unreadable: the facts could not be checked before acting
reason_workflow: the workflow asks for a person
reason_workflow_changed: the workflow changed while the task waited
approval_button_yes: Approve
approval_button_no: Reject
approval_bulletin: "Waiting for approval: {summary}"
ticket_bulletin: "{summary}"
doubt_loose_file: 'Nobody has got this file yet. To pass it to a customer, send the ticket''s reference and /send next.'
close_again: "Not closed yet. Check these in the other system, then send /close again:"
reason_held: a message waits until the customer writes again
reason_low_confidence: the agent is not sure enough to act
reason_undo_failed: a write could not be undone
reason_read_only: an approved action could not run because writes are stopped
reason_frustration: the customer is upset
reason_facts: a rule on the facts applies
reason_unknown_customer: the customer is not known
reason_budget: the model budget is spent
approval_question: "Approval needed:"
approval_total: "With earlier requests, the total is {total}."
approval_so_far: "Approved so far by: {names}"
approval_reminder: "Still waiting for your answer: {action}"
you_approved_so_far: "You approved; it still needs others: {action}"
not_an_approver: That answer does not count, since you are not among those whose answer it waits for.
answer_question: "The agent asks:"
answer_footer: Quote this or give its reference, with your answer, before {until}.
answer_yes_or_no: Write your answer after the reference.
you_answered: Thank you. The agent has your answer.
answered_by: "{name} has answered; nothing for you to do."
colleague_notice: "From the agent, about {who}:\n{text}"
help_desk: Support
priority_low: "[low]"
priority_high: "[high]"
priority_urgent: "[URGENT]"
ticket_wants: "Wants: {text}"
ticket_frustration: "Frustration: {trend}"
ticket_attachments: "Attachments: {names}"
ticket_promised: "Told so far:"
ticket_trace: "Trace {trace} {link}"
ticket_button_claim: Claim
ticket_button_close: Close
ticket_unclaimed: Nobody has claimed this for {minutes} min.
ticket_passed_on: Nobody claimed it, so it has gone to {to}.
ticket_still_yours: This ticket is still yours, and the agent is silent. Answer the customer, or /close it.
closed_idle: Closed, since the customer has not written again. The agent has the conversation.
alert_firing: "Alert {name}: {when}\n{values}"
alert_resolved: "Alert {name} is over."
rollout_proposed: "{candidate} has earned {share} of {agent}'s conversations. To give it them: replyline rollout {agent} advance"
rollout_advanced: "{candidate} now answers {share} of {agent}'s conversations."
rollout_rolled_back: "{candidate} was rolled back from {share}: {why}"
