"""What can be said about a call with no reference: does it fit its schema, and where are its values from?"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from jsonschema import Draft202012Validator

from reward.grading.grounding import is_stated
from toolchat.records import Call, Message, Tool
from toolchat.schemas import leaves


@dataclass(frozen=True)
class Violation:
    kind: Literal["unknown_tool", "missing_argument", "unknown_argument", "wrong_type", "invalid_value"]
    argument: str = ""


def violations(call: Call, tools: Iterable[Tool]) -> list[Violation]:
    tool = next((tool for tool in tools if tool.name == call.name), None)
    return list(dict.fromkeys(_violations(call, tool))) if tool else [Violation("unknown_tool")]


def fits_schemas(message: Message, tools: Sequence[Tool]) -> bool:
    return not message.malformed and not any(violations(call, tools) for call in message.calls)


def unstated(call: Call, text: str) -> list[str]:
    """The arguments that hold a value which `text` does not state."""
    return [
        name
        for name, value in call.arguments.items()
        if not all(is_stated(leaf, text) for _, leaf in leaves(value))
    ]


def given_text(prompt: Iterable[Message]) -> str:
    """All that the assistant has been told, as opposed to what it said itself."""
    return "\n".join(message.content for message in prompt if message.role != "assistant")


def _violations(call: Call, tool: Tool) -> Iterator[Violation]:
    properties = tool.properties
    yield from (Violation("missing_argument", name) for name in tool.required if name not in call.arguments)
    for name, value in call.arguments.items():
        if name not in properties:
            # JSON Schema allows extra keys by default. An API does not, unless it says so.
            if not tool.parameters.get("additionalProperties"):
                yield Violation("unknown_argument", name)
            continue
        for error in Draft202012Validator(properties[name]).iter_errors(value):
            match error.validator:
                case "required":
                    yield Violation("missing_argument", name)
                case "type":
                    yield Violation("wrong_type", name)
                case _:
                    yield Violation("invalid_value", name)
