"""The files saved beside a student's weights, and the command that serves it."""

import shlex
from importlib.resources import files
from pathlib import Path
from typing import Literal

from loops.run.folder import read_versioned
from toolchat.records import Record

MANIFEST = "student.json"
TOOLS_PRELUDE = files(__package__) / "tools.jinja"
"""Goes before a chat template that would drop tools and calls."""
_PARSERS = {
    "<function=": "qwen3_coder",
    "<tool_call>": "hermes",
    "[TOOL_CALLS]": "mistral",
    '"parameters":': "llama3_json",
}
"""vLLM's tool-call parsers. The first marker found in the template's call selects one."""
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


def write_serving_files(folder: Path, sample_call: str) -> None:
    manifest = StudentManifest(
        tool_call_parser=next((name for marker, name in _PARSERS.items() if marker in sample_call), None)
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
    (folder / "README.md").write_text(_CARD.format(command=serve_command(folder, ".")), encoding="utf-8")


def serve_command(folder: Path, served_from: str | None = None) -> str:
    """Return the `vllm serve` command for a saved student. `served_from` stands for its folder in it."""
    parser = read_versioned(StudentManifest, folder / MANIFEST).tool_call_parser or "PARSER"
    options = ["--enable-auto-tool-choice", "--tool-call-parser", parser]
    return shlex.join(["vllm", "serve", served_from or str(folder), *options])
