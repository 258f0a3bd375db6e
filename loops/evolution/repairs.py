"""A dialogue with one label replaced, and a record of that."""

from reward.grading.actions import turn_for_reference
from reward.pairs.candidates import strip_metadata
from synth.drafts import with_messages, with_provenance
from toolchat.formats.replies import render_reply
from toolchat.records import Case, Dialogue, Message, Repair


def replace_label(
    dialogue: Dialogue, case: Case, label: Message, round: int, author: str, decided_by: str, explanation: str
) -> Dialogue:
    """Return the dialogue up to a case, ending in its new label. All that followed answered the old one."""
    number = sum(message.is_target for message in case.prompt)
    turn = turn_for_reference(label, case.prompt, case.tools, None).model_copy(
        update={"offered": case.turn.offered}
    )
    repair = Repair(
        round=round,
        dialogue_id=dialogue.id,
        turn=number,
        old_label=render_reply(case.reference),
        author=author,
        decided_by=decided_by,
        explanation=explanation,
    )
    repaired = with_messages(
        dialogue, [*case.prompt, strip_metadata(label)], turns=(*dialogue.turns[:number], turn)
    )
    return with_provenance(repaired, repairs=(*dialogue.provenance.repairs, repair))
