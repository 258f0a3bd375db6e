"""An episode that its caller steps through, with messages in OpenAI's shape."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from synth.environment.simulation import Simulation
from synth.episodes.model_agent import answer_all
from synth.episodes.rollout import Episode, Utterance
from synth.pausing import Pausing
from synth.task import Task, task_row
from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import decode_json
from toolchat.formats.openai import message_rows, tool_row
from toolchat.formats.stored_replies import read_stored_reply
from toolchat.models.client import ModelClient
from toolchat.records import Json, Message, Tool

MAX_MESSAGE_CHARACTERS = 50_000
MAX_CALLS = 32
"""In one message."""

_CALLERS_TURN = object()
_SHAPE = 'Send {"role": "assistant", "content": ...}, with any calls in `tool_calls`.'


class Environment:
    """Plays one episode at a time. `spawn` gives another with the same tasks, and a state of its own."""

    def __init__(self, simulation: Simulation, client: ModelClient | None = None) -> None:
        self.simulation, self._client = simulation, client or ModelClient()
        self._current: _SteppedEpisode | None = None

    @cached_property
    def tasks(self) -> list[Json]:
        """Each task as `tasks.jsonl` has it, with its `id`, `split`, `kind` and `solution`."""
        return [task_row(task) for task in self.simulation.tasks.values()]

    def spawn(self) -> "Environment":
        return Environment(self.simulation, self._client)

    def reset(self, task_id: str, seed: int = 0) -> Json:
        """Start an episode, and return its `messages` so far and its `tools`. A seed is one user."""
        if type(seed) is not int:
            raise InputError("seed", f"{seed!r:.40} is not a whole number", "Give one, or leave it out.")
        task = self.simulation.task(task_id)
        self._current = current = _SteppedEpisode(self.simulation, task, seed, self._client)
        return {"messages": message_rows(current.episode.messages), "tools": list(map(tool_row, task.tools))}

    def step(self, assistant_message: Any) -> Json:
        """Play the agent's turn, and return the `messages` that answer it, and whether the episode is `done`.

        A message that is refused leaves the episode as it was."""
        current = self._started("step")
        if current.episode.end:
            raise InputError("step", "the episode has ended", "Read reward(), or call reset(task_id).")
        message, call_ids = _read_reply(assistant_message, current.task.tools)
        known = len(current.episode.messages) + 1
        current.advance([message])
        rows = message_rows(current.episode.messages)[known:]
        for row, call_id in zip(rows, call_ids, strict=False):
            row |= {"tool_call_id": call_id} if call_id else {}
        return {"messages": rows, "done": current.episode.end is not None}

    def reward(self) -> float:
        """Return what the episode has earned so far, from 0 to 1."""
        current = self._started("reward")
        return self.simulation.reward(self.simulation.score(current.task, current.episode))

    def explain(self) -> Json:
        """Return the `reward`, the `partial_credit`, how the episode came to an `end`, and its `checks`."""
        current = self._started("explain")
        score = self.simulation.score(current.task, current.episode)
        return {
            "reward": self.simulation.reward(score),
            "partial_credit": score.partial_credit,
            "end": current.episode.end,
            "checks": [check.as_row() for check in score.checks],
        }

    def solution_messages(self) -> list[Json]:
        """Return the assistant's turns that earn 1 in the current task, if they are played from its start."""
        current = self._started("solution_messages")
        messages = self.simulation.solution(current.task, current.seed).messages
        return [row for row in message_rows(messages) if row["role"] == "assistant"]

    def _started(self, method: str) -> "_SteppedEpisode":
        if not self._current:
            raise InputError(method, "no episode has been started", "Call reset(task_id) first.")
        return self._current


class _SteppedEpisode:
    """The rollout, paused wherever it needs the agent's turn."""

    def __init__(self, simulation: Simulation, task: Task, seed: int, client: ModelClient) -> None:
        self.task, self.seed, self._client = task, seed, client
        self.episode = simulation.start(task)
        self._rollout: Any = simulation.play(task, self, seed, self.episode)
        self.advance(None)

    def reply(self, episode: Episode) -> Pausing[Utterance]:
        [message] = yield [_CALLERS_TURN]
        return Utterance(message)

    def advance(self, answer: list[Any] | None) -> None:
        """Play on until the agent's next turn, or the end."""
        try:
            while (jobs := self._rollout.send(answer)) != [_CALLERS_TURN]:
                with self._client.as_current():
                    answer = answer_all(jobs)
        except StopIteration:
            return


def _read_reply(given: Any, tools: Sequence[Tool]) -> tuple[Message, list[Any]]:
    """Return a caller's message, and the id of each of its calls in the order in which they are answered."""
    row = given.model_dump(exclude_none=True) if isinstance(given, BaseModel) else given
    row = {"content": row} if isinstance(row, str) else row
    try:
        if not isinstance(row, Mapping) or row.keys().isdisjoint(("content", "tool_calls")):
            raise Unreadable("it has neither `content` nor `tool_calls`")
        if len(text := json.dumps(dict(row), ensure_ascii=False)) > MAX_MESSAGE_CHARACTERS:
            raise Unreadable(f"it has over {MAX_MESSAGE_CHARACTERS:,} characters")
        row = decode_json(text)
        entries = row.get("tool_calls") or []
        if not (isinstance(entries, list) and all(isinstance(entry, dict) for entry in entries)):
            raise Unreadable("its `tool_calls` is not a list of objects")
        message = read_stored_reply(row, tools)
        if len(message.calls) + len(message.malformed) > MAX_CALLS:
            raise Unreadable(f"it has over {MAX_CALLS} calls")
        entries = sorted(
            entries, key=lambda entry: not read_stored_reply({"tool_calls": [entry]}, tools).calls
        )
    except (Unreadable, TypeError, ValueError, RecursionError) as error:
        raise InputError("step", f"this is not an assistant's message: {error}", _SHAPE) from error
    return message.model_copy(update={"weight": None}), [entry.get("id") for entry in entries]
