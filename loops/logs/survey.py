"""A first pass over the logs, with no model: how much there is to label, and what finds each kind of id."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from loops.logs.excerpts import FOR_MODELS
from loops.run.config import Config
from reward.grading.history import failure_kind
from toolchat.formats.fields import decode_if_json
from toolchat.formats.openai import tool_row
from toolchat.formats.replies import render_reply
from toolchat.models.chat import estimate_tokens
from toolchat.models.spending import Usage, total_by_model
from toolchat.records import Message, Record, Transcript
from toolchat.schemas import is_id_field, leaves

Finders = Mapping[str, Sequence[str]]
"""For each argument that is an id, the tools from whose results the agent has taken it."""

_MIN_LOGS = 2
_VERDICT_TOKENS = 100


class LabelEstimate(Record):
    logs: int
    turns: int
    usage: dict[str, Usage]
    """By model. A judge's is the most that it can be, since it sees only what the other tiers leave."""
    too_long: dict[str, int] = {}
    """For each role that runs in process, the turns whose prompts seem to be past its limit."""

    def describe(self) -> str:
        lines = [f"To label: {self.turns:,} turns in {self.logs:,} logs."]
        for model, used in self.usage.items():
            cost = f", for {used.cost:,.2f}" if used.cost else ""
            tokens = f"about {used.input_tokens:,} tokens in and {used.output_tokens:,} out"
            lines.append(f"{model} gets up to {used.requests:,} requests, with {tokens}{cost}.")
        for role, turns in self.too_long.items():
            lines.append(
                f"About {turns:,} turns are too long for the {role}. Raise {role}.max_prompt_tokens."
            )
        return "\n".join(lines) if self.usage else f"{lines[0]} No teacher or judge is asked."


@dataclass
class LogSurvey:
    logs: int = 0
    one_reply_each: Usage = field(default_factory=Usage)
    """What it takes for a model to reply once at every turn."""
    _prompt_sizes: Counter[int] = field(default_factory=Counter)
    _found_by: Counter[tuple[str, str]] = field(default_factory=Counter)

    def add(self, transcript: Transcript, *, is_labelled: bool) -> None:
        """Take in one log. One that a sample leaves out still shows how the tools are used."""
        self._found_by.update(set(_ids_taken_from_results(transcript.messages)))
        if is_labelled:
            self.logs += 1
            for used in _usage_of_replies(transcript):
                self.one_reply_each += used
                self._prompt_sizes[used.input_tokens] += 1

    @property
    def finders(self) -> Finders:
        found: dict[str, list[str]] = defaultdict(list)
        for (argument, tool), logs in sorted(self._found_by.items()):
            found[argument] += [tool] * (logs >= _MIN_LOGS)
        return {argument: tools for argument, tools in found.items() if tools}

    def estimate(self, config: Config) -> LabelEstimate:
        once, parts = self.one_reply_each, []
        if teacher := config.teacher:
            parts.append({teacher.model: once.at(teacher.price).times(config.label.samples)})
        if judge := config.judge:
            lengths = {"input_tokens": once.tokens + once.output_tokens}
            verdicts = once.model_copy(update=lengths | {"output_tokens": _VERDICT_TOKENS * once.requests})
            parts.append({judge.model: verdicts.at(judge.price).times(2)})  # It reads both orders.
        too_long = {
            name: sum(turns for size, turns in self._prompt_sizes.items() if size > role.max_prompt_tokens)
            for name, role in {"teacher": teacher, "judge": judge}.items()
            if role and not (role.base_url or role.distilabel)
        }
        return LabelEstimate(
            logs=self.logs,
            turns=once.requests,
            usage=total_by_model(parts),
            too_long={name: turns for name, turns in too_long.items() if turns},
        )


def _usage_of_replies(transcript: Transcript) -> Iterator[Usage]:
    sizes = [estimate_tokens(render_reply(message)) for message in transcript.messages]
    before, tools = [0, *accumulate(sizes)], estimate_tokens(str(list(map(tool_row, transcript.tools))))
    for at in (at for at, message in enumerate(transcript.messages) if message.is_target):
        prompt = tools + before[at] - before[max(at - FOR_MODELS, 0)]
        yield Usage(requests=1, input_tokens=prompt, output_tokens=sizes[at])


def _ids_taken_from_results(messages: Sequence[Message]) -> Iterator[tuple[str, str]]:
    """Yield an argument and a tool, wherever a call uses an id that first came in this tool's result."""
    first_given: dict[str, str | None] = {}
    caller = Message(role="assistant")
    for message in messages:
        caller = message if message.calls else caller
        for name, value in (item for call in message.calls for item in call.arguments.items()):
            if (tool := first_given.setdefault(str(value), None)) and is_id_field(name):
                yield name, tool
        if message.answers is not None and caller.calls and not failure_kind(message.content):
            for _, value in leaves(decode_if_json(message.content)):
                first_given.setdefault(str(value), caller.calls[message.answers].name)
        elif message.role in ("system", "user"):
            for word in message.content.split():
                first_given.setdefault(word.strip(".,;:!?\"'()"), None)
