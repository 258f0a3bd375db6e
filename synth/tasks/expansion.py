"""Expand failures, after LoopTool: keep what made a request hard, and change its records, words and route."""

from collections.abc import Mapping, Sequence
from random import Random

from retrieval.search.index import ToolIndex
from reward.grading.history import failure_kind
from synth.sampling_weights import Difficulty, Seed
from synth.settings import PlanSettings
from synth.task import Task, UserRequest
from synth.tasks import traits
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Tool

CANDIDATES = 10
"""Each is planned, and the one that comes nearest in difficulty is kept."""
_TRAIT_WEIGHT, _OWN_DRAWS = 12, 4


def seed_from_failure(dialogue: Dialogue, failed: Case) -> Seed:
    """Return a seed that records the tool, action and difficulty of the request that a model failed."""
    requests = _group_by_request(dialogue.cases())
    position = next(at for at, cases in enumerate(requests, 1) if failed.id in {case.id for case in cases})
    cases = requests[position - 1]
    # After a call, only a check before the next one is the request's own. The rest answers the tool.
    action = "confirm" if "confirm" in [case.action for case in cases] else cases[0].action
    # A question, a retry, a correction and a report all want the same tools again.
    wanted = (case.turn.wanted for case in cases if case.turn.wanted)
    levels = {tuple(call.name for call in level): level for level in wanted}
    calls = [call for level in levels.values() for call in level]
    return Seed(
        dialogue_id=dialogue.id,
        tool=catalogue_name(failed, calls[-1].name) if calls else None,
        action=action if position == 1 else "call",  # It is that of a task's first request.
        difficulty=Difficulty(
            position=position,
            calls=len(calls) or 1,
            is_nested=len(levels) > 1,
            arguments=sum(len(call.arguments) for call in calls),
        ),
        perturbations=dialogue.provenance.perturbations,
        rule=failed.turn.rule,
        is_gradual=_is_gradual(dialogue),
    )


def seed_from_episode(
    dialogue_id: str, task: Task, position: int, causes: Sequence[str], *, keeps_tool: bool
) -> Seed:
    """Return a seed for the request at this position, in which a student's episode failed."""
    request, first = task.needs[position], task.needs[0]
    tools = dict.fromkeys(need.goals[0].tool for need in (request, first))
    return Seed(
        dialogue_id=dialogue_id,
        tool=request.goals[0].tool,
        action="call" if task.is_gradual or first.barred_by else first.action,
        difficulty=difficulty_of(task.needs[: position + 1]),
        perturbations=tuple(change for change in task.perturbations if change.site == "intent"),
        rule=request.rule,
        is_gradual=task.is_gradual,
        causes=tuple(cause for cause in causes if keeps_tool or not cause.startswith(("tool:", "rule:"))),
        own_tools=tuple(tools) if keeps_tool else (),
        route=_route_of(task.needs),
    )


def distance_from(seed: Seed, requests: Sequence[UserRequest], tools: Mapping[str, Tool]) -> int:
    """Return how far some requests are from what a seed's expansion should be. At 0, they are just that."""
    own = {name for request in requests for name in traits.traits_of_request(request, tools)}
    lacking = [cause for cause in seed.causes if cause not in own and not traits.is_of_the_setting(cause)]
    is_a_copy = _route_of(requests) == seed.route
    return _TRAIT_WEIGHT * len(lacking) + 2 * difficulty_of(requests).distance(seed.difficulty) + is_a_copy


def catalogue_name(holder: Case | Dialogue, name: str) -> str:
    """Return a tool's name in the catalogue, undoing any renaming by a perturbation."""
    return next((tool.disguises for tool in holder.tools if tool.name == name and tool.disguises), name)


def difficulty_of(requests: Sequence[UserRequest]) -> Difficulty:
    """Return the difficulty of the last of these requests."""
    last = requests[-1]
    steps = last.steps if last.solution else last.goals  # A refusal's look-ups are never made.
    return Difficulty(
        position=len(requests),
        calls=len(steps),
        is_nested=any(step.is_look_up for step in steps),
        arguments=sum(len(step.arguments) for step in steps),
    )


def settings_for(seed: Seed, settings: PlanSettings) -> PlanSettings:
    """Return settings under which a seed's difficulty and traits are likely."""
    difficulty, causes = seed.difficulty, set(seed.causes)
    shape = {
        "parallel": float(difficulty.calls > 1 and not difficulty.is_nested),
        "nested": float(difficulty.is_nested),
        "follow_ups": 1.0,
        "no_matches": float(not causes.isdisjoint((traits.FINDS_NOTHING, traits.trait("kind", "no match")))),
        "errors": float(not causes.isdisjoint((traits.MISTYPES, traits.WANTS_THE_IMPOSSIBLE))),
        "max_requests": difficulty.position,
    }
    if not causes.isdisjoint((traits.CHANGES_A_VALUE, traits.CALLS_IT_OFF)):
        shape["changes_of_mind"] = 1.0
    if not causes.isdisjoint((traits.WORKED_OUT, traits.trait("kind", "derived value"))):
        shape["derived_values"] = 1.0
    return settings.model_copy(update=shape)


def expansion_tools(seed: Seed, eligible: Mapping[str, Tool], index: ToolIndex, rng: Random) -> list[Tool]:
    """Return tools to try a seed's expansion on, same risk first. Its own is used only as a last resort."""
    if kept := [eligible[name] for name in seed.own_tools if name in eligible]:
        return (kept * CANDIDATES)[:CANDIDATES]
    own = index.tools.get(seed.tool or "")
    names = [tool.name for tool, _ in index.neighbours(own.name, CANDIDATES)] if own else []
    names += rng.sample(list(eligible), min(2 * CANDIDATES, len(eligible)))
    same = {own.name, *own.equivalents} if own else set()
    tools = [eligible[name] for name in dict.fromkeys(names) if name in eligible]
    others = [tool for tool in tools if tool.name not in same]
    others.sort(key=lambda tool: (bool(own and tool.risk != own.risk), rng.random()))
    # In a small catalogue, no other tool may have the traits that it failed on.
    last_resort = [tool for tool in tools if tool.name in same] if seed.causes or not others else []
    return others[:CANDIDATES] + last_resort * _OWN_DRAWS


def _route_of(requests: Sequence[UserRequest]) -> str:
    return content_id([(step.tool, sorted(step.arguments)) for need in requests for step in need.solution])


def _is_gradual(dialogue: Dialogue) -> bool:
    """Whether a dialogue answers its user in words several times, confirmations aside."""
    spoken = [case for case in dialogue.cases() if case.prompt[-1].role == "user" and case.action != "call"]
    return sum(case.action != "confirm" for case in spoken) > 2


def _group_by_request(cases: Sequence[Case]) -> list[list[Case]]:
    """Group a dialogue's cases by user request. A reply to a question, or talk of a result, starts none."""
    requests: list[list[Case]] = []
    for case in cases:
        before = requests[-1][-1] if requests else None
        is_reply = before and (before.action in ("ask", "confirm") or _asks_after_a_failure(before))
        if not requests or (case.prompt[-1].role == "user" and not is_reply and case.action != "answer"):
            requests.append([])
        requests[-1].append(case)
    return requests


def _asks_after_a_failure(case: Case) -> bool:
    last = case.prompt[-1]
    return last.role == "tool" and bool(failure_kind(last.content)) and case.reference.content.endswith("?")
