"""A short dialogue whose every part can be looked for in a rendered prompt."""

from collections.abc import Sequence
from typing import Any

from jinja2 import TemplateError

from toolchat.models.templates.source import Template
from toolchat.records import Call, Message, Tool

_PROPERTIES = {
    "word": {"type": "string", "description": "A word."},
    "count": {"type": "integer", "description": "A count."},
}
TOOL = Tool(
    name="probe",
    description="Probe-description",
    parameters={"type": "object", "properties": _PROPERTIES, "required": ["word"]},
)
SYSTEM = Message(role="system", content="Probe-system")
REQUEST = Message(role="user", content="Probe-request")
ANSWER = Message(role="assistant", content="Probe-answer")
_CALLS = (
    Call(name="probe", arguments={"word": "Probe-first", "count": 1}),
    Call(name="probe", arguments={"word": "Probe-second"}),
)
ONE_CALL = Message(role="assistant", calls=_CALLS[:1])
TWO_CALLS = Message(role="assistant", calls=_CALLS)
QUOTING_CALL = Message(
    role="assistant", calls=(Call(name="probe", arguments={"word": 'It\'s "one"\nor two', "count": 1}),)
)
RESULTS = tuple(Message(role="tool", content=f"Probe-result-{at}", answers=at) for at in range(2))


def prompt_or_nothing(
    template: Template, messages: Sequence[Message], tools: Sequence[Tool] = (), **options: Any
) -> str:
    """Return the prompt, or an empty text if the template refuses it."""
    try:
        return template.prompt(messages, tools, **options)
    except TemplateError:
        return ""


def check_history(template: Template) -> None:
    """Raise `TemplateError` unless a prompt shows the tools and each earlier message, call and result."""
    parts = {
        "the user's messages": [REQUEST.content],
        "the system message": [SYSTEM.content],
        "the tools": [TOOL.description],
        "earlier calls": [call.arguments["word"] for call in _CALLS],
        "the results of calls": [result.content for result in RESULTS],
    }
    after_results = [SYSTEM, REQUEST, TWO_CALLS, *RESULTS]
    for messages in (after_results, [*after_results, ANSWER, Message(role="user", content="Thanks.")]):
        prompt = template.prompt(messages, [TOOL])
        for part, texts in parts.items():
            if not all(text in prompt for text in texts):
                raise TemplateError(f"it drops {part}")
