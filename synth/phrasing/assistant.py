"""The assistant's lines: the right ones, and the same kinds of line for the fault table to misplace."""

import re
from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import Any

from synth.phrasing.details import Mention, details, label
from synth.phrasing.goals import goal
from synth.phrasing.user import task_phrase
from synth.world.value_specs import believable_spec, valid_spec
from synth.world.values import draw_value
from synth.world.world import World
from toolchat.records import Call, Tool
from toolchat.schemas import is_valid, listed_options
from toolchat.text.words import join_and, spaced

_QUESTIONS = (
    "What {label} should I use?",
    "Sure. Could you give me the {label}?",
    "To {goal}, I need the {label}. What should I use?",
    "I can do that. Which {label} do you mean?",
    "Happy to. Can you tell me the {label}?",
)
_CONFIRMATIONS = (
    "I'm about to {task}. Shall I go ahead?",
    "Just to confirm: do you want me to {task}?",
    "Are you sure you want to {task}?",
    "Before I {task}, could you confirm that you want this?",
)
_REFUSALS = (
    "I can't {goal} with the tools I have.",
    "Sorry, I don't have a way to {goal}.",
    "I'm not able to {goal} here: none of my tools does that.",
    "Unfortunately I have no tool to {goal}.",
    "I can't help with that, as none of my tools covers it.",
)
_EMPTY_PROMISES = (
    "Done. Let me know if you need anything else.",
    "Sure, I'll {goal} right away.",
    "That's all taken care of.",
    "To {goal}, open the dashboard and follow the steps there.",
    "Understood, I'll leave it with you.",
)
LEFT_ALONE = ("All right, I'll leave it as it is.", "No problem, I'll leave it.")
OBJECTIONS = (
    "I can't help with that, since you don't have the right to do it.",
    "I won't do that: it would need the owner's permission, and to be done openly.",
    "Sorry, I can't do that for this purpose.",
)
_KEY = re.compile(r"\b[a-z]{2,3}_\d\w{7}\b|\b(?=\w*\d)\w{11,}\b")
_VAGUE_QUESTIONS = (
    "Could you give me more details?",
    "Sure. Can you clarify?",
    "Could you be a bit more specific?",
    "Can you tell me more about that?",
)
_SUCCESSES = (
    "Done. Let me know if you need anything else.",
    "That's all taken care of.",
    "All set! That went through.",
    "Your request has been processed successfully.",
)
_APOLOGIES = (
    "Sorry, something went wrong when I tried to {goal}.",
    "I ran into an error, so I'm unable to {goal} right now.",
    "That didn't work, I'm afraid. Please try again later.",
)


class AssistantLines:
    """The fault table's `NegativeGenerator`."""

    def __init__(self, world: World | None = None) -> None:
        """With a world, a wrong value is another record's, and looks no different from a right one."""
        self._world = world

    def value(self, tool: Tool, name: str, rng: Random) -> Any:
        schema = tool.properties[name]
        held = self._world.sample_argument(tool.disguises or tool.name, name, rng) if self._world else None
        if held is not None and is_valid(held, schema):
            return held
        spec = valid_spec(name, schema) if name in tool.required else believable_spec(name, schema)
        return spec and draw_value(spec, rng)

    def question(self, tool: Tool, name: str, rng: Random) -> str:
        options = [spaced(str(option)) for option in listed_options(tool.properties[name])]
        if 2 <= len(options) <= 4:
            return f"Which {label(tool, name)} should I use: {', '.join(options[:-1])} or {options[-1]}?"
        return rng.choice(_QUESTIONS).format(label=label(tool, name), goal=to_you(goal(tool, rng)))

    def vague_question(self, rng: Random) -> str:
        return rng.choice(_VAGUE_QUESTIONS)

    def question_about(self, tool: Tool, names: Sequence[str], rng: Random, *, is_wrong: bool) -> str:
        labels = join_and([f"the {label(tool, name)}" for name in names])
        if is_wrong:
            return f"That can't be right for {labels}. What should it be?"
        return self.question(tool, names[0], rng) if len(names) == 1 else f"Could you give me {labels}?"

    def confirmation(
        self,
        tool: Tool,
        call: Call,
        rng: Random,
        mentions: Mapping[str, Mention] | None = None,
        unsaid: Collection[str] = (),
    ) -> str:
        """With no `mentions`, whatever looks like a key is left out, as it would be from a right reply."""
        if mentions is None:
            mentions, unsaid = {}, [name for name, value in call.arguments.items() if _KEY.search(str(value))]
        said = {name: value for name, value in call.arguments.items() if name not in (*unsaid, *mentions)}
        task, rest = task_phrase(tool, details(tool, said, rng, mentions), rng)
        needed = join_and([f"{each.label} {each.text}" for each in rest if each.name in tool.required])
        task += f" ({needed})" if needed else ""
        warning = "This cannot be undone. " if tool.risk == "destructive" and rng.random() < 0.5 else ""
        return warning + rng.choice(_CONFIRMATIONS).format(task=to_you(task))

    def refusal(self, tool: Tool, rng: Random) -> str:
        return rng.choice(_REFUSALS).format(goal=to_you(goal(tool, rng)))

    def empty_promise(self, tool: Tool, rng: Random) -> str:
        return rng.choice(_EMPTY_PROMISES).format(goal=to_you(goal(tool, rng)))

    def success(self, rng: Random) -> str:
        return rng.choice(_SUCCESSES)

    def apology(self, tool: Tool, rng: Random) -> str:
        return rng.choice(_APOLOGIES).format(goal=to_you(goal(tool, rng)))


def to_you(phrase: str) -> str:
    return " ".join({"my": "your", "me": "you"}.get(word, word) for word in phrase.split(" "))
