"""Results for a batch of calls, each from the first source that has one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from synth.execution.live import connect_live_tools
from synth.execution.real import RealResult, RealResults
from synth.execution.recording import Recording
from synth.execution.replay import Replay
from synth.prompts import few_shot_prompt
from synth.settings import ExecutionSettings
from toolchat.formats.dialogues.conversation import as_text
from toolchat.formats.fields import decode_if_json
from toolchat.identity import seed_from
from toolchat.models.chat import ChatResult, Request, json_in, whole_reply
from toolchat.models.client import complete_all
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid

_INSTRUCTIONS = (
    "You are an API. The next message gives your documentation, the calls that you have answered so far, "
    "and a new call. Reply with the JSON that the call returns when it succeeds, and nothing else. Use "
    "realistic values, keep lists short, and agree with your earlier answers."
)
WORLD = "world"
"""The source of the world's results."""
_NO_RESULT = RealResult({"error": {"status": 501, "message": "Nothing can answer this call."}}, WORLD)


@dataclass(frozen=True)
class PendingCall:
    tool: Tool
    call: Call
    world_result: RealResult | None = None
    """What the world returns, if it models the tool."""
    earlier: Sequence[tuple[Call, Any]] = ()
    dialogue: str = ""
    """The id that the calls of one dialogue share. They have one state, and one set of pseudonyms."""


class Executor:
    def __init__(
        self, settings: ExecutionSettings, real: RealResults | None, response_cache: Path | None
    ) -> None:
        self._settings, self._real, self._response_cache = settings, real, response_cache

    def run(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        """Return each call's result: a recording's or a real tool's, or the world's, or a model's."""
        found = [
            (self._real.get(job.dialogue, job.tool, job.call) if self._real else None) or job.world_result
            for job in jobs
        ]
        played = iter(self._play([job for job, result in zip(jobs, found, strict=True) if result is None]))
        return [result or next(played) for result in found]

    def _play(self, jobs: Sequence[PendingCall]) -> list[RealResult]:
        """Return what a language model makes up for each call, or an error where that does not fit."""
        if not (model := self._settings.model):
            return [_NO_RESULT] * len(jobs)
        outcomes = complete_all(model, list(map(_tool_playing_request, jobs)), self._response_cache)
        values = (json_in(outcome) or _text_in(outcome) for outcome in outcomes)
        return [
            RealResult(value, model.model)
            if value and is_valid(value, job.tool.output or {"type": ["object", "array"]})
            else _NO_RESULT
            for job, value in zip(jobs, values, strict=True)
        ]


def _text_in(outcome: ChatResult) -> Any:
    reply = whole_reply(outcome)
    return reply and decode_if_json(reply.content)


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
