"""The int8 weights that are kept on disk, so that a model is converted once."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock
from huggingface_hub import cached_assets_path
from transformers import AutoConfig, AutoModelForCausalLM
from transformers.utils.hub import cached_file

from toolchat.identity import content_id
from toolchat.models.engine import int8
from toolchat.models.memory import release_memory
from toolchat.progress import track

_LAYERS_PER_MAPPING = 64
"""Weights that have been read stay in memory as long as their file is mapped, so it is mapped afresh."""
_SOURCE = "source"
"""A link, beside the weights, to the folder that they were converted from."""


@contextmanager
def converted_weights(source: str) -> Iterator[Path]:
    """Yield the folder of a model's int8 weights, converted first if it has none or has changed."""
    is_local = Path(source).is_dir()
    home = cached_assets_path(
        "toolhone", "int8", content_id(str(Path(source).resolve()) if is_local else source)
    )
    with FileLock(home / "lock"):
        folder = home / content_id(int8.VERSION, fingerprint(source))
        if not folder.exists():
            _delete_outdated(home)
            partial = folder.with_suffix(".partial")
            partial.mkdir()
            _convert(source, partial)
            if is_local:
                (partial / _SOURCE).symlink_to(Path(source).resolve())
            partial.rename(folder)
        yield folder


def fingerprint(source: str) -> str:
    """Return an id that changes when a model's files do. A Hub model's folder is named for its commit."""
    folder = Path(str(cached_file(source, "config.json"))).parent.resolve()
    files = sorted(filter(Path.is_file, folder.iterdir())) if Path(source).is_dir() else []
    return content_id(
        str(folder), [(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    )


def outline_of(source: str) -> Any:
    """Return the model without weights, from its config alone."""
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    with torch.device("meta"):
        return AutoModelForCausalLM.from_config(config, trust_remote_code=False)


def map_model(source: str) -> Any:
    """Return the model in its stored type. Its weights are then only mapped, and not read until used."""
    return AutoModelForCausalLM.from_pretrained(source, dtype="auto")


def _convert(source: str, folder: Path) -> None:
    model: Any = None
    for number, name in enumerate(track(int8.linear_layers(outline_of(source)), "converting to int8")):
        if number % _LAYERS_PER_MAPPING == 0:
            model = None
            release_memory()
            model = map_model(source)
        int8.convert(name, model.get_submodule(name), folder)


def _delete_outdated(home: Path) -> None:
    """Delete this model's earlier conversions, and those of any model whose folder is gone."""
    links = (folder / _SOURCE for folder in home.parent.glob("*/*"))
    orphans = [link.parent for link in links if link.is_symlink() and not link.exists()]
    for folder in {*filter(Path.is_dir, home.iterdir()), *orphans}:
        shutil.rmtree(folder, ignore_errors=True)  # Another process may be deleting it too.
