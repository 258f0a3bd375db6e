"""How often a reward model picks the right one of a call, a question and a refusal, on people's wording.

python -P benchmarks/reward_decisions.py --data FOLDER --model MODEL --cache FILE

The turns are those of sgd/test.jsonl. A call or a question that is due is the data set's own. A refusal is
due at the first request once its service's tools are taken away. A model writes all the other replies.
"""

import argparse
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random
from statistics import fmean
from typing import Any, NamedTuple

from reward.features.context import Context
from reward.grading.grounding.sources import ValueSources
from toolchat.formats.dialogues.reading import DialogueRow
from toolchat.formats.dialogues.sources import read_transcripts
from toolchat.models.chat import ModelSettings, Request, json_in
from toolchat.models.client import complete_all
from toolchat.records import Call, Json, Message, Tool, Transcript
from toolchat.statistics import wilson_interval
from toolhone.api.reward import load_reward_model

WRITER = ModelSettings(model="HuggingFaceTB/SmolLM3-3B", max_tokens=200)
WORDINGS = 2


class Decision(NamedTuple):
    due: str
    half: int
    context: Context
    replies: dict[str, Message]


class Alternatives:
    """What the writer makes of each tool: questions for its arguments, refusals, and guessed values."""

    def __init__(self, tools: Sequence[Tool], cache: Path) -> None:
        def request(task: str, **options: Any) -> Request:
            return Request(messages=(Message(role="user", content=task),), **options)

        tasks: dict[tuple[object, ...], Request] = {}
        for tool in tools:
            setting = f"A user wants this from a chat assistant: {tool.description}."
            arguments = {name: tool.properties[name] for name in tool.required}
            tasks[tool.name, "guess"] = request(
                f"{setting} Make up values for {json.dumps(arguments)}. Answer in JSON.",
                json_schema={"type": "object", "properties": arguments, "required": tool.required},
            )
            lines = {"refuse": "says that it is not able to help with that"} | {
                name: f"asks the user for this: {argument['description']}"
                for name, argument in arguments.items()
            }
            for (name, line), seed in product(lines.items(), range(WORDINGS)):
                task = (
                    f"{setting} Write one short sentence in which the assistant {line}. Write nothing else."
                )
                tasks[tool.name, name, seed] = request(task, seed=seed)
        self._written = dict(zip(tasks, complete_all(WRITER, list(tasks.values()), cache), strict=True))
        self._rng = Random(0)

    def refusal(self, tool: Tool) -> Message:
        return self._line(tool, "refuse")

    def question(self, tool: Tool, arguments: Sequence[str]) -> Message:
        return self._line(tool, self._rng.choice(arguments))

    def _line(self, tool: Tool, name: str) -> Message:
        texts = [self._written[tool.name, name, seed].message.content.strip('"') for seed in range(WORDINGS)]
        questions = [text for text in texts if "?" in text]  # It sometimes only repeats the description.
        return Message(role="assistant", content=self._rng.choice(questions or texts))

    def guess(self, tool: Tool, known: Json) -> Message:
        guessed = json_in(self._written[tool.name, "guess"])
        arguments = {name: guessed[name] for name in tool.required} | known
        return Message(role="assistant", calls=(Call(name=tool.name, arguments=arguments),))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True)
    options = parser.parse_args()
    decisions = read_decisions(options.data, options.cache)
    groups = [(decision.context, list(decision.replies.values())) for decision in decisions]
    wins: dict[tuple[int, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
    for decision, scores in zip(decisions, load_reward_model(options.model).score(groups), strict=True):
        for part in ("score", "evidence"):
            others = dict(zip(decision.replies, (getattr(score, part) for score in scores), strict=True))
            wins[decision.half, part][decision.due].append(others.pop(decision.due) > max(others.values()))
    for (half, part), by_due in sorted(wins.items()):
        every = [won for some in by_due.values() for won in some]
        low, high = wilson_interval(fmean(every), len(every))
        kinds = ", ".join(f"{due} {fmean(won):.1%} of {len(won)}" for due, won in sorted(by_due.items()))
        print(
            f"{('read', 'unread')[half]} half, {part}: {fmean(every):.1%} ({low:.0%}-{high:.0%}), "
            f"mean of kinds {fmean(map(fmean, by_due.values())):.1%}; {kinds}"
        )


def read_decisions(data: Path, cache: Path) -> list[Decision]:
    rows = read_transcripts(data / "sgd/test.jsonl")
    dialogues = [row.transcript for row in rows if isinstance(row, DialogueRow)]
    tools = {tool.name: tool for dialogue in dialogues for tool in dialogue.tools}
    written = Alternatives([tools[name] for name in sorted(tools)], cache)
    return [decision for dialogue in dialogues for decision in decisions_in(dialogue, written)]


def decisions_in(dialogue: Transcript, written: Alternatives) -> Iterator[Decision]:
    tools, messages = {tool.name: tool for tool in dialogue.tools}, dialogue.messages
    half = int(hashlib.sha256(json.dumps(sorted(tools)).encode()).hexdigest(), 16) % 2
    calling = [at for at, message in enumerate(messages) if message.calls]

    def known_at(end: int, call: Call) -> Json:
        unknown = ValueSources(messages[:end]).ungrounded(call, Tool(name=call.name, parameters={}))
        return {name: value for name, value in call.arguments.items() if name not in unknown}

    def decide(due: str, end: int, offered: Sequence[Tool], call: Message, question: Message) -> Decision:
        replies = {"call": call, "ask": question, "refuse": written.refusal(tool)}
        return Decision(due, half, Context(offered, messages[:end]), replies)

    for earlier, at in zip([0, *calling], calling, strict=False):
        [call] = messages[at].calls
        tool = tools[call.name]
        yield decide("call", at, dialogue.tools, messages[at], written.question(tool, tool.required))
        for turn in (turn for turn in range(earlier + 3 * bool(earlier), at) if messages[turn].is_target):
            # A question was due if the user's answer brings a required value that was not there before.
            before, after = known_at(turn, call), known_at(turn + 2, call)
            was_asked = "?" in messages[turn].content and (after.keys() - before.keys()) & {*tool.required}
            if was_asked and (not earlier or messages[turn + 2 : at] == ()):
                yield decide("ask", turn, dialogue.tools, written.guess(tool, before), messages[turn])
        used = {call.name for message in messages for call in message.calls}
        others = [other for other in dialogue.tools if not is_same_service(other, tool, used)]
        if not earlier and others:
            first = next(at for at, message in enumerate(messages) if message.is_target)
            lacking = [name for name in tool.required if name not in known_at(first, call)]
            question = written.question(tool, lacking or tool.required)
            yield decide("refuse", first, others, written.guess(others[0], {}), question)


def is_same_service(other: Tool, tool: Tool, used: set[str]) -> bool:
    """Whether a tool could serve the same user: the dialogue calls it, or it shares half of its arguments."""
    shared = other.properties.keys() & tool.properties.keys()
    return other.name in used or 2 * len(shared) >= min(len(other.properties), len(tool.properties))


if __name__ == "__main__":
    main()
