"""The files that `toolhone init` writes."""

import json
import os
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from loops.preflight import MIN_TOOLS_TO_SPLIT
from retrieval.catalogue.reading import read_catalogue
from retrieval.catalogue.sources import is_live, with_absolute_paths
from toolchat.errors import InputError


def write_starter(folder: Path, sources: Sequence[str]) -> Path:
    """Write a starter toolhone.yaml, with an example catalogue if there are no sources. Return its path."""
    config, example = folder / "toolhone.yaml", folder / "catalogue.yaml"
    is_small = sources and len(read_catalogue(sources).tools) < MIN_TOOLS_TO_SPLIT
    paths = [_relative_to(folder, source) for source in sources] or [example.name]
    template = Template((files(__name__) / config.name).read_text(encoding="utf-8"))
    split = "conversations" if is_small else "tools"
    contents = {config: template.substitute(tools=json.dumps(paths, ensure_ascii=False), split=split)}
    if not sources:
        contents[example] = (files(__name__) / example.name).read_text(encoding="utf-8")

    for path in contents:
        if path.exists():
            raise InputError(path, "this file exists already", "Move it, or name another folder.")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in contents.items():
            path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(folder, f"cannot be written: {error.strerror}", "Name another folder.") from error
    return config


def _relative_to(folder: Path, source: str) -> str:
    """Return a catalogue source as a config in `folder` must name it: a relative path, or a live source."""
    absolute = with_absolute_paths(source, Path.cwd())
    return absolute if is_live(source) else os.path.relpath(absolute, folder.resolve())
