"""Carry a task over to real results, where a look-up has found other records than the world's."""

from collections.abc import Sequence
from typing import Any

from synth.drafts import DialogueRejected
from synth.execution.executor import WORLD, PendingCall
from synth.execution.real import RealResult
from synth.pausing import Pausing
from synth.task import ArgumentLink, PlannedCall, Task, UserRequest
from synth.world.reading import descriptors, rows_at
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import Call, Json
from toolchat.schemas import map_leaves


def with_real_results(task: Task) -> Pausing[Task]:
    """Run a task's solution on the real sources of results, and return the task as they have it."""
    execution, needs = _Execution(task), list[UserRequest]()
    for need in task.needs:
        needs.append((yield from execution.carry_out(need, sum(len(earlier.steps) for earlier in needs))))
    return task.model_copy(update={"needs": tuple(needs)})


class _Execution:
    def __init__(self, task: Task) -> None:
        self._task, self._values = task, _RealValues([step for need in task.needs for step in need.steps])
        self._done: list[tuple[Call, Any]] = []
        self._has_given_up = False

    def carry_out(self, need: UserRequest, start: int) -> Pausing[UserRequest]:
        """Return a request with its results. Its steps are the task's from position `start`."""
        steps, prerequisites, hand_offs = list[PlannedCall](), [], []
        for step in (step for step in need.steps if step.is_look_up):
            steps.append((yield from self._run(step, step in need.solution, start + len(steps))))
        for step in need.prerequisites:
            prerequisites.append((yield from self._run(step, is_made=True)))
        # A write that is going to be shown as failing must not really happen.
        self._has_given_up |= len(need.goals) == 1 and any(
            kind.name == "unavailable" for kind in self._task.perturbations
        )
        for step in need.goals:
            steps.append(
                (
                    yield from self._run(
                        step, step in need.solution and not self._has_given_up, start + len(steps)
                    )
                )
            )
        for step in filter(None, [need.hand_off]):
            hand_offs.append((yield from self._run(step, is_made=True)))
        changes = {
            "steps": tuple(steps),
            "prerequisites": tuple(prerequisites),
            "hand_off": next(iter(hand_offs), None),
            "questions": need.questions if steps[-1].result == need.steps[-1].result else (),
        }
        return need.model_copy(update=changes)

    def _run(self, step: PlannedCall, is_made: bool, position: int | None = None) -> Pausing[PlannedCall]:
        step = self._values.apply(step)
        if not is_made or (self._has_given_up and step.is_look_up):
            return step
        planned = None if step.result is None else RealResult(step.world_result, WORLD)
        [result] = yield [
            PendingCall(self._task.target(step), step.call, planned, tuple(self._done), self._task.id)
        ]
        if result.has_failed and step.status == 200:
            raise DialogueRejected("tool_failed", f"{step.tool}: {as_text(result.value)[:200]}")
        if result.source != WORLD and position is not None:
            self._values.learn(position, result.value)
        self._done.append((step.call, result.value))
        # What the task expects to be told holds only of the world's own results.
        facts = step.facts if result.value == step.world_result else ()
        return step.model_copy(
            update={"result": as_text(result.value), "source": result.source, "facts": facts}
        )


class _RealValues:
    def __init__(self, steps: Sequence[PlannedCall]) -> None:
        self._links = [(link, step.arguments[name]) for step in steps for name, link in step.links.items()]
        self._replacements: dict[Any, Any] = {}
        self._rows: dict[int, Json] = {}
        self._descriptions: dict[int, Json] = {}

    def learn(self, position: int, result: Any) -> None:
        """Note which real row takes the place of each that later steps take from this step's result."""
        for link, planned in self._links:
            if link.step != position or not link.path:
                continue
            if link.share or not (rows := rows_at(result, link.path)):
                raise DialogueRejected("result_lacks_value", f"a real result has no usable {link.path}")
            row, value = next((found for found in rows if found[1] == planned), rows[0])
            texts = {
                held: row[name] for name, held in link.row.items() if isinstance(held, str) and name in row
            }
            self._replacements |= {held: real for held, real in texts.items() if isinstance(real, str)}
            self._replacements[_only_leaf(planned)] = value
            self._rows[position] = row
            self._descriptions[position] = _describe(row, [other for other, _ in rows if other is not row])

    def apply(self, step: PlannedCall) -> PlannedCall:
        """Return a step with real values in the place of the world's, also in the world's result."""
        if not self._replacements:
            return step
        linked = {name: self._replaced(step.arguments[name]) for name in step.links}
        changes = {
            "arguments": step.arguments | linked,
            "links": {name: self._redescribed(link) for name, link in step.links.items()},
            "result": step.result and as_text(self._replaced(step.world_result)),
            "facts": tuple(
                fact for fact in step.facts if self._replaced(list(fact.values)) == list(fact.values)
            ),
        }
        return step.model_copy(update=changes)

    def _replaced(self, value: Any) -> Any:
        return map_leaves(
            value, lambda leaf: leaf if type(leaf) is bool else self._replacements.get(leaf, leaf)
        )

    def _redescribed(self, link: ArgumentLink) -> ArgumentLink:
        if not link.path or link.step not in self._descriptions:
            return link
        changes = {
            "row": self._rows[link.step],
            "description": self._descriptions[link.step],
            "extreme": None,
            "is_first": False,
        }
        return link.model_copy(update=changes)


def _describe(row: Json, others: Sequence[Json]) -> Json:
    for name, value in descriptors(row).items() if others else ():
        if all(other.get(name) != value for other in others):
            return {name: value}
    if others:
        raise DialogueRejected("rows_look_alike", "nothing in a real result tells one row from another")
    return {}


def _only_leaf(value: Any) -> Any:
    while isinstance(value, list | dict):
        value = next(iter(value.values() if isinstance(value, dict) else value))
    return value
