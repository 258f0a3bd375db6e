"""Results for a batch of calls, each from the first source that has one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synth.prompts import few_shot_prompt
from synth.settings import ExecutionSettings
from synth.values.results import rows_at
from synth.world.live import connected
from synth.world.real import RealResult, RealResults
from synth.world.recording import Recording
from synth.world.replay import Replay
from synth.world.simulator import ToolSimulator
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import seed_from
from toolchat.models.chat import Request, json_in
from toolchat.models.client import complete_all
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Call, Json, Tool
from toolchat.schemas import is_valid

_INSTRUCTIONS = (
    "You are an API. The next message gives your documentation, the calls that you have answered so far, "
    "and a new call. Reply with the JSON that the call returns when it succeeds, and nothing else. Use "
    "realistic values, keep lists short, and agree with your earlier answers."
)


@dataclass(frozen=True)
class PendingCall:
    world: ToolSimulator
    tool: Tool
    call: Call
    planted: Json = field(default_factory=dict)
    """Values that later calls will take from the result, by dotted path."""
    rows: int | None = None
    earlier: Sequence[tuple[Call, Any]] = ()
    dialogue: str = ""
    """The id that the calls of one dialogue share. They have one state, and one set of pseudonyms."""


class Executor:
    def __init__(self, settings: ExecutionSettings, real: RealResults | None, journal: Path | None) -> None:
        self._settings, self._real, self._journal = settings, real, journal

    def run(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        real = [self._real.get(job.dialogue, job.tool, job.call) if self._real else None for job in jobs]
        rest = [job for job, result in zip(jobs, real, strict=True) if result is None]
        played = iter(self._played(rest))
        return [result or next(played) for result in real]

    def _played(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        """A model's result counts if it fits the schema and holds what later calls need."""
        results = [
            RealResult(job.world.call(job.tool, job.call, job.planted, job.rows), "simulator") for job in jobs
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
            if fits and not (result := RealResult(value, model.model)).has_failed:
                results[at] = result
        return results


@contextmanager
def open_executor(
    settings: ExecutionSettings, journal: Path | None, privacy: ImportScrubber | None = None
) -> Iterator[Executor]:
    """Yield an executor for dialogues that end within the block. By default, real results are scrubbed."""
    if not (settings.live or settings.replay):
        yield Executor(settings, None, journal)
        return
    recording = Recording(journal.with_suffix(".results") if journal and settings.live else None)
    with connected(settings) as live:
        real = RealResults(Replay(settings.replay), live, recording, privacy or ImportScrubber())
        yield Executor(settings, real, journal)
    real.forget_originals()


def _request(job: PendingCall) -> Request:
    record = {
        "documentation": job.tool.model_dump(include={"name", "description", "parameters", "output"}),
        "earlier": [{"call": call.model_dump(), "result": result} for call, result in job.earlier],
        "call": job.call.model_dump(),
    }
    messages = few_shot_prompt(as_text(record), _INSTRUCTIONS)
    return Request(messages=messages, seed=seed_from(job.call), json_schema=job.tool.output)
