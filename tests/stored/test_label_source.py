import json
import tarfile
from pathlib import Path

import pytest

from toolchat.formats.openai import dialogue_row
from toolchat.records import Dialogue, Provenance


@pytest.mark.parametrize(
    ("stored", "source"),
    [
        ({"writer": "phrasing"}, "plan"),
        ({"writer": "seed_template"}, "seed_worded_plan"),
        ({"writer": "some-model"}, "model_worded_plan"),
        ({"writer": "some-model", "teacher": "another"}, "teacher"),
        ({"writer": "seed"}, "seed"),
        ({"writer": "log"}, "log"),
        ({"writer": "phrasing", "label_source": "model_worded_plan"}, "model_worded_plan"),
    ],
)
def test_a_provenance_without_a_label_source_gains_the_one_that_its_writer_implied(stored, source):
    row = json.dumps({"round": 1, "origin": "fresh", **stored})
    assert Provenance.model_validate_json(row).label_source == source


def test_released_dialogues_gain_a_label_source_and_are_exported_as_they_were():
    with tarfile.open(Path(__file__).parent / "1.tar.xz") as archive:

        def rows(is_wanted):
            files = [archive.extractfile(name) for name in archive.getnames() if is_wanted(name)]
            return [json.loads(line) for file in files for line in file]

        verified = rows(lambda name: "verify/" in name and name.endswith(".jsonl") and "rejects" not in name)
        exported = rows(lambda name: name.endswith("run/data/dialogues.jsonl"))
    dialogues = {row["id"]: Dialogue.model_validate(row) for row in verified}
    assert {dialogue.provenance.label_source for dialogue in dialogues.values()} == {"plan"}
    assert exported
    assert all(dialogue_row(dialogues[row["id"]])["provenance"] == row["provenance"] for row in exported)
