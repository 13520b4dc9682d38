"""What staff need to take over, on one phone screen. It is complete without a model."""

from itertools import islice

from agents.state import Call, Said
from agents.tools.facts import facts_of, latest_results
from gateway.approvals.rendering import summary, tool_title, who
from gateway.conversation.inputs import Offer
from gateway.conversation.log import Conversation
from gateway.display import brief, pairs
from gateway.tickets.state import Ticket

_FACTS, _TURNS = 4, 6
_PATIENCE = 86_400.0


def offer_for(conversation: Conversation, ticket: Ticket) -> Offer:
    phrases, agent = conversation.phrases, conversation.state.agent
    heading = phrases("ticket_heading", reason=phrases(f"reason_{ticket.reason}"))
    lines = [
        heading,
        phrases("ticket_who" if conversation.verified else "ticket_who_unverified", who=who(conversation)),
    ]
    if ticket.detail:
        lines.append(phrases("ticket_detail", detail=brief(ticket.detail, 400)))
    said = [entry for entry in agent.transcript if isinstance(entry, Said)] + [Said("user", t) for t in agent.unread]
    last_words = next((entry for entry in reversed(said) if entry.speaker == "user"), None)
    name = conversation.services.people.name
    sections = {
        "ticket_facts": [_fact(conversation, call) for call in islice(latest_results(agent), _FACTS)],
        "ticket_open": still_open(conversation),
        "ticket_notes": [f"{name(by)}: {brief(text, 300)}" if by else brief(text, 300) for by, text in ticket.notes],
        "ticket_turns": [
            phrases(f"turn_{entry.speaker}", text=brief(entry.text, 2000 if entry is last_words else 160))
            for entry in said[-_TURNS:]
        ],
    }
    for title, entries in sections.items():
        if entries:
            lines += [phrases(title), *(f"· {entry}" for entry in entries)]
    lines.append(phrases("ticket_footer"))
    summary_line, files = f"{heading} {who(conversation)}", tuple(file for _, file in agent.files)
    return Offer(conversation.key, ticket.id, "ticket", "\n".join(lines), summary_line, _PATIENCE, files=files)


def still_open(conversation: Conversation) -> list[str]:
    """The writes that wait for a yes, and those whose outcome nobody knows."""
    state = conversation.state
    return [
        conversation.phrases("open_unknown" if call.unsettled else "open_approval", action=summary(conversation, call))
        for call in state.agent.calls()
        if call.unsettled or call.id in state.approvals
    ]


def _fact(conversation: Conversation, call: Call) -> str:
    source = summary(conversation, call) if call.writes else tool_title(conversation, call.tool)
    minutes = int(conversation.services.clock.now() - call.at) // 60
    age = conversation.phrases("minutes_ago", minutes=minutes) if minutes else conversation.phrases("just_now")
    phrase = "fact_write" if call.writes else "fact_read"
    return conversation.phrases(phrase, source=source, age=age, facts=pairs(facts_of(call.result)))
