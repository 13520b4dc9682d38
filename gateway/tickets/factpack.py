"""What staff need to take over, on one phone screen. No model has a part in it."""

import re
from itertools import islice

from agents.tools.facts import facts_of, latest_results
from agents.work import Call, Said
from gateway import records
from gateway.approvals.rendering import summary, tool_title, who
from gateway.clock import DAY
from gateway.conversation.inputs import Offer
from gateway.conversation.log import Conversation
from gateway.display import brief, pairs, quoted
from gateway.records import Fact, FactPack
from gateway.replies.wants_human import wants_human
from gateway.tickets.state import Ticket

_FACTS, _TURNS, _LONGEST_WORDS = 4, 4, 2000
#: Below this score, the trend of frustration is not worth a line.
_NOTABLE_FRUSTRATION = 0.4
#: One phone screen, in characters, and the lengths to which entries are cut in turn to get there.
_SCREEN, _CUTS = 700, (200, 120, 80, 60, 40, 24)
_SENTENCE_END = re.compile(r"[。！？!?\n]|\.(?!\d)")
_PROMISE = re.compile(
    r"(?:我们?|将)会|保证|承诺|(?:小时|天|工作日|分钟)内|\b(?:I|we)(?: will|['’]ll)\b|\bwithin\b", re.IGNORECASE
)


def build(conversation: Conversation, ticket: Ticket) -> FactPack:
    agent, services = conversation.state.agent, conversation.services
    said = [entry for entry in agent.transcript if isinstance(entry, Said)] + [Said("user", t) for t in agent.unread]
    asked = [entry for entry in said if entry.speaker == "user"]
    last_asked = asked[-1] if asked else None
    results, base = list(latest_results(agent)), services.config.settings.server.public_url
    reads, writes = [c for c in results if not c.writes], [c for c in results if c.writes]
    return FactPack(
        who=who(conversation),
        customer=conversation.state.customer,
        verified=conversation.verified,
        wants=_wants(conversation, ticket, asked),
        why=conversation.staff_phrases(f"reason_{ticket.reason}"),
        detail=brief(ticket.detail, 400) if ticket.detail else "",
        facts=[_fact(conversation, call) for call in reads[:_FACTS]],
        done=[_fact(conversation, call) for call in writes[:_FACTS]],
        promised=_promises(said),
        open=still_open(conversation),
        frustration=[score for _, score in agent.moods[-5:]],
        attachments=[(file.id, file.name) for _, file in agent.files],
        notes=[
            f"{services.people.name(by)}: {brief(text, 300)}" if by else brief(text, 300) for by, text in ticket.notes
        ],
        turns=[(e.speaker, brief(e.text, _LONGEST_WORDS if e is last_asked else 120)) for e in said[-_TURNS:]],
        trace=ticket.task or ticket.id,
        link=f"{base}/console/tickets/{ticket.id}" if base else "",
    )


def publish(conversation: Conversation, ticket: Ticket, change: str) -> None:
    """With no `change`, the record is brought up to date and nobody is told."""
    record = records.TicketRecord(
        id=ticket.id,
        conversation=conversation.key,
        created_at=ticket.opened_at,
        updated_at=round(conversation.services.clock.now(), 3),
        status="claimed" if ticket.owner else "open",
        team=ticket.team,
        owner=ticket.owner,
        priority=ticket.priority,
        reason=ticket.reason,
        pack=build(conversation, ticket),
    )
    if change == "closed":
        record.status = "closed"
    records.keep(conversation, "tickets", record, is_open=change != "closed")
    if change:
        records.emit(conversation, f"ticket.{change}", ticket.id, record)


def offer_for(conversation: Conversation, ticket: Ticket) -> Offer:
    phrases, pack = conversation.staff_phrases, build(conversation, ticket)
    heading = phrases("ticket_heading", reason=pack.why)
    if ticket.priority != "normal":
        heading += " " + phrases(f"priority_{ticket.priority}")
    for cut in _CUTS:
        lines = [heading, *_body(conversation, pack, cut)]
        if sum(map(len, lines)) <= _SCREEN:
            break
    lines += [phrases("ticket_trace", trace=pack.trace, link=pack.link), phrases("ticket_footer")]
    words = next((text for speaker, text in reversed(pack.turns) if speaker == "user"), "")
    if len(words) > cut:  # below the screen, since staff may have no other way to read it
        lines += ["", phrases("customer_added", text=quoted(words))]
    files = tuple(file for _, file in conversation.state.agent.files)
    one_line = f"{heading} {pack.who}"
    return Offer(conversation.key, ticket.id, "ticket", "\n".join(lines), one_line, patience=DAY, files=files)


def _body(conversation: Conversation, pack: FactPack, cut: int) -> list[str]:
    """What is still open, and the detail, are never cut: staff must act on them."""
    phrases, roomy = conversation.staff_phrases, cut >= 120
    customer = f"{pack.who} {pack.customer}".strip()
    lines = [phrases("ticket_who" if pack.verified else "ticket_who_unverified", who=customer)]
    if pack.wants:
        lines.append(phrases("ticket_wants", text=pack.wants))
    if pack.detail:
        lines.append(phrases("ticket_detail", text=pack.detail))
    if max(pack.frustration, default=0) >= _NOTABLE_FRUSTRATION:
        lines.append(phrases("ticket_frustration", trend=" → ".join(f"{score:.1f}" for score in pack.frustration)))
    if names := ", ".join(name for _, name in pack.attachments):
        lines.append(phrases("ticket_attachments", names=brief(names, cut)))
    sections = {
        "ticket_facts": [_line(conversation, "fact_write", fact, cut) for fact in pack.done]
        + [_line(conversation, "fact_read", fact, cut) for fact in pack.facts[: _FACTS if roomy else 2]],
        "ticket_promised": [brief(promise, cut) for promise in pack.promised],
        "ticket_open": pack.open,
        "ticket_notes": [*(brief(note, cut) for note in pack.notes[:-1]), *pack.notes[-1:]],
        "ticket_turns": [
            phrases(f"turn_{speaker}", text=brief(text, cut))
            for speaker, text in pack.turns[-_TURNS if roomy else -2 :]
        ],
    }
    for title, entries in sections.items():
        if entries:
            lines += [phrases(title), *(f"· {entry}" for entry in entries)]
    return lines


def still_open(conversation: Conversation) -> list[str]:
    """The writes that wait for a yes, and those whose outcome nobody knows."""
    state, phrases = conversation.state, conversation.staff_phrases
    return [
        phrases("open_unknown" if call.unsettled else "open_approval", action=summary(conversation, call))
        for call in state.agent.calls()
        if call.unsettled or call.id in state.approvals
    ]


def _promises(said: list[Said]) -> list[str]:
    """The last two sentences of ours that sound like one."""
    ours = "\n".join(entry.text[:1000] for entry in said[-20:] if entry.speaker != "user")
    promises = dict.fromkeys(sentence for sentence in _SENTENCE_END.split(ours) if _PROMISE.search(sentence))
    return [brief(promise, 80) for promise in promises][-2:]


def _wants(conversation: Conversation, ticket: Ticket, asked: list[Said]) -> str:
    """What began the ticket's task, or else the latest words that are more than anger, a file or a call for staff."""
    agent, services = conversation.state.agent, conversation.services
    files = {services.phrases("file", name=file.name) for _, file in agent.files}
    of_task = [entry for entry in asked if ticket.task and entry.task == ticket.task]
    threshold = services.config.settings.frustration.threshold
    scored = list(zip(reversed(asked), reversed(agent.moods), strict=False))
    calm = [entry for entry, (_, score) in scored if score <= threshold]
    upset = [entry for entry, (_, score) in scored if score > threshold]
    for entry in (*of_task[:1], *calm, *upset):
        if entry.text not in files and (len(entry.text) > 12 or not wants_human(entry.text)):
            return brief(entry.text, 80)
    return ""


def _fact(conversation: Conversation, call: Call) -> Fact:
    source = summary(conversation, call) if call.writes else tool_title(conversation, call.tool)
    values = islice(facts_of(call.result).items(), 20)
    return Fact(
        source,
        call.as_of or call.at,
        {name: brief(v, 200) if isinstance(v, str | dict | list) else v for name, v in values},
    )


def _line(conversation: Conversation, phrase: str, fact: Fact, cut: int) -> str:
    phrases, minutes = conversation.staff_phrases, int(conversation.services.clock.now() - fact.as_of) // 60
    age = phrases("minutes_ago", minutes=minutes) if minutes > 0 else phrases("just_now")
    return phrases(phrase, source=fact.source, age=age, facts=brief(pairs(fact.values), cut))
