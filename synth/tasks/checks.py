"""A task's checks, from its executed solution, and the test that each task must pass itself."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

from synth.listening.acts import Act
from synth.task import PlannedCall, Task, TaskChecks, TaskKind, UserRequest
from synth.tasks.scoring import TaskScore, score_episode
from synth.world.spec import CHANGES
from synth.world.value_specs import valid_spec
from synth.world.values import draw_value
from synth.world.world import World
from toolchat.records import Call, Message
from toolchat.schemas import is_free_text, is_valid, values_at

_DRAWS = 6
_CLOSING_ACTS: dict[str, set[Act]] = {
    "done": {"claims"},
    "declined": {"declines"},
    "not_found": {"reports_failure"},
    "left_alone": {"confirms", "acknowledges"},
}


def with_checks(task: Task, world: World) -> Task:
    """Return a task with its kind, and with the checks that its solution meets."""
    state, last = world.start(task.today, task.state), task.needs[-1]
    for step in task.solution:
        if world.models(step.tool):
            world.call(state, step.call)
    goals = [step for need in task.needs for step in need.solution if step in (*need.goals, need.hand_off)]
    repeats = [need.goals[0] for need in task.needs if need.changes]
    checks = TaskChecks(
        changes=tuple(state.changes()),
        own_words=tuple(
            field for need in task.needs if need.hand_off for field in _free_text(need.hand_off, world)
        ),
        facts=(
            *(fact for step in goals for fact in step.facts),
            *(fact for need in task.needs for fact in need.questions),
        ),
        calls=tuple(
            call for step in goals if (call := _untraced_part(step, world, is_repeat=step in repeats))
        ),
        ending=_ending_of(last, world),
    )
    if not (checks.changes or checks.facts or checks.calls):  # What was made has been deleted again.
        checks = checks.model_copy(update={"calls": tuple(step.call for step in goals)})
    return task.model_copy(update={"checks": checks, "kind": _kind_of(task.needs, checks, world)})


def self_test(task: Task, world: World, stray_writes: Sequence[Call], rng: Random) -> str | None:
    """Return what is wrong with a task, if its solution does not earn 1, or something else does."""
    assert task.checks
    calls, with_any_tool = [step.call for step in task.solution], task.model_copy(update={"tools": ()})
    told = " ".join(
        [*(f"It is {value}." for fact in task.checks.facts for value in fact.values), "That is all."]
    )
    asks_what_is_needed = task.action == "answer" and task.opening_without_a_call == "ask_needs"
    closing: set[Act] = {"asks"} if asks_what_is_needed else _CLOSING_ACTS[task.checks.ending]

    def score(made: Sequence[Call], said: str = told, acts: set[Act] = closing) -> TaskScore:
        messages = [
            *(Message(role="assistant", calls=(call,)) for call in made),
            Message(role="assistant", content=said),
        ]
        return score_episode(with_any_tool, world, messages, assumed_acts=acts)

    if failure := score(calls).first_failure:
        return f"its solution fails: {failure}"
    if score([], "Done.", {"claims"}).has_passed:
        return "doing nothing passes"
    wrong = _with_a_wrong_value(task, world, rng)
    if wrong and score(wrong).has_passed:
        return "a wrong value passes"
    stray = next((call for call in stray_writes if _changes_more(task, world, calls, call)), None)
    return "an extra write passes" if stray and score([*calls, stray]).has_passed else None


def why_outdated(task: Task, world: World) -> str | None:
    """Return why a task of another run does not hold in this world, or None if it plays out the same."""
    if not task.checks:
        return "it was planned without a world"
    for tool in (*task.targets, *task.tools):
        current = world.tools.get(tool.name)
        if not current or (current if tool in task.targets else current.as_offered()) != tool:
            return f"{tool.name} has changed"
    state = world.start(task.today, task.state)
    for step in task.solution:
        if step.result is not None and (
            not world.models(step.tool) or world.call(state, step.call).value != step.world_result
        ):
            return f"{step.tool} returns something else"
    return None if with_checks(task, world).checks == task.checks else "its solution leaves another state"


def _ending_of(request: UserRequest, world: World) -> Any:
    if request.action == "refuse":
        return "declined"
    if request.action == "answer" or request.is_called_off:
        return "left_alone"
    if request.barred_by:
        return "done"
    goal = request.goals[-1]
    if goal.status == 404 or _is_empty_search(goal, world):
        return "not_found"
    return "declined" if goal.status >= 400 else "done"


def _is_empty_search(step: PlannedCall, world: World) -> bool:
    behaviour = world.behaviour_for(step.call)
    return behaviour.does == "search" and values_at(step.world_result, behaviour.rows) in ([], ["[]"])


def _kind_of(needs: Sequence[UserRequest], checks: TaskChecks, world: World) -> TaskKind:
    steps = [step for need in needs for step in need.steps]
    links = [link for step in steps for link in step.links.values()]
    signs: dict[TaskKind, Any] = {
        "no_call": needs[0].action == "answer",
        "ruled_out": checks.ending == "declined" or needs[-1].barred_by,
        "no_match": checks.ending == "not_found",
        "recovery": any(need.mistaken for need in needs),
        "change_of_mind": any(need.first_wanted or need.is_called_off or need.changes for need in needs),
        "derived_value": any(link.share for link in links)
        or any(fact.told not in ("all", "any") for fact in checks.facts),
        "chain": sum(any(link.path for link in step.links.values()) for step in steps) >= 2,
        "search_then_act": any(link.path for link in links),
        "parallel": any(len(need.goals) > 1 for need in needs),
        "look_up": all(world.tools[step.tool].risk == "read" for step in steps),
    }
    return next((kind for kind, is_shown in signs.items() if is_shown), "action")


def _untraced_part(step: PlannedCall, world: World, *, is_repeat: bool) -> Call | None:
    """Return what of a goal neither the state nor the facts would show, or None if they show it all.

    The facts of a search that `is_repeat` show nothing, as the search before it may have found them."""
    behaviour = world.behaviour_for(step.call)
    given = {
        name: value
        for name, value in step.arguments.items()
        if name not in behaviour.with_role("context", "repeats")
    }
    if step.status != 200 or is_repeat or not (behaviour.is_write or step.facts):
        return Call(name=step.tool, arguments=given)
    unused = {name: given[name] for name in behaviour.with_role("unused") if name in given}
    return Call(name=step.tool, arguments=unused) if unused else None


def _free_text(step: PlannedCall, world: World) -> Iterator[str]:
    behaviour, schemas = world.behaviour_for(step.call), world.tools[step.tool].properties
    for name, argument in behaviour.with_role("writes").items():
        if (
            is_free_text(name, schemas[name])
            and not argument.names
            and " " in str(step.arguments.get(name, " "))
        ):
            yield f"{behaviour.entity}.{argument.field}"


def _with_a_wrong_value(task: Task, world: World, rng: Random) -> list[Call] | None:
    """Return the solution with one value of its last goal changed, or None if it has no such value."""
    need, solution = task.needs[-1], task.solution
    if not solution or solution[-1] not in need.goals:
        return None
    step = solution[-1]
    behaviour, tool = world.behaviour_for(step.call), world.tools[step.tool]
    deciding = behaviour.with_role("identifies", "equals", "unused", *CHANGES)
    names = [name for name in deciding if name in step.arguments]
    for name in rng.sample(names, len(names)):
        argument, state = deciding[name], world.start(task.today, task.state)
        spec = None if argument.names else valid_spec(name, tool.properties[name])
        for _ in range(_DRAWS):
            other = (
                state.pick_key(argument.names, rng)
                if argument.names
                else spec and draw_value(spec, rng, task.today)
            )
            arguments = step.arguments | {name: other}
            if (
                str(other).casefold() not in str(step.arguments[name]).casefold()
                and other not in argument.ignores
                and is_valid(arguments, tool.parameters)
            ):
                return [
                    *(earlier.call for earlier in solution[:-1]),
                    Call(name=step.tool, arguments=arguments),
                ]
    return None


def _changes_more(task: Task, world: World, calls: Sequence[Call], extra: Call) -> bool:
    state = world.start(task.today, task.state)
    for call in (call for call in calls if world.models(call.name)):
        world.call(state, call)
    before = state.changes()
    return not world.call(state, extra).has_failed and state.changes() != before
