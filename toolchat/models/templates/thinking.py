"""Turning a chat template's thinking off, by whichever switch it has."""

from dataclasses import replace
from typing import Any

from toolchat.models.templates import probes
from toolchat.models.templates.source import Template
from toolchat.records import Json

_SWITCHES: tuple[tuple[str, Any, Any], ...] = (
    ("enable_thinking", False, True),
    ("thinking", False, True),
    ("reasoning_effort", "none", "high"),
    ("reasoning_effort", "low", "high"),
    ("reasoning_strength", "low", "high"),
)
"""A variable, its value for the least thinking, and one for more. Its first row that works is used."""
_CLOSINGS = {"<think>\n": "\n</think>\n\n", "<think>": "</think>", "<|channel>thought\n": "<channel|>"}
"""How a prompt may open a thought, and the text that closes it empty."""


def asks_for_thinking(options: Json) -> bool:
    """Whether these template options turn thinking on."""
    if "enable_thinking" in options:
        return bool(options["enable_thinking"])
    return any(options.get(name) not in (None, False, "none") for name, _, _ in _SWITCHES)


def open_thought(prompt: str) -> tuple[str, str]:
    """Return the text with which a prompt leaves a thought open, and that which closes it, or two blanks."""
    return next((pair for pair in _CLOSINGS.items() if prompt.endswith(pair[0])), ("", ""))


def with_closable_thought(template: Template) -> Template:
    """Return a template that always opens a thought with an `enable_thinking` switch, and others as is."""
    _, closing = open_thought(probes.prompt_or_nothing(template, [probes.REQUEST], enable_thinking=False))
    epilogue = (
        f"{{%- if add_generation_prompt and not enable_thinking -%}}{{{{ {closing!r} }}}}{{%- endif -%}}"
    )
    return replace(template, source=template.source + epilogue) if closing else template


def has_switch(template: Template) -> bool:
    return bool(thinking_options(replace(template, options={}), is_on=False))


def thinking_options(template: Template, *, is_on: bool) -> Json:
    """Return the options that turn this template's thinking on, or as far down as it goes."""
    options: Json = {}
    for name, least, more in _SWITCHES:
        if name in options:
            continue
        # A template may print any effort that it is given, though its model knows only a few.
        if least == "none" and "'none'" not in template.source.replace('"', "'"):
            continue
        off, on = (
            probes.prompt_or_nothing(template, [probes.REQUEST], **(options | {name: value}))
            for value in (least, more)
        )
        if not off or off == on:
            continue
        if not is_on:
            options[name] = least
        elif more is True or (on and off == template.prompt([probes.REQUEST], **options)):
            options[name] = more  # An effort is raised only from its least.
    return options
