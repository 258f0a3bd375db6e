"""Drives a distilabel Step without a Pipeline, which could neither resume nor lose just one row."""

import logging
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from loops.run.streams import batches
from toolchat.records import Record, Reject

R = TypeVar("R", bound=Record)

# A Step warns when it is made outside a Pipeline.
logging.getLogger("distilabel.step").setLevel(logging.ERROR)


def generate(step: Any, record: type[R]) -> Iterator[list[R | Reject]]:
    step.load()
    for batch, _ in step.process_applying_mappings():
        yield _results(step, [batch], record)


def process(step: Any, inputs: Iterable[Record], record: type[R]) -> Iterator[tuple[int, list[R | Reject]]]:
    """For each batch, how many rows went in, and what came out."""
    step.load()
    for rows in batches({step.inputs[0]: each.model_dump_json()} for each in inputs):
        yield len(rows), _results(step, step.process_applying_mappings(rows), record)


def _results(step: Any, made: Iterable[list[dict[str, str]]], record: type[R]) -> list[R | Reject]:
    kept = step.outputs[0]
    return [
        record.model_validate_json(row[kept]) if row[kept] else Reject.model_validate_json(row["reject"])
        for batch in made
        for row in batch
    ]
