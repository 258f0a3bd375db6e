"""Need first, after FinToolSyn and LoopTool: planner, user, assistant and tools each play a role."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from retrieval.search.hybrid import ToolSearch
from retrieval.search.index import ToolIndex
from reward.features.context import Context
from reward.features.linear_scorer import reply_features
from reward.features.table import FEATURES
from reward.grading.checks import fits_schemas
from reward.grading.consent.decision import consent_to
from reward.grading.consent.outcomes import weakest
from reward.grading.policy import UNCLEAR_CONSENT
from reward.grading.prose import reply_type, speech_acts
from reward.judging.votes import replies_agree
from synth.drafts import Draft, Utterance, dialogue_id
from synth.execution.executor import WORLD, Executor, PendingCall
from synth.execution.real import RealResult
from synth.phrasing.context import on_screen, system_message
from synth.phrasing.details import details
from synth.phrasing.goals import plain_goal
from synth.prompts import assistant_background, few_shot_prompt
from synth.seeds.actions import infer_turn
from synth.task import Task
from synth.verification.checks import assistant_phrases
from synth.world.state import State
from synth.world.world import World
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seed_from, seeded
from toolchat.models.chat import ModelSettings, Request, RequestFailure, whole_reply
from toolchat.models.client import complete_all
from toolchat.records import Call, Dialogue, Message, Provenance, Reject, Tool
from toolchat.schemas import leaves
from toolchat.text.words import join_and

MAX_ASSISTANT_TURNS = 5
RELEVANT_SCORE = 0.6
"""If the best tool scores this much, a reply with no call may well be a missed call, and is no label."""

_DOUBTS = {
    *("already_done", "duplicate_call", "copied_example", "placeholder", "other_choice"),
    *("invented_number", "invented_date", "invented_option", "unnamed_choice", "unasked_flag"),
}


class _Role(NamedTuple):
    instructions: str
    examples: Sequence[tuple[str, str]]


_PLANNER = _Role(
    "You invent a need that a person has. Answer in one sentence, with its specific names, numbers or dates.",
    (
        (
            "Person: a gardener. Situation: a deadline is near. The app can: order seeds.",
            "They need 12 packets of tomato seeds sent to Leeds.",
        ),
        (
            "Person: a student. Situation: plans have changed. The app can: renew a loan. "
            "They have at hand: loan ID LN-5521.",
            "They need to extend loan LN-5521 by 2 more weeks.",
        ),
    ),
)
_USER = _Role(
    "You reword a note about a person's need as the request that they type to an assistant. Never answer it.",
    (
        (
            "Reword as their request: They need 12 packets of tomato seeds sent to Leeds.",
            "Can you send 12 packets of tomato seeds to Leeds?",
        ),
        (
            "Reword as their request: They need to extend loan LN-5521, because their exam has moved.",
            "My exam has moved, so please extend loan LN-5521.",
        ),
        (
            "Reword as their request: They need to see which telescopes are free on 4 May.",
            "Show me which telescopes are free on 4 May.",
        ),
    ),
)
_USER_REPLYING = _Role(
    "You have asked an assistant for something. Answer its question briefly, making up what you must.",
    (("You asked: Order seeds. It replied: How many packets?", "12, please."),),
)
_EXAMPLE_WORDS = ("5521", "packets", "tomato", "telescopes")


@dataclass
class _Play:
    plan: Task
    state: State
    system_prompt: str
    messages: list[Message]
    need: str = ""
    tools: dict[str, Tool] = field(default_factory=dict)
    best_score: float = 0
    sources: set[str] = field(default_factory=set)
    is_over: bool = False
    reject: Reject | None = None

    def fail(self, reason: str, detail: str) -> None:
        self.is_over, self.reject = True, Reject(id=self.plan.id, reason=reason, detail=detail[:300])


@dataclass
class Forward:
    """The writer is planner and user, and the teacher is the assistant, whose replies become the labels."""

    writer: ModelSettings
    teacher: ModelSettings
    index: ToolIndex
    tools_per_turn: int
    world: World

    @cached_property
    def _search(self) -> ToolSearch:
        return ToolSearch(self.index)

    def write(
        self, plans: Sequence[Task], system_prompt: str, executor: Executor, cache: Path | None
    ) -> list[Draft | Reject]:
        plays = []
        for plan in plans:
            system = Message(role="system", content=system_message(system_prompt, plan.today, plan.context))
            plays.append(_Play(plan, self.world.start(plan.today, plan.state), system_prompt, [system]))
        for play, need in self._improvise(plays, _PLANNER, [_situation(plan) for plan in plans], cache):
            play.need = need
        notes = [f"Reword as their request: {play.need}" for play in _going(plays)]
        self._hear_user(_going(plays), _USER, notes, cache)
        for play in _going(plays):  # Verification would drop these too, but only once the teacher is paid.
            if slips := assistant_phrases(play.messages[1].content):
                play.fail("failed_user_voice", f"the request speaks as the assistant: {next(iter(slips))}")
        for _ in range(MAX_ASSISTANT_TURNS):
            self._hear_assistant(_going(plays), cache)
            self._run_calls([play for play in _going(plays) if play.messages[-1].calls], executor)
            asked = [play for play in _going(plays) if play.messages[-1].role == "assistant"]
            questions = [
                f"You asked: {play.messages[1].content} It replied: {play.messages[-1].content}"
                for play in asked
            ]
            self._hear_user(asked, _USER_REPLYING, questions, cache)
        for play in _going(plays):
            play.fail("never_finished", f"the assistant had not answered after {MAX_ASSISTANT_TURNS} turns")
        return [play.reject or self._draft(play) for play in plays]

    def _improvise(
        self, plays: Sequence[_Play], role: _Role, cues: Sequence[str], cache: Path | None
    ) -> list[tuple[_Play, str]]:
        requests = [
            Request(
                messages=few_shot_prompt(
                    cue, assistant_background(play.system_prompt) + role.instructions, role.examples
                ),
                seed=seed_from(play.plan.id, cue),
            )
            for play, cue in zip(plays, cues, strict=True)
        ]
        lines = []
        for play, outcome in zip(plays, complete_all(self.writer, requests, cache), strict=True):
            if isinstance(outcome, RequestFailure):
                play.fail("writer_failed", outcome.reason)
            elif outcome.cut_off or not outcome.message.content:
                play.fail("cut_off", outcome.message.content or "the writer said nothing")
            else:
                lines.append((play, outcome.message.content))
        return lines

    def _hear_user(
        self, plays: Sequence[_Play], role: _Role, cues: Sequence[str], cache: Path | None
    ) -> None:
        """Tools are retrieved again for whatever the user has said so far."""
        lines = self._improvise(plays, role, cues, cache)
        for play, line in lines:
            play.messages.append(Message(role="user", content=line))
        said = [" ".join(each.content for each in play.messages if each.role == "user") for play, _ in lines]
        for (play, _), hits in zip(lines, self._search.search_many(said, self.tools_per_turn), strict=True):
            play.tools |= {hit.tool.name: self.world.with_rules(hit.tool) for hit in hits}
            play.best_score = max(play.best_score, *(hit.score for hit in hits), 0)

    def _hear_assistant(self, plays: Sequence[_Play], cache: Path | None) -> None:
        """Nothing fixes the label here, so two samples must agree on it. A greedy teacher is asked once."""
        requests = [
            Request(
                messages=tuple(play.messages),
                tools=tuple(each.as_offered() for each in play.tools.values()),
                seed=sample if self.teacher.temperature else 0,
            )
            for play in plays
            for sample in range(2)
        ]
        outcomes = complete_all(self.teacher, requests, cache)
        for play, *samples in zip(plays, outcomes[::2], outcomes[1::2], strict=True):
            first, second = map(whole_reply, samples)
            context = Context(list(play.tools.values()), play.messages)
            if not (first and second):
                reasons = (each.reason for each in samples if isinstance(each, RequestFailure))
                play.fail("teacher_failed", next(reasons, "a reply was cut off"))
            elif not fits_schemas(first, context.tools):
                play.fail("bad_call", f"in reply to: {play.messages[1].content}")
            elif reply_type(first) != reply_type(second) or not replies_agree(context, first, second):
                play.fail("samples_disagree", f"in reply to: {play.messages[1].content}")
            elif doubt := _doubt(context, first):
                play.fail("doubtful_call", doubt)
            else:
                play.messages.append(first)
                play.is_over = reply_type(first) != "calls" and (
                    reply_type(first) != "asks" or play.messages[-2].role == "tool"
                )

    def _run_calls(self, plays: Sequence[_Play], executor: Executor) -> None:
        for play in plays:
            *prompt, reply = play.messages
            guarded = (call for call in reply.calls if play.tools[call.name].needs_consent)
            consent = weakest(consent_to(call, list(play.tools.values()), prompt) for call in guarded)
            if not consent.is_given:
                reason = "unconfirmed_call" if consent.status == "absent" else UNCLEAR_CONSENT
                play.fail(reason, f"{consent.reason}, in reply to: {play.messages[1].content}")
        calls = [
            (play, at, call) for play in _going(plays) for at, call in enumerate(play.messages[-1].calls)
        ]
        results = executor.run([self._pending(play, call) for play, _, call in calls])
        for (play, at, call), result in zip(calls, results, strict=True):
            if result.source != WORLD and not result.has_failed:
                self.world.assume(play.state, call, result.value)
            play.messages.append(Message(role="tool", content=as_text(result.value), answers=at))
            play.sources.add(result.source)

    def _pending(self, play: _Play, call: Call) -> PendingCall:
        result = self.world.call(play.state, call) if self.world.models(call.name) else None
        if result and result.broken:
            play.fail("failed_policy", f"{call.name} breaks the rule {result.broken.name}")
        return PendingCall(
            play.tools[call.name], call, result and RealResult(result.value, WORLD), dialogue=play.plan.id
        )

    def _draft(self, play: _Play) -> Draft | Reject:
        plan, messages = play.plan, play.messages
        if not play.sources and play.best_score >= RELEVANT_SCORE:
            return Reject(id=plan.id, reason="likely_missed_call", detail=messages[1].content)
        risks = {play.tools[call.name].risk for message in messages for call in message.calls}
        if risks <= {"read"} and speech_acts(messages[-1].content).claims_success:
            return Reject(id=plan.id, reason="empty_claim", detail=messages[-1].content)
        turns = [
            infer_turn(messages, at, play.tools) for at, message in enumerate(messages) if message.is_target
        ]
        if not all(turns):
            return Reject(id=plan.id, reason="unclear_action", detail=messages[1].content)
        provenance = Provenance(
            round=plan.round,
            origin=plan.origin,
            writer=self.writer.model,
            label_source="teacher",
            teacher=self.teacher.model,
            plan=plan.id,
            results=tuple(sorted(play.sources)),
        )
        tools = tuple(tool.as_offered() for tool in play.tools.values())
        dialogue = Dialogue(
            id=dialogue_id(tools, messages),
            split=plan.split,
            tools=tools,
            messages=tuple(messages),
            turns=tuple(filter(None, turns)),
            provenance=provenance,
        )
        return Draft(
            dialogue=dialogue,
            lines=(Utterance(position=1, kind="request", template_text=play.need),),
            internal_ids=tuple(str(value) for _, value in leaves(plan.context)),
            example_words=_EXAMPLE_WORDS,
        )


def _situation(plan: Task) -> str:
    """The planner learns what field the app is in and which records exist, but sees no name or schema."""
    assert plan.situation
    step = plan.needs[0].goals[0]
    persona, event, tool = plan.situation.persona, plan.situation.event, plan.target(step)
    cue = f"Person: {persona}. Situation: {event}. The app can: {plain_goal(tool)}."
    ids = {name: value for name, value in step.stated.items() if name in step.nouns}
    known = details(tool, ids, seeded(plan.id, "records"), on_screen(step))
    records = [each.text if each.noun else f"{each.label} {each.text}" for each in known]
    return f"{cue} They have at hand: {join_and(records)}." if records else cue


def _doubt(context: Context, reply: Message) -> str | None:
    """A call that repeats one, or holds what nobody asked for, is no label, and not worth another turn."""
    doubts = (
        f"{feature.argument or 'a call'}: {FEATURES[feature.kind].meaning}"
        for feature in reply_features(context, reply)
        if feature.kind in _DOUBTS
    )
    return next(doubts, None)


def _going(plays: Sequence[_Play]) -> list[_Play]:
    return [play for play in plays if not play.is_over]
