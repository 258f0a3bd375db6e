"""The files saved beside a student's weights, and the command that serves it."""

import json
import shlex
from pathlib import Path
from typing import Literal

from loops.run.folder import read_versioned
from toolchat.models.chat_template import ChatTemplate
from toolchat.models.templates import probes
from toolchat.records import Json, Record

MANIFEST = "student.json"
_TOOL_PARSERS = {
    "<function=": "qwen3_coder",
    "</arg_value></tool_call></assistant>": "poolside_v1",
    "</tool_call>\n</assistant>": "poolside_v1",
    "\n<arg_key>": "glm45",
    "<arg_key>": "glm47",
    "<tool_call>": "hermes",
    "<|tool_call>": "gemma4",
    "<|tool_call|>": "granite",
    "<|tool_call_start|>": "lfm2",
    "<function_calls>": "olmo3",
    "<atem:invoke": "muse",
    "DSML\N{FULLWIDTH VERTICAL LINE} invoke": "deepseek_v41",
    "<|content_invoke_tool_json|>": "inkling",
    "to=functions.": "openai",
    "[TOOL_CALLS]": "mistral",
    '"parameters":': "llama3_json",
}
"""vLLM's tool-call parsers. The first marker found in a call, as the template writes it, selects one."""
_CHANNEL_PARSERS = {"openai": "openai_gptoss", "gemma4": "gemma4", "muse": "muse", "inkling": "inkling"}
"""By tool-call parser, the reasoning parser of a model that may write to a channel whatever it is asked."""
_THOUGHT_PARSERS = {
    "glm45": "glm45",
    "glm47": "glm47",
    "poolside_v1": "poolside_v1",
    "deepseek_v41": "deepseek_v41",
    "mistral": "mistral",
}
"""The same for a model that was asked to think. Those not listed think in `<think>` tags."""
_CARD = """\
# A student of toolhone's

Merged weights, with a chat template that renders tools and calls. From this folder, serve it with:

```sh
{command}
```

Give it the system prompt and the tools that it was trained with.
"""


class StudentManifest(Record):
    format_version: Literal[1] = 1
    tool_call_parser: str | None
    """None if its calls are in a format that toolhone knows no parser for."""
    reasoning_parser: str | None = None
    template_options: Json = {}
    """The `chat_template_kwargs` that it was trained with. Its template has them as defaults too."""


def describe_serving(template: ChatTemplate) -> StudentManifest:
    """Return how vLLM must be set up for a student with this template."""
    call = template.completion([probes.REQUEST], [probes.TOOL], probes.ONE_CALL)
    parser = next((name for marker, name in _TOOL_PARSERS.items() if marker in call), "")
    for_tags = "qwen3" if "</think>" in template.tokenizer.get_added_vocab() else "olmo3"  # Tokens, or text.
    # With thinking off, a parser that waits for `</think>` would take the whole reply for reasoning.
    for_thoughts = _THOUGHT_PARSERS.get(parser, for_tags) if template.thinks else None
    return StudentManifest(
        tool_call_parser=parser or None,
        reasoning_parser=_CHANNEL_PARSERS.get(parser, for_thoughts),
        template_options=template.options,
    )


def write_serving_files(folder: Path, template: ChatTemplate) -> None:
    manifest = describe_serving(template)
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    (folder / "README.md").write_text(_CARD.format(command=serve_command(folder, ".")), encoding="utf-8")


def serve_command(folder: Path, served_from: str | None = None) -> str:
    """Return the `vllm serve` command for a saved student. `served_from` stands for its folder in it."""
    manifest = read_versioned(StudentManifest, folder / MANIFEST)
    options = ["--enable-auto-tool-choice", "--tool-call-parser", manifest.tool_call_parser or "PARSER"]
    if manifest.reasoning_parser:
        options += ["--reasoning-parser", manifest.reasoning_parser]
    if manifest.template_options:
        options += ["--default-chat-template-kwargs", json.dumps(manifest.template_options)]
    # Otherwise vLLM renders some models without their template, and hands others their text in parts.
    options += ["--tokenizer-mode", "hf", "--chat-template-content-format", "string"]
    return shlex.join(["vllm", "serve", served_from or str(folder), *options])
