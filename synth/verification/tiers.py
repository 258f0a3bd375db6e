"""Each tier sees only what the cheaper ones passed, and only what is not certain by construction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from scipy.special import expit

from reward.faults.table import FAULTS, Fault, inject_faults
from reward.features.context import Context
from reward.grading import rules
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging import judge as judging
from synth.drafts import PHRASING_WRITER, TEMPLATE_WRITER, Draft, with_provenance
from synth.phrasing.assistant import AssistantLines
from synth.seeds.adoption import IMPORTED
from synth.settings import VerifySettings
from synth.verification.checks import FORWARD_CHECKS, PLAN_CHECKS, SEED_CHECKS, WORDING_CHECKS
from synth.verification.overlap import EvaluationSets, Wordings, wording_key
from toolchat.formats.openai import dialogue_row
from toolchat.formats.replies import render_reply
from toolchat.models.chat import ModelSettings, Request, RequestFailure, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Case, Dialogue, Grade, Message, Reject, Verdict

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

REWARD_CHECK, SOLVER_CHECK, JUDGE_CHECK = "reward_model", "solver", "judge"
TIERS = ("rules", REWARD_CHECK, SOLVER_CHECK, JUDGE_CHECK)
_CHECKS_BY_WRITER = {
    **dict.fromkeys(IMPORTED, SEED_CHECKS),
    **dict.fromkeys((PHRASING_WRITER, TEMPLATE_WRITER), PLAN_CHECKS),
}
_DRAWS = 8
_OTHER_READINGS = [
    fault for fault in FAULTS if fault.name in ("wrong_tool", "needless_call", "needless_refusal")
]
"""Replies that would be right if the writer had drifted into asking for something else."""


@dataclass(frozen=True)
class Verifier:
    settings: VerifySettings = field(default_factory=VerifySettings)
    reward_model: "RewardModel | None" = None
    solver: ModelSettings | None = None
    judge: JudgeSettings | None = None
    grading: GradingSettings = rules.DEFAULTS
    journal: Path | None = None

    def verify(self, drafts: Sequence[Draft], seen: Wordings | None = None) -> list[Dialogue | Reject]:
        """One result for each draft, in order. `seen` holds earlier dialogues' wordings, and gains these."""
        seen = seen or Wordings(self.settings.near_duplicate)
        results = [apply_rules(draft) for draft in drafts]
        results = [
            self._check_overlap(each, seen) if isinstance(each, Dialogue) else each for each in results
        ]
        # The phrasing writer's labels are certain, and a seed's are the user's. No model overrules either.
        unsettled = {
            at: result
            for at, result in enumerate(results)
            if isinstance(result, Dialogue) and result.provenance.writer not in (PHRASING_WRITER, *IMPORTED)
        }
        for at, result in zip(unsettled, self.ask_models(list(unsettled.values())), strict=True):
            results[at] = result
        return results

    def ask_models(self, dialogues: Sequence[Dialogue]) -> list[Dialogue | Reject]:
        results: list[Dialogue | Reject] = list(dialogues)
        if self.reward_model:
            for at, confidence in enumerate(label_confidences(self.reward_model, dialogues)):
                if confidence is not None and confidence < self.settings.min_confidence:
                    results[at] = _reject(
                        dialogues[at], REWARD_CHECK, f"the label has a confidence of {confidence:.2f}"
                    )
                elif confidence is not None:
                    results[at] = _having_passed(dialogues[at], REWARD_CHECK)
        # A teacher cannot check the labels that it made itself.
        left = {
            at: each
            for at, each in enumerate(results)
            if isinstance(each, Dialogue) and not each.provenance.teacher
        }
        for at, result in zip(left, self._solve(list(left.values())), strict=True):
            results[at] = result
        return results

    @cached_property
    def _evaluation_sets(self) -> EvaluationSets:
        return EvaluationSets(self.settings.decontaminate)

    def _check_overlap(self, dialogue: Dialogue, seen: Wordings) -> Dialogue | Reject:
        checks = ["unique"]
        if self.settings.decontaminate and dialogue.split == "train":
            if place := self._evaluation_sets.place_of(dialogue):
                return _reject(dialogue, "uncontaminated", f"it overlaps {place}")
            checks.append("uncontaminated")
        if (key := wording_key(dialogue)) in seen:
            return _reject(dialogue, "unique", "an earlier dialogue says the same")
        seen.add(key)
        return _having_passed(dialogue, *checks)

    def _solve(self, dialogues: Sequence[Dialogue]) -> list[Dialogue | Reject]:
        """A solver that cannot see the plan must get back to it from each request. A judge hears appeals."""
        results: list[Dialogue | Reject] = list(dialogues)
        if not self.solver:
            return results
        cases = [
            (at, case) for at, each in enumerate(dialogues) for case in each.cases() if _opens_a_need(case)
        ]
        outcomes = complete_all(
            self.solver, [Request(messages=case.prompt, tools=case.tools) for _, case in cases], self.journal
        )
        answered = {at for (at, _), outcome in zip(cases, outcomes, strict=True) if whole_reply(outcome)}
        disputes: list[tuple[int, Case, Message]] = []
        for (at, case), outcome in zip(cases, outcomes, strict=True):
            reply, dialogue = whole_reply(outcome), results[at]
            if at not in answered:
                why = outcome.reason if isinstance(outcome, RequestFailure) else "max_tokens cut it off"
                results[at] = _reject(dialogues[at], SOLVER_CHECK, f"the solver gave no whole reply: {why}")
            if not reply or not isinstance(dialogue, Dialogue):
                continue
            grade = rules.grade(case, reply, self.grading)
            if isinstance(grade, Grade) and grade.correct:
                results[at] = _having_passed(_with_reasoning(dialogue, case, reply.reasoning), SOLVER_CHECK)
            elif isinstance(grade, Grade):
                disputes.append((at, case, reply))
        contests = [(case, case.reference, reply) for _, case, reply in disputes]
        verdicts = (
            judging.compare(contests, self.judge, self.journal) if self.judge else [None] * len(contests)
        )
        for (at, _, reply), verdict in zip(disputes, verdicts, strict=True):
            if isinstance(dialogue := results[at], Dialogue):
                is_upheld = isinstance(verdict, Verdict) and verdict.right in ("first", "both")
                check = JUDGE_CHECK if isinstance(verdict, Verdict) else SOLVER_CHECK
                results[at] = (
                    _having_passed(dialogue, check)
                    if is_upheld
                    else _reject(dialogue, check, f"the solver replied: {render_reply(reply):.300}")
                )
        return results


def apply_rules(draft: Draft) -> Dialogue | Reject:
    provenance = draft.dialogue.provenance
    checks = (
        FORWARD_CHECKS
        if provenance.teacher
        else _CHECKS_BY_WRITER.get(provenance.writer, PLAN_CHECKS | WORDING_CHECKS)
    )
    for name, check in checks.items():
        if problem := check(draft):
            return _reject(draft.dialogue, name, problem)
    return _having_passed(draft.dialogue, *checks)


def deciding_tier(result: Dialogue | Reject) -> str:
    """The last that had a say."""
    checks = (
        result.provenance.checks if isinstance(result, Dialogue) else [result.reason.removeprefix("failed_")]
    )
    return next((tier for tier in reversed(TIERS) if tier in checks), "rules")


def label_confidences(model: "RewardModel", dialogues: Sequence[Dialogue]) -> list[float | None]:
    """For each dialogue, the chance that its first reply beats the best other reading of the request."""
    slates = [
        (Context(case.tools, case.prompt), (case.reference, *(reply for _, reply in other_readings(case))))
        for case in (dialogue.cases()[0] for dialogue in dialogues)
    ]
    return [
        float(expit(label.score - max(each.score for each in others))) if others else None
        for label, *others in model.score(slates)
    ]


def other_readings(case: Case) -> list[tuple[Fault, Message]]:
    """Each draw picks one look-alike, so several are needed to hear from most of those on offer."""
    draws = (inject_faults(case, AssistantLines(), seed, _OTHER_READINGS) for seed in range(_DRAWS))
    by_tools = {
        tuple(call.name for call in reply.calls): (fault, reply) for draw in draws for fault, reply in draw
    }
    return list(by_tools.values())


def _opens_a_need(case: Case) -> bool:
    return case.prompt[-1].role == "user" and case.action != "answer"


def _with_reasoning(dialogue: Dialogue, case: Case, reasoning: str) -> Dialogue:
    """Reasoning is kept only here, where it led to the right reply."""
    messages = list(dialogue.messages)
    messages[len(case.prompt)] = messages[len(case.prompt)].model_copy(update={"reasoning": reasoning})
    return dialogue.model_copy(update={"messages": tuple(messages)})


def _having_passed(dialogue: Dialogue, *checks: str) -> Dialogue:
    return with_provenance(dialogue, checks=tuple(dict.fromkeys([*dialogue.provenance.checks, *checks])))


def _reject(dialogue: Dialogue, check: str, detail: str) -> Reject:
    return Reject(id=dialogue.id, reason=f"failed_{check}", detail=detail, row=dialogue_row(dialogue))
