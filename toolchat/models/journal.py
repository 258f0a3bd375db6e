"""Requests to a model, journalled, so that a restart pays only for those that were in flight."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from toolchat.identity import content_id
from toolchat.models.chat import ChatModel, Completion, ModelSettings, Outcome, Request
from toolchat.progress import track
from toolchat.records import Record


class _Entry(Record):
    key: str
    completion: Completion


def complete_all(settings: ModelSettings, requests: Sequence[Request], journal: Path | None) -> list[Outcome]:
    """The outcome of each request, in order. The model is not loaded unless a request needs it."""
    model_key = settings.model_dump(exclude=settings.TRANSPORT)
    keys = [content_id(model_key, request) for request in requests]
    outcomes = _read(journal) if journal and journal.exists() else {}
    pending = [at for at, key in enumerate(keys) if key not in outcomes]
    if pending:
        finished = _connect(settings).complete([requests[at] for at in pending])
        with (journal or Path(os.devnull)).open("a", encoding="utf-8") as file:
            for position, outcome in track(finished, settings.model, total=len(pending)):
                key = keys[pending[position]]
                outcomes[key] = outcome
                if isinstance(outcome, Completion):
                    # The newline comes first, to close a line that a crash left torn.
                    file.write("\n" + _Entry(key=key, completion=outcome).model_dump_json())
                    file.flush()
    return [outcomes[key] for key in keys]


def _read(journal: Path) -> dict[str, Outcome]:
    outcomes: dict[str, Outcome] = {}
    with journal.open("rb") as lines:
        for line in lines:
            with suppress(ValidationError):
                entry = _Entry.model_validate_json(line)
                outcomes[entry.key] = entry.completion
    return outcomes


def _connect(settings: ModelSettings) -> ChatModel:
    if settings.base_url:
        from toolchat.models.server import ServerModel

        return ServerModel(settings)
    from toolchat.models.local import LocalModel

    return LocalModel(settings)
