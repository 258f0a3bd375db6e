"""Requests to a model, journalled, so that a restart pays only for those that were in flight."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from toolchat.errors import InputError
from toolchat.identity import content_id, hashed_fields
from toolchat.models.chat import ChatModel, ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.outages import ask_until_settled, check_any_answered
from toolchat.models.spending import Budget, Meter, Usage, current_meter, total_by_model
from toolchat.progress import console, track
from toolchat.records import Record
from toolchat.secrets.placeholders import check_known

_CONTROL = "control"
"""The key of control requests, which are journalled only for what they cost."""


class _Entry(Record):
    key: str
    model: str = ""
    completion: ChatResult


def complete_all(
    settings: ModelSettings, requests: Sequence[Request], journal: Path | None
) -> list[ChatResult]:
    """Return the outcome of each request, in order. The model is not loaded unless a request needs it.

    Under a command's meter, an outage or a spent budget is raised, so a failure is a refused request.
    With no meter there is no command to resume, and an outage comes back as failures too.
    """
    if not requests:
        return []
    meter = current_meter()
    journal = journal or (meter.journal if meter else None)
    model_key = content_id(hashed_fields(settings, settings.TRANSPORT))
    keys = [content_id(model_key, request) for request in requests]
    wanted = set(keys)
    outcomes = {entry.key: entry.completion for entry in _entries(journal) if entry.key in wanted}
    pending = {key: request for key, request in zip(keys, requests, strict=True) if key not in outcomes}
    if pending:
        outcomes |= _ask(settings, pending, journal, meter)
    ordered = [outcomes[key] for key in keys]
    if meter:
        check_any_answered(settings, ordered)
    if refused := [outcome for outcome in ordered if isinstance(outcome, RequestFailure)]:
        reason = " ".join(refused[0].reason.split())
        console.print(
            f"{settings.model} gave no reply to {len(refused):,} of {len(keys):,} requests: {reason}"
        )
    return ordered


def check_price(settings: ModelSettings, budget: Budget) -> None:
    """Refuse a cost budget that this model's requests would not count towards."""
    if budget.cost is not None and (settings.base_url or settings.distilabel) and not settings.price:
        remedy = (
            "Give it one in the config, such as price: {input: 0.15, output: 0.6}, with zeros if it is free. "
            "Or use budget.tokens."
        )
        raise InputError("budget.cost", f"the model {settings.model} has no price", remedy)


def resumed_meter(budget: Budget, journal: Path | None) -> Meter:
    """Return the meter of a command with one journal. What earlier tries have spent counts too."""
    return Meter(budget, sum(usage_in(journal).values(), Usage()), journal=journal)


def unpaid_lines(journals: Iterable[Path]) -> Iterator[str]:
    """Yield journals' entries for another to reuse, without the usage that was counted already."""
    for entry in (entry for journal in journals for entry in _entries(journal)):
        unpaid = entry.completion.model_copy(update={"usage": Usage()})
        yield entry.model_copy(update={"completion": unpaid}).model_dump_json()


def _ask(
    settings: ModelSettings, pending: dict[str, Request], journal: Path | None, meter: Meter | None
) -> dict[str, ChatResult]:
    keys, requests = list(pending), list(pending.values())
    finished: Iterator[tuple[int | None, ChatResult]]
    if meter:
        check_price(settings, meter.budget)
        if meter.exceeded:
            raise meter.stop()
        finished = ask_until_settled(_connect(settings), settings, requests, meter)
    else:
        finished = _connect(settings).complete(requests, lambda _: True)
    outcomes: dict[str, ChatResult] = {}
    if journal:
        journal.parent.mkdir(parents=True, exist_ok=True)
    with (journal or Path(os.devnull)).open("a", encoding="utf-8") as file:
        for at, outcome in track(finished, settings.model, total=len(keys)):
            key = _CONTROL if at is None else keys[at]
            outcomes[key] = outcome.model_copy(update={"usage": outcome.usage.at(settings.price)})
            if outcome.usage.requests:  # A refusal that cost nothing is asked again, as limits can change.
                entry = _Entry(key=key, model=settings.model, completion=outcomes[key])
                # The newline comes first, to close a line that a crash left torn.
                file.write("\n" + entry.model_dump_json())
                file.flush()
                if meter:
                    meter.charge(entry.completion.usage)
    if meter and not outcomes.keys() >= pending.keys():
        raise meter.stop()
    return outcomes


def usage_in(journal: Path | None) -> dict[str, Usage]:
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
    check_known(settings.model_dump(), settings.model)
    if settings.distilabel:
        from toolchat.models.distilabel import DistilabelModel

        return DistilabelModel(settings)
    if settings.base_url:
        from toolchat.models.server import ServerModel

        return ServerModel(settings)
    from toolchat.models.local import LocalModel

    return LocalModel(settings)
