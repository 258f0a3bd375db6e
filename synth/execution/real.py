"""Results that come from outside: a recorded dialogue's or a real tool's, with personal data replaced."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from reward.grading.history import failure_kind
from synth.execution.live import LiveTools
from synth.execution.recording import Recorded, Recording
from synth.execution.replay import Replay
from toolchat.formats.dialogues.conversation import as_text
from toolchat.identity import content_id
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Call, Tool

if TYPE_CHECKING:
    from toolchat.privacy.pseudonyms import Pseudonyms

MAX_RESULT_CHARACTERS = 20_000
_INTERRUPTED = Recorded({"error": "the run stopped during this call, so it is not sent again"})


class RealResult(NamedTuple):
    value: Any
    source: str

    @property
    def has_failed(self) -> bool:
        return failure_kind(as_text(self.value)) is not None


@dataclass
class _History:
    """What one dialogue has done so far."""

    count: int = 0
    calls: list[tuple[Tool, Call]] = field(default_factory=list)
    """Those that did not fail, with their real values."""
    pseudonyms: "Pseudonyms | None" = None


class RealResults:
    def __init__(
        self, replay: Replay, live: LiveTools, recording: Recording, privacy: ImportScrubber
    ) -> None:
        self._replay, self._live, self._recording, self._privacy = replay, live, recording, privacy
        self._histories: dict[str, _History] = defaultdict(_History)
        self._scrubbed: dict[str, Recorded] = {}

    def get(self, dialogue: str, tool: Tool, call: Call) -> RealResult | None:
        """Return the result of a dialogue's next call, or None if it must be simulated."""
        history = self._histories[dialogue]
        key = content_id(dialogue, history.count, call)
        history.count += 1
        real_call = history.pseudonyms.restore(call) if history.pseudonyms else call
        found = self._recording.get(key) or self._fetch(key, tool, real_call, history)
        if found and found.is_private:
            history.pseudonyms = history.pseudonyms or self._privacy.pseudonyms(dialogue)
            if history.pseudonyms:
                value = history.pseudonyms.scrub(found.value, tool, call)
                found = self._scrubbed[key] = Recorded(value, found.source, is_private=False)
        result = RealResult(found.value, found.source) if found else None
        if not (result and result.has_failed):
            history.calls.append((tool, real_call))
        return result

    def forget_originals(self) -> None:
        """Overwrite the recorded results with their scrubbed forms, once their dialogues are finished."""
        self._recording.replace(self._scrubbed)

    def _fetch(self, key: str, tool: Tool, call: Call, history: _History) -> Recorded | None:
        """Get and record a call's result from a replay or the real tool. Return None if neither has it."""
        if replayed := self._replay.find(tool, call, history.calls):
            result = Recorded(replayed.value, "replay", self._privacy.is_private(replayed.source))
        elif self._live.may_run(tool):
            # Earlier versions recorded a call once, under its own id.
            is_first = (tool, call) not in history.calls
            result = (is_first and self._recording.get(content_id(call))) or self._run(key, tool, call)
        else:
            return None
        self._recording.add(key, result)
        return result

    def _run(self, key: str, tool: Tool, call: Call) -> Recorded:
        """Run a real tool. A write is first recorded as interrupted, so that a restart does not repeat it."""
        if not tool.read_only:  # If the run stops now, nobody knows whether the call took effect.
            self._recording.add(key, _INTERRUPTED)
        value = self._live.call(tool, call)
        is_short = len(as_text(value)) <= MAX_RESULT_CHARACTERS
        return Recorded(value if is_short else {"error": "the result is too long"})
