"""Results for a batch of calls, each from the first source that has one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from synth.prompts import few_shot_prompt
from synth.settings import ExecutionSettings
from synth.values.results import rows_at
from synth.world.live import connect_live_tools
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
    simulator: ToolSimulator
    tool: Tool
    call: Call
    forced_values: Json = field(default_factory=dict)
    """Values that the result must hold for later calls, by dotted path."""
    rows: int | None = None
    earlier: Sequence[tuple[Call, Any]] = ()
    dialogue: str = ""
    """The id that the calls of one dialogue share. They have one state, and one set of pseudonyms."""


class Executor:
    def __init__(
        self, settings: ExecutionSettings, real: RealResults | None, response_cache: Path | None
    ) -> None:
        self._settings, self._real, self._response_cache = settings, real, response_cache

    def run(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        """Return each call's result: from a recording or a real tool if there is one, or else simulated."""
        real = [self._real.get(job.dialogue, job.tool, job.call) if self._real else None for job in jobs]
        rest = [job for job, result in zip(jobs, real, strict=True) if result is None]
        simulated = iter(self._simulate(rest))
        return [result or next(simulated) for result in real]

    def _simulate(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        """Return simulated results. A model's result replaces the simulator's if it is valid and complete."""
        results = [
            RealResult(job.simulator.call(job.tool, job.call, job.forced_values, job.rows), "simulator")
            for job in jobs
        ]
        if not (model := self._settings.model):
            return results
        asked = [at for at, result in enumerate(results) if not result.has_failed]
        outcomes = complete_all(
            model, [_tool_playing_request(jobs[at]) for at in asked], self._response_cache
        )
        for at, outcome in zip(asked, outcomes, strict=True):
            job, value = jobs[at], json_in(outcome)
            fits = (
                value
                and is_valid(value, job.tool.output or {})
                and all(rows_at(value, path) for path in job.forced_values)
            )
            if fits and not (result := RealResult(value, model.model)).has_failed:
                results[at] = result
        return results


@contextmanager
def open_executor(
    settings: ExecutionSettings, response_cache: Path | None, privacy: ImportScrubber | None = None
) -> Iterator[Executor]:
    """Yield an executor for dialogues that end within the block. By default, real results are scrubbed."""
    if not (settings.live or settings.replay):
        yield Executor(settings, None, response_cache)
        return
    recording = Recording(
        response_cache.with_suffix(".results") if response_cache and settings.live else None
    )
    with connect_live_tools(settings) as live:
        real = RealResults(Replay(settings.replay), live, recording, privacy or ImportScrubber())
        yield Executor(settings, real, response_cache)
    real.forget_originals()


def _tool_playing_request(job: PendingCall) -> Request:
    """Return the request that asks a language model to make up this call's result."""
    record = {
        "documentation": job.tool.model_dump(include={"name", "description", "parameters", "output"}),
        "earlier": [{"call": call.model_dump(), "result": result} for call, result in job.earlier],
        "call": job.call.model_dump(),
    }
    messages = few_shot_prompt(as_text(record), _INSTRUCTIONS)
    return Request(messages=messages, seed=seed_from(job.call), json_schema=job.tool.output)
