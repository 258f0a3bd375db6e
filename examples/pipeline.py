"""toolhone's synthesis steps in a distilabel Pipeline of your own.

toolhone tools index examples/catalogue.yaml --out index
python -P examples/pipeline.py index dialogues.jsonl
"""

import json
import sys
import tempfile
from pathlib import Path

from synth.steps import PlanDialogues, VerifyDialogues, WriteDialogues
from toolchat.formats.openai import dialogue_row
from toolchat.records import Dialogue


def main(index: str, out: str) -> None:
    from distilabel.pipeline import Pipeline

    with tempfile.TemporaryDirectory() as cache:
        with Pipeline(name="dialogues", cache_dir=cache) as pipeline:
            plan = PlanDialogues(index=index, stop=20, batch_size=8)
            plan >> WriteDialogues(system_prompt="Be brief.") >> VerifyDialogues()
        # Each row has a `dialogue` or a `reject`, as JSON text.
        kept = filter(None, pipeline.run(use_cache=False)["default"]["train"]["dialogue"])
        rows = (dialogue_row(Dialogue.model_validate_json(each)) for each in kept)
        Path(out).write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
