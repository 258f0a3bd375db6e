"""Choose the preludes that a chat template needs, by what it does with the probes."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from jinja2 import TemplateError

from toolchat.formats.replies import parse_reply
from toolchat.models.templates import probes
from toolchat.models.templates.endings import Endings, find_endings
from toolchat.models.templates.source import TAG, Template

ToolSupport = Literal["native", "calls", "serial", "tools"]
"""`native`, or the name of the prelude that supplies what the template lacks."""


class _CallSyntax(NamedTuple):
    opening: str
    separator: str
    closing: str
    arguments_key: str | None
    """None for calls in Python's syntax."""


_CALL_SYNTAXES = {
    "<tool_call>": _CallSyntax(
        "<tool_call>\n", "\n</tool_call>\n<tool_call>\n", "\n</tool_call>", "arguments"
    ),
    "<|tool_call|>": _CallSyntax("<|tool_call|>[", ", ", "]", "arguments"),
    "<|tool_call_start|>": _CallSyntax("<|tool_call_start|>[", ", ", "]<|tool_call_end|>", None),
    '{"name": function name, "parameters"': _CallSyntax("", "; ", "", "parameters"),
}
"""By what announces each: the prompt's instruction, or else a token of the vocabulary."""


class Adapted(NamedTuple):
    template: Template
    support: ToolSupport
    endings: Endings


def adapt(template: Template, declared_ends: Collection[int]) -> Adapted:
    """Return the template with the least help under which it passes the probes.

    If none is enough, raises `TemplateError` with the fault that the most help leaves."""
    if probes.REQUEST.content not in template.prompt([probes.REQUEST]):
        raise TemplateError("it drops a message whose content is plain text")
    for support, candidate in _candidates(_with_any_roles(template)):
        try:
            probes.check_history(candidate)
            endings = find_endings(candidate, declared_ends)
            _check_replies(candidate, endings)
        except TemplateError as error:
            fault = error
        else:
            return Adapted(_with_calling_instruction(_with_results_last(candidate)), support, endings)
    raise fault


def _with_any_roles(template: Template) -> Template:
    """Return the template, made to take system messages, and the speakers in any order."""
    system, request, answer = probes.SYSTEM, probes.REQUEST, probes.ANSWER
    takes_system = system.content in probes.prompt_or_nothing(template, [system, request])
    with_two = probes.prompt_or_nothing(template, [system, request, answer, system, request])
    if not (takes_system and probes.prompt_or_nothing(template, [request, request])):
        template = template.with_prelude("alternation")
    if with_two.count(system.content) == 2:
        return template
    return template.with_prelude("system", system_messages=int(takes_system))


def _candidates(template: Template) -> Iterator[tuple[ToolSupport, Template]]:
    prompt = probes.prompt_or_nothing(template, [probes.REQUEST], [probes.TOOL])
    if probes.TOOL.description in prompt:
        yield "native", template
        for place in (prompt, template.tokenizer.get_added_vocab()):
            for marker, syntax in _CALL_SYNTAXES.items():
                if marker in place:
                    yield "calls", template.with_prelude("calls", call_syntax=syntax._asdict())
        yield "serial", template.with_prelude("serial")
    yield "tools", template.with_prelude("tools")


def _check_replies(template: Template, endings: Endings) -> None:
    """Raise `TemplateError` unless parsing undoes the rendering of an answer and of a call."""
    for kind, reply in {"an answer": probes.ANSWER, "a call": probes.QUOTING_CALL}.items():
        text, _ = endings.split(template, reply, [probes.TOOL])
        if parse_reply(text, [probes.TOOL]) != reply:
            raise TemplateError(f"it writes {kind} as {text!r}, which cannot be read back")


def _with_results_last(template: Template) -> Template:
    """Return the template, made to leave the turn open after a result if words came with the call."""
    call = probes.ONE_CALL.model_copy(update={"content": probes.ANSWER.content})
    prompt = probes.prompt_or_nothing(template, [probes.REQUEST, call, probes.RESULTS[0]], [probes.TOOL])
    is_sound = prompt and call.content not in prompt.partition(probes.RESULTS[0].content)[2]
    return template if is_sound else template.with_prelude("prose")


def _with_calling_instruction(template: Template) -> Template:
    """Return the template, made to keep its calling instruction if a system message would replace it."""
    tools = [probes.TOOL]
    replaced = template.prompt([probes.SYSTEM, probes.REQUEST], tools)
    before, _, after = replaced.partition(probes.SYSTEM.content)
    default = template.prompt([probes.REQUEST], tools)
    if not (default.startswith(before) and default.endswith(after)):
        return template
    instruction = default[len(before) : len(default) - len(after)]
    call_tags = TAG.findall(template.turn(probes.ONE_CALL, tools))
    is_lost = any(tag in instruction and tag not in replaced for tag in call_tags)
    return template.with_prelude("instruction", calling_instruction=instruction) if is_lost else template
