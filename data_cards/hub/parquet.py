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
    config: str
    split: Split

    @property
    def path(self) -> str:
        return f"{self.config}/{self.split}.parquet"

    def rows(self, folder: Path) -> Iterator[Json]:
        for batch in pq.ParquetFile(folder / self.path).iter_batches(_ROW_GROUP):
            yield from batch.to_pylist()


def write_parts(dossier: ReportData, folder: Path, withheld: Collection[Split]) -> list[DatasetPart]:
    """Write each config's splits, but no dialogue or pair of a `withheld` one, and return those written.

    `datasets` refuses an empty split, so one gets no file.
    """
    tables: dict[DatasetPart, Iterable[Json]] = {}
    for split in SPLITS:
        tables[DatasetPart("tools", split)] = _tools(dossier, split)
        if split not in withheld:
            tables[DatasetPart("dialogues", split)] = map(_dialogue, dossier.rows("dialogues", split))
            tables[DatasetPart("sft", split)] = chain.from_iterable(
                map(_turns, dossier.rows("dialogues", split))
            )
            tables[DatasetPart("preferences", split)] = map(_pair, dossier.rows("pairs", split))
    written = [part for part, rows in tables.items() if _write(rows, folder / part.path, part.config)]
    return sorted(written, key=lambda part: list(_COLUMNS).index(part.config))


def _write(rows: Iterable[Json], path: Path, config: str) -> bool:
    batches, schema = batched(rows, _ROW_GROUP), pa.schema(_COLUMNS[config])
    if not (first := next(batches, None)):
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(path, schema, compression="zstd", write_page_index=True) as writer:
        for batch in chain([first], batches):
            writer.write_table(pa.Table.from_pylist(batch, schema))
    return True


def _dialogue(row: Json) -> Json:
    provenance = row["provenance"]
    shown = provenance | {
        "writer": public_name(provenance["writer"]),
        "teacher": provenance["teacher"] and public_name(provenance["teacher"]),
        "results": list(map(public_name, provenance["results"])),
        "repairs": list(map(_repair, provenance["repairs"])),
    }
    return row | {
        "tools": _as_text(row["tools"]),
        "labelled_by": labeller_of(provenance),
        "provenance": _as_text(shown),
    }


def _turns(row: Json) -> Iterator[Json]:
    """Yield a row for each turn to learn. TRL ignores `weight`, so a mistake appears only in prompts."""
    messages = row["messages"]
    targets = [
        at
        for at, message in enumerate(messages)
        if message["role"] == "assistant" and message.get("weight") != 0
    ]
    labels = list(zip(row["actions"], row["offered"], strict=False))
    if len(labels) != len(targets):  # The user has changed a weight or a turn by hand.
        labels = [(None, [tool["function"]["name"] for tool in row["tools"]])] * len(targets)
    for number, (at, (action, offered)) in enumerate(zip(targets, labels, strict=True)):
        yield {
            "id": f"{row['id']}-{number}",
            "dialogue_id": row["id"],
            "tools": _as_text([tool for tool in row["tools"] if tool["function"]["name"] in offered]),
            "prompt": messages[:at],
            "completion": [messages[at]],
            "action": action,
            "labelled_by": labeller_of(row["provenance"]),
        }


def _repair(repair: Json) -> Json:
    """A reviewer's note may say who wrote it."""
    explanation = "" if repair["decided_by"] == "review" else repair["explanation"]
    return repair | {"author": public_name(repair["author"]), "explanation": explanation}


def _pair(row: Json) -> Json:
    return row | {"tools": _as_text(row["tools"]), "author": public_name(row["author"])}


def _tools(dossier: ReportData, split: Split) -> Iterator[Json]:
    """Without the routes and hidden arguments, which only the user's own runtime needs."""
    by_split = dossier.run.tools
    names = set(by_split[split]) - set(() if split == "train" else by_split["train"])
    for row in dossier.tools():
        if (tool := row["function"] | row[EXTRAS])["name"] in names:
            yield tool | {
                key: _as_text(tool[key]) for key in ("parameters", "output", "rules") if key in tool
            }


def _as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
