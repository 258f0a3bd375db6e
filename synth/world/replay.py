"""Results from recorded dialogues, for calls that are made in the same state."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from reward.grading.history import failure_kind
from toolchat.formats.dialogues.sources import readable_entries
from toolchat.formats.fields import decode_if_json
from toolchat.identity import content_id
from toolchat.records import Call, Risk, Tool, Transcript
from toolchat.risk import infer_risk


class Replayed(NamedTuple):
    value: Any
    source: str
    """The entry of `execution.replay` that holds it."""


class _Exchange(NamedTuple):
    call_id: str
    tool: str
    risk: Risk
    """According to the recording. The catalogue's goes first."""
    result: Replayed


class Replay:
    """A dialogue's state is the list of its calls that were not reads."""

    def __init__(self, sources: Sequence[str]) -> None:
        self._recordings_with: dict[str, list[list[_Exchange]]] = defaultdict(list)
        for source in sources:
            for entry in readable_entries([source]):
                recording = list(_exchanges(entry.transcript, source))
                for call_id in {exchange.call_id for exchange in recording}:
                    self._recordings_with[call_id].append(recording)

    def find(self, tool: Tool, call: Call, earlier: Sequence[tuple[Tool, Call]]) -> Replayed | None:
        """Return the result of an equal call that came after the same writes as this one.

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
        longest: list[Replayed] = []
        for recording in self._recordings_with.get(call_id, ()):
            exchanges = _after(writes, recording, risks)
            results = [exchange.result for exchange in exchanges if exchange.call_id == call_id]
            if len(results) > repeats:
                return results[repeats]
            longest = max(longest, results, key=len)
        return longest[-1] if longest else None


def _after(
    writes: Sequence[str], recording: Sequence[_Exchange], risks: Mapping[str, Risk]
) -> Iterator[_Exchange]:
    """Yield the exchanges that followed exactly these writes, up to and including the next write."""
    done = 0
    for exchange in recording:
        if done == len(writes):
            yield exchange
        if risks.get(exchange.tool, exchange.risk) != "read":
            if done == len(writes) or exchange.call_id != writes[done]:
                return
            done += 1


def _exchanges(transcript: Transcript, source: str) -> Iterator[_Exchange]:
    """Yield the calls that succeeded. One that failed has changed nothing."""
    risks = {tool.name: tool.risk for tool in transcript.tools}
    calls: Sequence[Call] = ()
    for message in transcript.messages:
        calls = message.calls or calls
        if message.answers is not None and not failure_kind(message.content):
            call = calls[message.answers]
            risk = risks.get(call.name) or infer_risk(call.name)
            yield _Exchange(
                content_id(call), call.name, risk, Replayed(decode_if_json(message.content), source)
            )
