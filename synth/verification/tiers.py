"""Verification's tiers: rules, a reader, the reward model, a solver, and a judge where that disagrees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from scipy.special import expit

from reward.faults.table import FAULTS, Fault, inject_faults
from reward.features.context import Context
from reward.grading import rules
from reward.grading.settings import GradingSettings, JudgeSettings
from reward.judging.cascade import Decided, PassedOn, Tier, TierCosts, run_cascade
from reward.judging.judge import compare
from synth.drafts import Draft, with_provenance
from synth.settings import VerifySettings
from synth.verification.checks import CHECKS_BY_SOURCE
from synth.verification.meaning import MEANING_CHECK, problems_in
from synth.verification.overlap import EvaluationSets, NearDuplicateSet, wording_key
from synth.verification.prose import ProsePolicy
from synth.wording.negatives import Negatives
from toolchat.formats.openai import dialogue_row
from toolchat.formats.replies import render_reply
from toolchat.models.chat import ChatResult, ModelSettings, Request, RequestFailure, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Case, Dialogue, Grade, LabelSource, Message, Reject, Ungraded

if TYPE_CHECKING:
    from reward.model.scorer import RewardModel

REWARD_CHECK, SOLVER_CHECK, JUDGE_CHECK = "reward_model", "solver", "judge"
POLICY_CHECK = "policy"
"""The whole of it, with its prose. `policy_rules` is its rules alone."""
_FINAL_SOURCES: tuple[LabelSource, ...] = ("plan", "seed", "log")
"""These labels are certain, or are the user's own. No model overrules them."""
_DRAWS = 8
_OTHER_READINGS = [
    fault for fault in FAULTS if fault.name in ("wrong_tool", "needless_call", "needless_refusal")
]
"""Replies that would be right if the writer had drifted into asking for something else."""

_Verification = Decided[Dialogue | Reject] | PassedOn


@dataclass
class _PendingDraft:
    """A draft on its way through the tiers."""

    draft: Draft
    dialogue: Dialogue
    """With the checks that it has passed so far."""
    disagreement: tuple[Case, Message] | None = None
    """The solver's reply, if it differs from its label."""

    def accept(self, *checks: str, is_final: bool = False) -> _Verification:
        self.dialogue = _with_checks(self.dialogue, *checks)
        return Decided(self.dialogue, is_final)

    def reject(self, check: str, detail: str, *, is_final: bool = True) -> _Verification:
        return Decided(_make_reject(self.dialogue, check, detail), is_final)


@dataclass(frozen=True)
class Verifier:
    settings: VerifySettings = field(default_factory=VerifySettings)
    reward_model: "RewardModel | None" = None
    solver: ModelSettings | None = None
    judge: JudgeSettings | None = None
    grading: GradingSettings = rules.DEFAULTS
    cache: Path | None = None
    costs: TierCosts = field(default_factory=TierCosts)
    """Each tier's share and cost, over all calls of `verify`."""
    prose: ProsePolicy | None = None
    """With none, no dialogue is said to keep the system prompt's sentences."""

    def verify(
        self, drafts: Sequence[Draft], seen: NearDuplicateSet | None = None
    ) -> list[Dialogue | Reject]:
        """Return a dialogue or a reject for each draft. `seen` holds earlier wordings, and gains these."""
        seen = seen or NearDuplicateSet(self.settings.near_duplicate)
        prose = self.prose
        policy = (
            prose
            and prose.reader
            and Tier(
                POLICY_CHECK,
                partial(self._check_by_prose, prose),
                lambda pending: bool(prose.to_read(pending.dialogue)),
            )
        )
        tiers = [policy or None, Tier("rules", partial(self._check_by_rules, seen)), *self._model_tiers]
        pending = [_PendingDraft(draft, draft.dialogue) for draft in drafts]
        return [history.result for history in run_cascade(pending, tiers, self.costs)]

    def pass_model_tiers(self, drafts: Sequence[Draft]) -> list[bool]:
        """Return whether the model tiers alone would keep each draft, whatever its label source."""
        pending = [_PendingDraft(draft, draft.dialogue) for draft in drafts]
        histories = run_cascade(pending, self._model_tiers)
        return [not (history.tier and isinstance(history.result, Reject)) for history in histories]

    @property
    def _model_tiers(self) -> list[Tier[_PendingDraft, Dialogue | Reject] | None]:
        model, solver, judge = self.reward_model, self.solver, self.judge

        def is_solvable(pending: _PendingDraft) -> bool:
            """Whether its labels are not the teacher's own, since the teacher is the solver."""
            return pending.dialogue.provenance.label_source != "teacher"

        def is_unread(pending: _PendingDraft) -> bool:
            provenance = pending.dialogue.provenance
            is_models = provenance.label_source == "model_worded_plan" and bool(pending.draft.meant)
            return is_models and MEANING_CHECK not in provenance.checks

        return [
            Tier(MEANING_CHECK, self._check_meaning, is_unread),
            Tier(REWARD_CHECK, partial(self._check_by_reward_model, model)) if model else None,
            Tier(SOLVER_CHECK, partial(self._check_by_solver, solver), is_solvable) if solver else None,
            Tier(
                JUDGE_CHECK, partial(self._check_by_judge, judge), lambda pending: bool(pending.disagreement)
            )
            if judge
            else None,
        ]

    @cached_property
    def _evaluation_sets(self) -> EvaluationSets:
        return EvaluationSets(self.settings.decontaminate)

    def _check_by_prose(self, prose: ProsePolicy, batch: Sequence[_PendingDraft]) -> Iterator[_Verification]:
        """Reject each dialogue that a model finds to break a sentence of the policy which no rule keeps."""
        broken = prose.first_broken([pending.dialogue for pending in batch], self.cache)
        for pending, sentence in zip(batch, broken, strict=True):
            yield pending.reject(POLICY_CHECK, f"it may break: {sentence}") if sentence else PassedOn()

    def _check_by_rules(
        self, seen: NearDuplicateSet, batch: Sequence[_PendingDraft]
    ) -> Iterator[_Verification]:
        """Reject each draft that breaks a rule, overlaps an evaluation set or repeats an earlier one."""
        for pending in batch:
            result = apply_rules(pending.draft)
            if isinstance(result, Reject):
                yield Decided(result)
                continue
            pending.dialogue, key = result, wording_key(result)
            is_screened = bool(self.settings.decontaminate) and result.split == "train"
            if is_screened and (place := self._evaluation_sets.find_overlap(result)):
                yield pending.reject("uncontaminated", f"it overlaps {place}")
            elif key in seen:
                yield pending.reject("unique", "an earlier dialogue says the same")
            else:
                seen.add(key)
                checks = ["unique", "uncontaminated"] if is_screened else ["unique"]
                checks += [POLICY_CHECK] if self.prose and self.prose.is_checked(result) else []
                yield pending.accept(*checks, is_final=result.provenance.label_source in _FINAL_SOURCES)

    def _check_meaning(self, batch: Sequence[_PendingDraft]) -> Iterator[_Verification]:
        """Reject each dialogue with a message that a model does not read as it was meant."""
        problems = problems_in([pending.draft for pending in batch])
        for pending, problem in zip(batch, problems, strict=True):
            yield pending.reject(MEANING_CHECK, problem) if problem else pending.accept(MEANING_CHECK)

    def _check_by_reward_model(
        self, model: "RewardModel", batch: Sequence[_PendingDraft]
    ) -> Iterator[_Verification]:
        """Reject each dialogue whose first label the reward model has too little confidence in."""
        confidences = label_confidences(model, [pending.dialogue for pending in batch])
        for pending, confidence in zip(batch, confidences, strict=True):
            if confidence is None:
                yield PassedOn()
            elif confidence < self.settings.min_confidence:
                yield pending.reject(REWARD_CHECK, f"the label has a confidence of {confidence:.2f}")
            else:
                yield pending.accept(REWARD_CHECK)

    def _check_by_solver(self, solver: ModelSettings, batch: Sequence[_PendingDraft]) -> list[_Verification]:
        """Have a model that cannot see the task take one turn of each dialogue, and hold it to the label."""
        cases = {at: case for at, pending in enumerate(batch) if (case := _telling_case(pending.dialogue))}
        requests = [Request(messages=case.prompt, tools=case.tools) for case in cases.values()]
        results = dict(zip(cases, complete_all(solver, requests, self.cache), strict=True))
        return [
            self._grade_solver(pending, cases[at], results[at]) if at in cases else PassedOn()
            for at, pending in enumerate(batch)
        ]

    def _grade_solver(self, pending: _PendingDraft, case: Case, result: ChatResult) -> _Verification:
        """Decide on one dialogue from the solver's reply. A judge may overrule a disagreement."""
        if not (reply := whole_reply(result)):
            why = result.reason if isinstance(result, RequestFailure) else "max_tokens cut it off"
            return pending.reject(SOLVER_CHECK, f"the solver gave no whole reply: {why}")
        if not isinstance(grade := rules.grade(case, reply, self.grading), Grade):
            return PassedOn()
        if not grade.correct:
            pending.disagreement = case, reply
            return pending.reject(SOLVER_CHECK, _quote_solver(reply), is_final=False)
        pending.dialogue = _with_reasoning(pending.dialogue, case, reply.reasoning)
        return pending.accept(SOLVER_CHECK)

    def _check_by_judge(
        self, judge: JudgeSettings, batch: Sequence[_PendingDraft]
    ) -> Iterator[_Verification]:
        """Keep a dialogue that the solver disagrees with only if the judge upholds that label."""
        disputes = [pending.disagreement for pending in batch if pending.disagreement]
        verdicts = compare([(case, case.reference, reply) for case, reply in disputes], judge, self.cache)
        for pending, (_, reply), verdict in zip(batch, disputes, verdicts, strict=True):
            if isinstance(verdict, Ungraded):
                yield PassedOn()
            elif verdict.right in ("first", "both"):
                yield pending.accept(JUDGE_CHECK, is_final=True)
            else:
                yield pending.reject(JUDGE_CHECK, _quote_solver(reply))


def apply_rules(draft: Draft) -> Dialogue | Reject:
    """Return a draft's dialogue if it passes the rule checks for its label source, or else a reject."""
    checks = CHECKS_BY_SOURCE[draft.dialogue.provenance.label_source]
    for name, check in checks.items():
        if problem := check(draft):
            return _make_reject(draft.dialogue, name.removesuffix("_rules"), problem)
    return _with_checks(draft.dialogue, *checks)


def label_confidences(model: "RewardModel", dialogues: Sequence[Dialogue]) -> list[float | None]:
    """Return, for each dialogue, the probability that its first label beats the best other reading."""
    groups = [
        (Context(case.tools, case.prompt), (case.reference, *(reply for _, reply in other_readings(case))))
        for case in (dialogue.cases()[0] for dialogue in dialogues)
    ]
    return [
        float(expit(label.score - max(other.score for other in others))) if others else None
        for label, *others in model.score(groups)
    ]


def other_readings(case: Case) -> list[tuple[Fault, Message]]:
    """Return the replies that would be right if the request meant something else, each with its fault.

    One draw picks one look-alike tool, so it takes several to cover most of those on offer.
    """
    draws = (inject_faults(case, Negatives(), seed, _OTHER_READINGS) for seed in range(_DRAWS))
    by_tools = {
        tuple(call.name for call in reply.calls): (fault, reply) for draw in draws for fault, reply in draw
    }
    return list(by_tools.values())


def _telling_case(dialogue: Dialogue) -> Case | None:
    """Return the reply to a user that rests on most of their words: the call with most arguments, if any."""
    cases = [case for case in dialogue.cases() if case.prompt[-1].role == "user" and case.action != "answer"]
    return max(
        cases, key=lambda case: sum(1 + len(call.arguments) for call in case.reference.calls), default=None
    )


def _quote_solver(reply: Message) -> str:
    return f"the solver replied: {render_reply(reply):.300}"


def _with_reasoning(dialogue: Dialogue, case: Case, reasoning: str) -> Dialogue:
    """Return the dialogue with this reasoning on a case's label. Only reasoning that led to it is kept."""
    messages = list(dialogue.messages)
    messages[len(case.prompt)] = messages[len(case.prompt)].model_copy(update={"reasoning": reasoning})
    return dialogue.model_copy(update={"messages": tuple(messages)})


def _with_checks(dialogue: Dialogue, *checks: str) -> Dialogue:
    return with_provenance(dialogue, checks=tuple(dict.fromkeys([*dialogue.provenance.checks, *checks])))


def _make_reject(dialogue: Dialogue, check: str, detail: str) -> Reject:
    return Reject(id=dialogue.id, reason=f"failed_{check}", detail=detail, row=dialogue_row(dialogue))
