# What the gateway says to the person who asked.
action: "{title} ({arguments})"
added_to_ticket: I have passed that on to our staff. Please wait a moment.
already_pending: "{action} is already waiting for an answer. I will tell you as soon as there is one."
approval_asked: "{action} has been sent for approval and has not been carried out yet. I will tell you the outcome."
cancelled: All right, I have cancelled that.
cannot_help: Sorry, I cannot help with that. Type "talk to a human" to reach our staff.
confirm_footer: Reply "yes" to go ahead or "no" to cancel, before {until}. If you did not ask for this, ignore it.
confirm_heading: "Please confirm: {title}"
confirm_yes_or_no: '{action} has not been carried out. Please reply with just "yes" or "no".'
empty_message: "[empty message]"
expired: '{action} got no answer in time and was not carried out. Ask again, or type "talk to a human".'
facts_changed: 'The details changed while it waited, so {action} was not carried out. Ask again, or type "talk to a human".'
handed_over: I have passed you to our staff, with what we have so far. Please wait a moment.
no_approver: No approver can be reached, so {action} was not carried out. Our staff will follow up.
no_staff: I have recorded your request, but no member of staff can be reached at the moment.
no_answer: I had no answer, so I have stopped for now. Ask again whenever you like.
not_confirmed: All right, {action} is cancelled and was not carried out.
outcome_unknown: I cannot tell whether {action} went through. Our staff are checking; please do not ask again.
rejected: 'Sorry, {action} was not approved and was not carried out. Type "talk to a human" if you have questions.'
staff_joined: "{name} from our staff is with you now."
ticket_closed: Our staff have closed this request. I am here if you need anything else.
unreadable: I could not check the latest details, so {action} was not carried out. Our staff will follow up.
write_blocked: Our staff are still checking an earlier attempt at {action}, so it cannot be sent again yet.
write_done: "{action} is done."
write_one_to_one: That involves your personal details. Please message me directly.
file: "[file: {name}]"
file_missing: "[file that could not be passed on: {name}]"
too_fast: Your messages are coming too fast for me to read. Please wait a minute and send the rest again.
working: Working on it…
confirm_button_yes: Confirm
confirm_button_no: Cancel
card_approve: Agreed
card_reject: Declined
card_ended: Ended
ask_for: "What is the right {label}?"
ask_form: "It looks like this: {form}"
ask_pick: "Or reply with one of these numbers:"
may_be_stale: (I could not get the latest data, so this may be out of date.)
read_only: 'At the moment I can only look things up, so {action} was not carried out. Try later, or type "talk to a human".'
undone: "{action} has been undone."
answer_asked: I have asked a colleague, and will tell you as soon as they answer.
question_to_colleague: The question to a colleague
withdrawn: "{action} is withdrawn and was not carried out."
withdraw_which: "These are waiting:\n{listed}\nWhich should I withdraw? Write \"withdraw\" with its number or amount."
sorry: I am sorry about this. I am on it.
handed_over_later: I have passed this to our staff. They are not at work now, and are back at {when}.
link_code: "To link another chat to this customer, send this there within 10 minutes. Give it to nobody else:\n/link {code}"
link_failed: That did not work. Send /link in a chat that we already know, and use the new code here.
link_from_here: You are listed as a colleague. Send /link here, and use the code in the other chat.
link_unproven: Please send the code again as a reply to this mail.
linked: This chat is now linked to your account.
nothing_done: Nothing has been carried out so far. Tell me what you would like done, or type "talk to a human".
nothing_else_done: Nothing else has been carried out. Tell me what you would like done, or type "talk to a human".
still_pending: "{action} is still waiting, and has not been carried out."
still_unknown: Whether {action} went through is not known yet; our staff are checking.
not_done: "{action} was not carried out."
cut_off: "… (That is too long for one answer. Ask me to go on.)"
sources: "Source: {sources}"
your_request: The request
