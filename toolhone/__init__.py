"""Verified tool-calling dialogues, preference pairs and a small reward model, from a tool catalogue.
Only the names exported here are public."""

from toolhone.shadowing import check_not_shadowed

check_not_shadowed()

from toolchat.errors import InputError, WorkError  # noqa: E402
from toolhone.api import init, run, status  # noqa: E402

__all__ = ["InputError", "WorkError", "init", "run", "status"]
