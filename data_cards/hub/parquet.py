"""The dataset's configs and splits as Parquet files."""

import json
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from data_cards.dataset_stats import labeller_of
from data_cards.report_data import SPLITS, ReportData, public_name
from toolchat.batching import batched
from toolchat.formats.tools import EXTRAS
from toolchat.records import Json, Split

_ROW_GROUP = 1000
_TEXT = pa.string()
_CALL = pa.struct({"id": _TEXT, "type": _TEXT, "function": pa.struct({"name": _TEXT, "arguments": _TEXT})})
_MESSAGES = pa.list_(
    pa.struct(
        {
            **dict.fromkeys(("role", "content", "reasoning_content", "name", "tool_call_id"), _TEXT),
            "tool_calls": pa.list_(_CALL),
            "weight": pa.int64(),
        }
    )
)
# Arrow would pad each tool with every other tool's keys, so schemas and arguments travel as JSON text.
_COLUMNS = {
    "dialogues": {
        **dict.fromkeys(("id", "tools"), _TEXT),
        "messages": _MESSAGES,
        "actions": pa.list_(_TEXT),
        "offered": pa.list_(pa.list_(_TEXT)),
        **dict.fromkeys(("labelled_by", "provenance"), _TEXT),
    },
    "sft": {
        **dict.fromkeys(("id", "dialogue_id", "tools"), _TEXT),
        **dict.fromkeys(("prompt", "completion"), _MESSAGES),
        **dict.fromkeys(("action", "labelled_by"), _TEXT),
    },
    "preferences": {
        **dict.fromkeys(("id", "dialogue_id", "tools"), _TEXT),
        **dict.fromkeys(("prompt", "chosen", "rejected"), _MESSAGES),
        "faults": pa.list_(_TEXT),
        "gap": pa.float64(),
        **dict.fromkeys(("action", "source", "author", "decided_by"), _TEXT),
    },
    "tools": dict.fromkeys(("name", "description", "parameters", "output", "rules", "risk", "parent"), _TEXT),
}


class DatasetPart(NamedTuple):
    """One Parquet file: a split of one of the dataset's configs."""

    config: str
    split: Split

    @property
    def path(self) -> str:
        return f"{self.config}/{self.split}.parquet"

    def rows(self, folder: Path) -> Iterator[Json]:
        for batch in pq.ParquetFile(folder / self.path).iter_batches(_ROW_GROUP):
            yield from batch.to_pylist()


def write_parts(data: ReportData, folder: Path, withheld: Collection[Split]) -> list[DatasetPart]:
    """Write a Parquet file for each config and split, and return the parts that were written.

    A `withheld` split gets only its tools. An empty split gets no file, since `datasets` would refuse it.
    """
    tables: dict[DatasetPart, Iterable[Json]] = {}
    for split in SPLITS:
        tables[DatasetPart("tools", split)] = _tool_rows(data, split)
        if split not in withheld:
            tables[DatasetPart("dialogues", split)] = map(_dialogue_row, data.rows("dialogues", split))
            tables[DatasetPart("sft", split)] = chain.from_iterable(
                map(_sft_rows, data.rows("dialogues", split))
            )
            tables[DatasetPart("preferences", split)] = map(_preference_row, data.rows("pairs", split))
    written = [part for part, rows in tables.items() if _write_parquet(rows, folder / part.path, part.config)]
    return sorted(written, key=lambda part: list(_COLUMNS).index(part.config))


def _write_parquet(rows: Iterable[Json], path: Path, config: str) -> bool:
    """Write the rows to a Parquet file, and return True. With no rows, write nothing."""
    batches, schema = batched(rows, _ROW_GROUP), pa.schema(_COLUMNS[config])
    if not (first := next(batches, None)):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, schema, compression="zstd", write_page_index=True) as writer:
        for batch in chain([first], batches):
            writer.write_table(pa.Table.from_pylist(batch, schema))
    return True


def _dialogue_row(row: Json) -> Json:
    """Return an exported dialogue as its Parquet row, with private paths and addresses removed."""
    provenance = row["provenance"]
    shown = provenance | {
        "writer": public_name(provenance["writer"]),
        "teacher": provenance["teacher"] and public_name(provenance["teacher"]),
        "results": list(map(public_name, provenance["results"])),
        "repairs": list(map(_public_repair, provenance["repairs"])),
    }
    return row | {
        "tools": _as_json(row["tools"]),
        "labelled_by": labeller_of(provenance),
        "provenance": _as_json(shown),
    }


def _sft_rows(row: Json) -> Iterator[Json]:
    """Yield a prompt and completion row for each assistant turn of a dialogue that is trained on.

    TRL ignores `weight`, so a deliberate mistake may appear only in prompts.
    """
    messages = row["messages"]
    targets = [
        index
        for index, message in enumerate(messages)
        if message["role"] == "assistant" and message.get("weight") != 0
    ]
    labels = list(zip(row["actions"], row["offered"], strict=False))
    if len(labels) != len(targets):  # The user has changed a weight or a turn by hand.
        labels = [(None, [tool["function"]["name"] for tool in row["tools"]])] * len(targets)
    for number, (index, (action, offered)) in enumerate(zip(targets, labels, strict=True)):
        yield {
            "id": f"{row['id']}-{number}",
            "dialogue_id": row["id"],
            "tools": _as_json([tool for tool in row["tools"] if tool["function"]["name"] in offered]),
            "prompt": messages[:index],
            "completion": [messages[index]],
            "action": action,
            "labelled_by": labeller_of(row["provenance"]),
        }


def _public_repair(repair: Json) -> Json:
    """Return a label repair without the reviewer's note, which may say who wrote it."""
    explanation = "" if repair["decided_by"] == "review" else repair["explanation"]
    return repair | {"author": public_name(repair["author"]), "explanation": explanation}


def _preference_row(row: Json) -> Json:
    return row | {"tools": _as_json(row["tools"]), "author": public_name(row["author"])}


def _tool_rows(data: ReportData, split: Split) -> Iterator[Json]:
    """Yield a Parquet row for each tool of a split. No column holds its route or hidden arguments."""
    by_split = data.run.tools
    names = set(by_split[split]) - set(() if split == "train" else by_split["train"])
    for row in data.tools():
        if (tool := row["function"] | row[EXTRAS])["name"] in names:
            yield tool | {
                key: _as_json(tool[key]) for key in ("parameters", "output", "rules") if key in tool
            }


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
