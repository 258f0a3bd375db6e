"""The voices of a user whose lines are only known as the episode goes: stored wording, or a model's."""

from collections.abc import Sequence
from dataclasses import dataclass

from synth.episodes.model_agent import Ask
from synth.episodes.rollout import Episode
from synth.lines import Lines
from synth.pausing import Pausing
from synth.wording.phrasebook import Voice
from synth.wording.plain import plain_text
from synth.wording.templates import says_value
from synth.writers.prompts import VOICE, wording_request, wordings_in
from synth.writers.whole import Style
from toolchat.identity import seed_from
from toolchat.models.chat import ModelSettings


def stored_text(voice: Voice, lines: Lines) -> str:
    """Return a message in a phrasebook's words. A line that it lacks is put plainly."""
    *first, last = (voice.say([line]) or plain_text([line]) for line in lines)
    return " ".join([*(f"{text}." if text[-1].isalnum() else text for text in first), last])


@dataclass(frozen=True)
class ModelVoice:
    model: ModelSettings
    style: Style
    seed: str

    def reword(self, lines: Lines, episode: Episode) -> Pausing[str | None]:
        """Return the model's words for the user's next message, or None if they lack one of its values."""
        style, earlier = self.style, episode.messages[-1]
        context = (
            f"The customer is {style.persona}."
            if earlier.role == "system"
            else f"Assistant: {earlier.content}"
        )
        brief = f"{context}\nReword: {plain_text(lines, is_quoting=True)}"
        seed = seed_from(self.seed, len(episode.messages))
        [result] = yield [Ask(self.model, wording_request(VOICE, brief, style.tone, style.language, seed))]
        return _first_with_values(wordings_in(result, VOICE), lines)


def _first_with_values(versions: Sequence[str], lines: Lines) -> str | None:
    slots = [slot for line in lines for slot in line.slots if slot.text]
    # A small model may spread one message over its versions.
    for text in (*versions, " ".join(versions)):
        if text.strip() and all(says_value(text, slot) for slot in slots):
            return text.strip()
    return None
