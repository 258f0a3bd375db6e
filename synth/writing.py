"""A plan in words. The phrasing writer drafts every line, and a language model may reword the request."""

from collections.abc import Sequence
from pathlib import Path

from synth.phrasing import user
from synth.phrasing.asides import aside
from synth.phrasing.assistant import AssistantLines
from synth.phrasing.details import details, spell
from synth.rewording import example_words, rewording_request
from synth.seeds.loans import Loans
from synth.settings import WriterSettings
from toolchat.identity import content_id, seeded
from toolchat.models.chat import Failure
from toolchat.models.journal import complete_all
from toolchat.records import Call, Dialogue, Json, Message, Plan, Provenance, Record, Reject
from toolchat.words import split_words

PHRASING_WRITER = "phrasing"
TEMPLATE_WRITER = "seed_template"


class Draft(Record):
    """A dialogue that has not been verified, with what verification needs to know about it."""

    dialogue: Dialogue
    brief: str = ""
    """The request as the phrasing writer put it."""
    request: str = ""
    """The request as it stands in the dialogue."""
    example_words: tuple[str, ...] = ()
    """The telling words in the examples that its writer was shown."""


def write_dialogues(
    plans: Sequence[Plan],
    system_prompt: str,
    writer: WriterSettings | None,
    journal: Path | None = None,
    loans: Loans | None = None,
) -> list[Draft | Reject]:
    """One result for each plan, in order."""
    loans = loans or Loans()
    drafts = [_draft_without_model(plan, system_prompt, loans) for plan in plans]
    results: list[Draft | Reject] = list(drafts)
    if writer is None:
        return results
    chosen = [at for at, plan in enumerate(plans) if _goes_to_model(plan, writer.share)]
    # One set of examples a round, so that all prompts open alike and that opening is computed once.
    shown = {at: loans.lend_examples(seeded(plans[at].round, "examples")) for at in chosen}
    requests = [
        rewording_request(drafts[at].brief, seeded(plans[at].id, "reword"), shown[at]) for at in chosen
    ]
    for at, outcome in zip(chosen, complete_all(writer, requests, journal), strict=True):
        if isinstance(outcome, Failure):
            results[at] = Reject(id=plans[at].id, reason="writer_failed", detail=outcome.reason)
        elif outcome.cut_off:
            results[at] = Reject(id=plans[at].id, reason="cut_off", detail=outcome.message.content)
        else:
            draft = _draft(plans[at], system_prompt, drafts[at].brief, outcome.message.content, writer.model)
            results[at] = draft.model_copy(update={"example_words": example_words(shown[at])})
    return results


def _draft_without_model(plan: Plan, system_prompt: str, loans: Loans) -> Draft:
    turn, rng = plan.turns[0], seeded(plan.id, "loan")
    brief = _brief(plan, loans.lend_openings(rng))
    if turn.action != "answer" and len(turn.wanted) == 1:
        request = loans.lend_request(plan.targets[0], _stated(plan, turn.wanted[0]), rng)
        if request:
            return _draft(plan, system_prompt, brief, request, TEMPLATE_WRITER)
    return _draft(plan, system_prompt, brief, brief, PHRASING_WRITER)


def _goes_to_model(plan: Plan, share: float) -> bool:
    """Evenly spread, so that the share is exact. An aside's label hangs on its wording, which must stay."""
    return plan.turns[0].action != "answer" and int((plan.number + 1) * share) > int(plan.number * share)


def _stated(plan: Plan, call: Call) -> Json:
    unsaid = {*plan.context, plan.turns[0].withheld}
    return {name: value for name, value in call.arguments.items() if name not in unsaid}


def _aside(plan: Plan) -> tuple[str, str]:
    return aside(plan.targets[0], _stated(plan, plan.turns[0].wanted[0]), seeded(plan.id, "aside"))


def _brief(plan: Plan, openings: Sequence[str]) -> str:
    if plan.turns[0].action == "answer":
        return _aside(plan)[0]
    rng = seeded(plan.id, "brief")
    return " ".join(
        user.request(tool, _stated(plan, call), rng, is_sequel=position > 0, openings=openings)
        for position, (tool, call) in enumerate(zip(plan.targets, plan.turns[0].wanted, strict=True))
    )


def _draft(plan: Plan, system_prompt: str, brief: str, request: str, writer: str) -> Draft:
    facts = [f"The current {spell(split_words(name))} is {value}." for name, value in plan.context.items()]
    system = "\n\n".join(filter(None, [system_prompt, " ".join(facts)]))
    messages = [Message(role="system", content=system)] if system else []
    messages += _exchange(plan, request)
    dialogue = Dialogue(
        id=content_id([tool.name for tool in plan.tools], messages),
        split=plan.split,
        tools=plan.tools,
        messages=tuple(messages),
        turns=plan.turns,
        provenance=Provenance(round=plan.round, origin=plan.origin, parent=plan.parent, writer=writer),
    )
    return Draft(dialogue=dialogue, brief=brief, request=request)


def _exchange(plan: Plan, request: str) -> list[Message]:
    rng, assistant = seeded(plan.id, "exchange"), AssistantLines()
    turn, tool = plan.turns[0], plan.targets[0]
    call = turn.wanted[0]
    match turn.action:
        case "call" if tool.risk == "destructive":
            lines = [f"{request} {user.advance_consent(rng)}"]
        case "call":
            lines = [request]
        case "ask":
            assert turn.withheld
            [missing] = details(tool, {turn.withheld: call.arguments[turn.withheld]}, rng)
            lines = [request, assistant.question(tool, turn.withheld, rng), user.supply(missing, rng)]
        case "confirm":
            lines = [request, assistant.confirmation(tool, call, rng), user.consent(rng)]
        case "refuse":
            lines = [request, assistant.refusal(tool, rng)]
        case "answer":
            lines = [request, _aside(plan)[1]]
    messages = [
        Message(role="assistant" if at % 2 else "user", content=line) for at, line in enumerate(lines)
    ]
    closing = [Message(role="assistant", calls=turn.wanted)] if plan.turns[-1].action == "call" else []
    return [*messages, *closing]
