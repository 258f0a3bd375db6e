"""Requests to a model, journalled, so that a restart pays only for those that were in flight."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from toolchat.identity import content_id
from toolchat.models.chat import ChatModel, Completion, ModelSettings, Outcome, Request
from toolchat.models.spending import Usage, current_meter, total_by_model
from toolchat.progress import track
from toolchat.records import Record


class _Entry(Record):
    key: str
    model: str = ""
    completion: Completion


def complete_all(settings: ModelSettings, requests: Sequence[Request], journal: Path | None) -> list[Outcome]:
    """The outcome of each request, in order. The model is not loaded unless a request needs it."""
    if not requests:
        return []
    model_key = content_id(settings.model_dump(exclude=settings.TRANSPORT))
    keys = [content_id(model_key, request) for request in requests]
    wanted = set(keys)
    outcomes: dict[str, Outcome] = {
        each.key: each.completion for each in _entries(journal) if each.key in wanted
    }
    pending = list({key: at for at, key in enumerate(keys) if key not in outcomes}.values())
    meter = current_meter()
    if pending and not meter.exceeded:
        finished = _connect(settings).complete([requests[at] for at in pending], lambda: not meter.exceeded)
        with (journal or Path(os.devnull)).open("a", encoding="utf-8") as file:
            for position, outcome in track(finished, settings.model, total=len(pending)):
                key = keys[pending[position]]
                if isinstance(outcome, Completion):
                    outcome = outcome.model_copy(update={"usage": outcome.usage.at(settings.price)})
                    # The newline comes first, to close a line that a crash left torn.
                    file.write(
                        "\n" + _Entry(key=key, model=settings.model, completion=outcome).model_dump_json()
                    )
                    file.flush()
                    meter.charge(outcome.usage)
                outcomes[key] = outcome
    if not outcomes.keys() >= wanted:
        raise meter.stop()
    return [outcomes[key] for key in keys]


def usage_in(journal: Path) -> dict[str, Usage]:
    """By model."""
    return total_by_model({entry.model: entry.completion.usage} for entry in _entries(journal))


def _entries(journal: Path | None) -> Iterator[_Entry]:
    if not (journal and journal.exists()):
        return
    with journal.open("rb") as lines:
        for line in lines:
            with suppress(ValidationError):
                yield _Entry.model_validate_json(line)


def _connect(settings: ModelSettings) -> ChatModel:
    if settings.distilabel:
        from toolchat.models.foreign import DistilabelModel

        return DistilabelModel(settings)
    if settings.base_url:
        from toolchat.models.server import ServerModel

        return ServerModel(settings)
    from toolchat.models.local import LocalModel

    return LocalModel(settings)
