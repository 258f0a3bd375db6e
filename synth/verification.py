"""Drafts into dialogues: rules first, then the last reward model on what rules cannot settle."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from scipy.special import expit

from reward.grading.faults.table import FAULTS, inject_faults
from reward.model.view import Candidate
from synth.checks import PLAN_CHECKS, SEED_CHECKS, WORDING_CHECKS
from synth.phrasing.assistant import AssistantLines
from synth.seeds.adoption import SEED_WRITER
from synth.settings import VerifySettings
from synth.writing import PHRASING_WRITER, TEMPLATE_WRITER, Draft
from toolchat.formats.openai import dialogue_row
from toolchat.identity import content_id
from toolchat.records import Dialogue, Reject
from toolchat.words import split_words

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

REWARD_CHECK = "reward_model"
_CHECKS_BY_WRITER = {SEED_WRITER: SEED_CHECKS, PHRASING_WRITER: PLAN_CHECKS, TEMPLATE_WRITER: PLAN_CHECKS}
_DRAWS = 8
_OTHER_READINGS = [
    fault for fault in FAULTS if fault.name in ("wrong_tool", "needless_call", "needless_refusal")
]
"""Replies that would be right if the writer had drifted into asking for something else."""


def wording_key(dialogue: Dialogue) -> str:
    """Equal for dialogues that say the same. A twin, where another action is right, is not a duplicate."""
    said = [split_words(message.content) for message in dialogue.messages if message.role == "user"]
    return content_id(said, dialogue.turns[0].action)


def verify_drafts(
    drafts: Sequence[Draft], known: Iterable[str], model: "RewardModel | None", settings: VerifySettings
) -> list[Dialogue | Reject]:
    """One result for each draft, in order. `known` holds the wording keys of earlier dialogues."""
    seen = set(known)
    results = [_apply_rules(draft, seen) for draft in drafts]
    if model is None:
        return results
    # The phrasing writer's labels are certain, and a seed's are the user's. The model overrules neither.
    unsettled = {
        at: result
        for at, result in enumerate(results)
        if isinstance(result, Dialogue) and result.provenance.writer not in (PHRASING_WRITER, SEED_WRITER)
    }
    confidences = label_confidences(model, list(unsettled.values()))
    for (at, dialogue), confidence in zip(unsettled.items(), confidences, strict=True):
        if confidence is None:
            continue
        if confidence < settings.min_confidence:
            results[at] = _reject(dialogue, REWARD_CHECK, f"the label has a confidence of {confidence:.2f}")
        else:
            results[at] = _having_passed(dialogue, [REWARD_CHECK])
    return results


def label_confidences(model: "RewardModel", dialogues: Sequence[Dialogue]) -> list[float | None]:
    """For each dialogue, the chance that its first reply beats the best other reading of the request."""
    groups = []
    for case in (dialogue.cases()[0] for dialogue in dialogues):
        # Each draw picks one look-alike, so several are needed to hear from most of those on offer.
        draws = (inject_faults(case, AssistantLines(), seed, _OTHER_READINGS) for seed in range(_DRAWS))
        rivals = {
            tuple(call.name for call in reply.calls): reply for draw in draws for _, reply in draw
        }.values()
        groups.append([Candidate(case.tools, case.prompt, reply) for reply in (case.reference, *rivals)])
    confidences: list[float | None] = []
    for label, *others in model.score_groups(groups):
        best_other = max((score for score in others if score is not None), default=None)
        confidences.append(None if label is None or best_other is None else float(expit(label - best_other)))
    return confidences


def _apply_rules(draft: Draft, seen: set[str]) -> Dialogue | Reject:
    dialogue = draft.dialogue
    checks = _CHECKS_BY_WRITER.get(dialogue.provenance.writer, PLAN_CHECKS | WORDING_CHECKS)
    for name, check in checks.items():
        if problem := check(draft):
            return _reject(dialogue, name, problem)
    key = wording_key(dialogue)
    if key in seen:
        return _reject(dialogue, "unique", "an earlier dialogue says the same")
    seen.add(key)
    return _having_passed(dialogue, [*checks, "unique"])


def _having_passed(dialogue: Dialogue, checks: list[str]) -> Dialogue:
    provenance = dialogue.provenance.model_copy(update={"checks": (*dialogue.provenance.checks, *checks)})
    return dialogue.model_copy(update={"provenance": provenance})


def _reject(dialogue: Dialogue, check: str, detail: str) -> Reject:
    return Reject(id=dialogue.id, reason=f"failed_{check}", detail=detail, row=dialogue_row(dialogue))
