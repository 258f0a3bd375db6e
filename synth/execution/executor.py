"""Results for a batch of calls, each from the first source that has one."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from reward.grading.history import failure_of
from synth.execution.live import LiveTools, connected
from synth.execution.simulator import World
from synth.prompts import prompt_for
from synth.settings import ExecutionSettings
from synth.values.results import rows_at
from toolchat.errors import Unreadable
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.dialogues.sources import readable_entries
from toolchat.formats.documents import decode_json
from toolchat.formats.fields import unquoted
from toolchat.identity import content_id, seed_from
from toolchat.models.chat import Request, json_in
from toolchat.models.journal import complete_all
from toolchat.records import Call, Json, Tool
from toolchat.schemas import is_valid

MAX_RESULT_CHARACTERS = 20_000

_INSTRUCTIONS = (
    "You are an API. The next message gives your documentation, the calls that you have answered so far, "
    "and a new call. Reply with the JSON that the call returns when it succeeds, and nothing else. Use "
    "realistic values, keep lists short, and agree with your earlier answers."
)


@dataclass(frozen=True)
class Job:
    world: World
    tool: Tool
    call: Call
    planted: Json = field(default_factory=dict)
    """Values that later calls will take from the result, by dotted path."""
    rows: int | None = None
    earlier: Sequence[tuple[Call, Any]] = ()


class Result(NamedTuple):
    value: Any
    source: str

    @property
    def has_failed(self) -> bool:
        return failure_of(as_text(self.value)) is not None


class Executor:
    def __init__(self, settings: ExecutionSettings, live: LiveTools, journal: Path | None) -> None:
        self._settings, self._live, self._journal = settings, live, journal
        self._recording = journal.with_suffix(".results") if journal else None
        self._replays = {key: Result(value, "replay") for key, value in _recorded(settings.replay)}
        if self._recording and self._recording.exists():
            for line in self._recording.read_bytes().splitlines():
                with suppress(Unreadable, ValueError):
                    key, value = decode_json(line)
                    self._replays[key] = Result(value, "live")

    def run(self, jobs: Sequence[Job]) -> list[Result]:
        real = [self._real(job) for job in jobs]
        rest = [job for job, result in zip(jobs, real, strict=True) if result is None]
        played = iter(self._played(rest))
        return [result or next(played) for result in real]

    def _real(self, job: Job) -> Result | None:
        key = content_id(job.call)
        if key not in self._replays and self._live.may_run(job.tool):
            value = self._live.call(job.tool, job.call)
            value = (
                value if len(as_text(value)) <= MAX_RESULT_CHARACTERS else {"error": "the result is too long"}
            )
            self._replays[key] = Result(value, "live")
            if self._recording:  # So that a restart runs no real tool a second time.
                with self._recording.open("a", encoding="utf-8") as file:
                    file.write("\n" + json.dumps([key, value]))
        return self._replays.get(key)

    def _played(self, jobs: Sequence[Job]) -> list[Result]:
        """A model's result counts if it fits the schema and holds what later calls need."""
        results = [
            Result(job.world.call(job.tool, job.call, job.planted, job.rows), "simulator") for job in jobs
        ]
        if not (model := self._settings.model):
            return results
        asked = [at for at, result in enumerate(results) if not result.has_failed]
        outcomes = complete_all(model, [_request(jobs[at]) for at in asked], self._journal)
        for at, outcome in zip(asked, outcomes, strict=True):
            job, value = jobs[at], json_in(outcome)
            fits = (
                value
                and is_valid(value, job.tool.output or {})
                and all(rows_at(value, path) for path in job.planted)
            )
            if fits and not (result := Result(value, model.model)).has_failed:
                results[at] = result
        return results


@contextmanager
def executing(settings: ExecutionSettings, journal: Path | None) -> Iterator[Executor]:
    with connected(settings.live, settings.allow) as live:
        yield Executor(settings, live, journal)


def _request(job: Job) -> Request:
    record = {
        "documentation": job.tool.model_dump(include={"name", "description", "parameters", "output"}),
        "earlier": [{"call": call.model_dump(), "result": result} for call, result in job.earlier],
        "call": job.call.model_dump(),
    }
    messages = prompt_for(as_text(record), _INSTRUCTIONS)
    return Request(messages=messages, seed=seed_from(job.call), json_schema=job.tool.output)


def _recorded(sources: Sequence[str]) -> Iterator[tuple[str, Any]]:
    for entry in readable_entries(sources):
        calls: Sequence[Call] = ()
        for message in entry.transcript.messages:
            calls = message.calls or calls
            if message.answers is not None and not failure_of(message.content):
                yield content_id(calls[message.answers]), unquoted(message.content)
