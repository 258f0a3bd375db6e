"""Drives a distilabel Step without a Pipeline, which could neither resume nor lose just one row."""

import logging
from collections.abc import Iterable
from typing import Any, TypeVar

from toolchat.records import Record, Reject

R = TypeVar("R", bound=Record)

# A Step warns when it is made outside a Pipeline.
logging.getLogger("distilabel.step").setLevel(logging.ERROR)


def generate(step: Any, record: type[R]) -> list[R | Reject]:
    step.load()
    return _results(step, (batch for batch, _ in step.process_applying_mappings()), record)


def process(step: Any, inputs: Iterable[Record], record: type[R]) -> list[R | Reject]:
    step.load()
    rows = [{step.inputs[0]: each.model_dump_json()} for each in inputs]
    return _results(step, step.process_applying_mappings(rows) if rows else [], record)


def _results(step: Any, batches: Iterable[list[dict[str, str]]], record: type[R]) -> list[R | Reject]:
    kept = step.outputs[0]
    return [
        record.model_validate_json(row[kept]) if row[kept] else Reject.model_validate_json(row["reject"])
        for batch in batches
        for row in batch
    ]
