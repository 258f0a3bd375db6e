"""Results from recorded dialogues, for calls that are made in the same state."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from reward.grading.history import successful_calls
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.formats.dialogues.sources import read_dialogues
from toolchat.formats.fields import decode_if_json
from toolchat.identity import content_id
from toolchat.records import Call, Risk, Tool, Transcript
from toolchat.risk import infer_risk


class RecordedCall(NamedTuple):
    call_id: str
    tool: str
    risk: Risk
    """The risk according to the recording. The catalogue's takes precedence."""
    value: Any
    source: str
    """The entry of `execution.replay` that holds it."""


class Replay:
    """Finds recorded results. Two dialogues are in the same state if they have made the same writes."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._recordings_with: dict[str, list[list[RecordedCall]]] = defaultdict(list)
        for source in sources:
            for entry in read_dialogues(source):
                if not isinstance(entry, DialogueRow):
                    continue
                recording = list(_successful_calls(entry.transcript, source))
                for call_id in {recorded.call_id for recorded in recording}:
                    self._recordings_with[call_id].append(recording)

    def find(self, tool: Tool, call: Call, earlier: Sequence[tuple[Tool, Call]]) -> RecordedCall | None:
        """Return the recording of an equal call that came after the same writes as this one.

        A read that is repeated gets the recording's next result, or its last.
        """
        call_id = content_id(call)
        writes: list[str] = []
        repeats = 0
        for earlier_tool, earlier_call in earlier:
            if earlier_tool.risk != "read":
                writes.append(content_id(earlier_call))
                repeats = 0
            elif earlier_call == call:
                repeats += 1
        risks = {known.name: known.risk for known, _ in (*earlier, (tool, call))}
        longest: list[RecordedCall] = []
        for recording in self._recordings_with.get(call_id, ()):
            recorded_calls = _calls_after_writes(writes, recording, risks)
            results = [recorded for recorded in recorded_calls if recorded.call_id == call_id]
            if len(results) > repeats:
                return results[repeats]
            longest = max(longest, results, key=len)
        return longest[-1] if longest else None


def _calls_after_writes(
    writes: Sequence[str], recording: Sequence[RecordedCall], risks: Mapping[str, Risk]
) -> Iterator[RecordedCall]:
    """Yield the recorded calls that followed exactly these writes, up to and including the next write."""
    done = 0
    for recorded in recording:
        if done == len(writes):
            yield recorded
        if risks.get(recorded.tool, recorded.risk) != "read":
            if done == len(writes) or recorded.call_id != writes[done]:
                return
            done += 1


def _successful_calls(transcript: Transcript, source: str) -> Iterator[RecordedCall]:
    """Yield a transcript's calls that succeeded, with their results. A failed one changed nothing."""
    risks = {tool.name: tool.risk for tool in transcript.tools}
    for call, result in successful_calls(transcript.messages):
        risk = risks.get(call.name) or infer_risk(call.name)
        yield RecordedCall(content_id(call), call.name, risk, decode_if_json(result), source)
