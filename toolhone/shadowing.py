"""toolhone's packages have everyday names, and a user's own `reward.py` can hide one."""

from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("loops", "data_cards", "synth", "reward", "retrieval", "toolchat")


def check_not_shadowed() -> None:
    """Raise ImportError if a user's module on the import path hides one of toolhone's packages."""
    home = Path(__file__).resolve().parents[1]
    for name in _PACKAGES:
        spec = find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() != home / name / "__init__.py":
            raise ImportError(
                f"{spec.origin} hides toolhone's own package `{name}`. "
                "Rename it, or start Python with -P to keep your folder off the import path."
            )
