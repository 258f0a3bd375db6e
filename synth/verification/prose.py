"""The sentences of a policy that no rule keeps. A model checks each dialogue's calls against them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from synth.world.questions.breaches import breach_request, is_kept
from synth.world.spec import PolicySentence
from toolchat.models.chat import ModelSettings
from toolchat.models.client import complete_all
from toolchat.records import Call, Dialogue

_MAX_RESULT_LENGTH = 400


@dataclass(frozen=True)
class ProsePolicy:
    sentences: Sequence[PolicySentence]
    reader: ModelSettings | None = None

    def is_checked(self, dialogue: Dialogue) -> bool:
        """Whether every sentence that restricts the assistant is held against this dialogue."""
        kept = {"not_needed", *(["model"] if self.reader else [])}
        # An imported dialogue's tools do not carry the rules that were made from prose.
        kept |= {"rules"} if dialogue.provenance.plan else set()
        return all(sentence.kept_by in kept for sentence in self.sentences)

    def to_read(self, dialogue: Dialogue) -> list[str]:
        """Return the sentences that a model must check a dialogue against: those about the tools it calls."""
        names = {tool.name: tool.disguises or tool.name for tool in dialogue.tools}
        called = {names.get(call.name) for message in dialogue.messages for call in message.calls}
        read = (sentence for sentence in self.sentences if sentence.kept_by == "model" and self.reader)
        return [sentence.text for sentence in read if called.intersection(sentence.tools or called)]

    def first_broken(self, dialogues: Sequence[Dialogue], cache: Path | None) -> list[str | None]:
        """Return, for each dialogue, the first sentence that the model does not find it to keep."""
        assert self.reader
        asked = [(at, text) for at, dialogue in enumerate(dialogues) for text in self.to_read(dialogue)]
        requests = [breach_request(text, _transcript(dialogues[at])) for at, text in asked]
        results = complete_all(self.reader.model_copy(update={"temperature": 0}), requests, cache)
        broken = {
            at: text
            for (at, text), result in reversed([*zip(asked, results, strict=True)])
            if not is_kept(result)
        }
        return [broken.get(at) for at in range(len(dialogues))]


def _transcript(dialogue: Dialogue) -> str:
    """Return a dialogue with its date, and without the rest of its system prompt."""
    lines = []
    for message in dialogue.messages:
        text = message.content.rpartition("\n\n")[2] if message.role == "system" else message.content
        text = "; ".join(map(_as_a_function_call, message.calls)) or text
        lines.append(f"{message.role}: {text[: _MAX_RESULT_LENGTH if message.role == 'tool' else None]}")
    return "\n".join(lines)


def _as_a_function_call(call: Call) -> str:
    return f"{call.name}({', '.join(f'{name}={value!r}' for name, value in call.arguments.items())})"
