"""How often verification accepts a dialogue whose label has been made wrong on purpose."""

from collections import Counter
from collections.abc import Sequence
from itertools import compress, cycle

from reward.faults.table import FAULT_NAMED, inject_faults
from synth.drafts import Draft, with_messages, with_provenance
from synth.lines import Line, Lines, Slot
from synth.verification.tiers import Verifier, apply_rules
from synth.wording.negatives import Negatives
from synth.wording.slots import argument_slot, purpose_of
from synth.wording.spoken import Speech
from toolchat.identity import seeded
from toolchat.records import Call, Case, Dialogue, Json, Message

FAULTS = (
    "wrong_value",
    "wrong_tool",
    "missing_argument",
    "unrequested_argument",
    "dropped_argument",
    "swapped_values",
)


def is_auditable(dialogue: Dialogue) -> bool:
    """Whether it is synthetic and has a call, so that a fault can be injected into its label."""
    provenance = dialogue.provenance
    is_disguised = any(tool.disguises for tool in dialogue.tools)
    return (
        any(turn.action == "call" for turn in dialogue.turns)
        and provenance.origin != "seeds"
        and not is_disguised
    )


def false_accepts(drafts: Sequence[Draft], verifier: Verifier, faults: Sequence[str] = FAULTS) -> Json:
    """Inject a fault into some labels, and return for each fault how many were `tried` and `accepted`."""
    spoiled: list[tuple[str, Draft]] = []
    starts = cycle(range(len(faults)))
    for draft in (draft for draft in drafts if is_auditable(draft.dialogue)):
        if len(spoiled) >= verifier.settings.audit:
            break
        start, case = next(starts), next(case for case in draft.dialogue.cases() if case.action == "call")
        in_turn = [FAULT_NAMED[name] for name in (*faults[start:], *faults[:start])]
        for fault, reply in inject_faults(case, Negatives(), 0, in_turn):
            spoiled.append((fault.name, _with_label(draft, case, reply)))
            break
    passed = [(fault, wrong) for fault, wrong in spoiled if isinstance(apply_rules(wrong), Dialogue)]
    are_kept = verifier.pass_model_tiers([wrong for _, wrong in passed])
    accepted = Counter(fault for fault, _ in compress(passed, are_kept))
    return {
        fault: {"tried": tried, "accepted": accepted[fault]}
        for fault, tried in Counter(fault for fault, _ in spoiled).items()
    }


def _with_label(draft: Draft, case: Case, reply: Message) -> Draft:
    """Return a draft up to a case, as if its task had wanted this reply, and the writer had said the old one.

    The user's lines change with the label, so only reading their words can tell."""
    turns = (
        *draft.dialogue.turns[: sum(message.is_target for message in case.prompt)],
        case.turn.model_copy(update={"wanted": reply.calls}),
    )
    dialogue = with_messages(draft.dialogue, [*case.prompt, reply], turns=turns)
    changed = [(old, new) for old, new in zip(case.turn.wanted, reply.calls, strict=False) if old != new]
    meant: dict[int, Lines] = {}
    for at in (at for at in draft.meant if at < len(case.prompt) and case.prompt[at].role == "user"):
        meant[at] = tuple(
            _as_if_for(line, *changed[0], case) if changed else line for line in draft.meant[at]
        )
    is_models = draft.dialogue.provenance.label_source in ("model_worded_plan", "teacher")
    # With this source, every tier is asked.
    wrong = with_provenance(dialogue, checks=(), label_source="model_worded_plan")
    return Draft(dialogue=wrong, meant=meant if is_models else {}, worked_out=draft.worked_out)


def _as_if_for(line: Line, old: Call, new: Call, case: Case) -> Line:
    """Return a line as it would be, had its request been for the new call."""
    tool, slots = case.tool(new.name), line.slots
    if not tool or (
        old.name != line.tool and not any(slot.name.startswith(f"{old.name}.") for slot in slots)
    ):
        return line
    if new.name != old.name:
        rivals = {name: purpose for name, purpose in line.rivals.items() if name != new.name}
        changes = {
            "tool": new.name,
            "purpose": purpose_of(tool),
            "rivals": {line.tool: line.purpose} | rivals,
        }
        return line.model_copy(update=changes) if old.name == line.tool else line

    def as_spoiled(slot: Slot) -> Slot:
        name = slot.name.removeprefix(f"{old.name}.")
        if name not in new.arguments or new.arguments[name] == old.arguments.get(name):
            return slot
        spoken = next((other for other in slots if other.value == new.arguments[name]), None)
        spoken = spoken or argument_slot(tool, name, new.arguments[name], Speech(seeded(name)))
        return slot.model_copy(
            update={key: getattr(spoken, key) for key in ("value", "text", "meaning", "spellings")}
            | ({"rivals": spoken.rivals} if spoken.meaning else {})
        )

    return line.with_slots(*map(as_spoiled, slots))
