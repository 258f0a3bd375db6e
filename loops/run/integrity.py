"""Whether stored files are whole, where no digest can tell: in format 1, or in a replaced model."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic_core import from_json
from safetensors import SafetensorError, safe_open

from loops.run.files import file_digests

_REQUIRED_FILES = {
    "index": ("index.json", "tools.jsonl", "vectors.faiss"),
    "bank": ("bank.json", "examples.jsonl"),
    "model": ("toolhone.json", "config.json", "tokenizer_config.json"),
}


def is_well_formed(path: Path) -> bool:
    """Whether a file, or each file of a folder, is there and can be parsed to its end."""
    digests = file_digests(path)
    is_complete = digests.keys() >= set(_REQUIRED_FILES.get(path.name, ()))
    if path.name in ("model", "student"):
        is_complete = is_complete and holds_weights(path)
    return bool(digests) and is_complete and all(_parses(path / name, digests[name]) for name in digests)


def holds_weights(path: Path) -> bool:
    """Whether this is a folder with a safetensors file in it."""
    return any(path.glob("*.safetensors"))


def is_replaced_model(folder: Path, written: Mapping[str, str]) -> bool:
    """Whether a model that differs from these digests is a whole one, and not the old one short of a file."""
    present = file_digests(folder)
    return holds_weights(folder) and not present.items() <= written.items() and is_well_formed(folder)


@cache
def _parses(file: Path, _digest: str) -> bool:
    """Whether a file can be read to its end in the format that its suffix names."""
    try:
        if file.suffix == ".safetensors":
            safe_open(file, framework="numpy")
        elif file.suffix == ".faiss":
            from retrieval.search.vector_index import VectorIndex

            VectorIndex.from_bytes(file.read_bytes())
        elif file.suffix == ".json":
            from_json(file.read_bytes())
        elif file.suffix == ".jsonl":
            with file.open("rb") as lines:
                for line in lines:
                    from_json(line)
    except (ValueError, RuntimeError, SafetensorError):
        return False
    return True
