import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

PIPELINE = """
import sys
from synth.steps import PlanDialogues, VerifyDialogues, WriteDialogues
assert sys.excepthook is sys.__excepthook__, "distilabel's hook would print keys"
from distilabel.pipeline import Pipeline

if __name__ == "__main__":
    with Pipeline(name="dialogues", cache_dir="cache") as pipeline:
        plan = PlanDialogues(index=".", stop=12, batch_size=5)
        plan >> WriteDialogues(system_prompt="Be brief.") >> VerifyDialogues()
    rows = pipeline.run(use_cache=False)["default"]["train"]
    open("out.jsonl", "w").write("\\n".join(rows["dialogue"]))
"""


def test_the_steps_make_the_same_dialogues_in_a_distilabel_pipeline(index, drafts, tmp_path):
    from synth.settings import VerifySettings
    from synth.verification import verify_drafts

    index.save(tmp_path)
    (tmp_path / "pipeline.py").write_text(PIPELINE)
    subprocess.run([sys.executable, "pipeline.py"], cwd=tmp_path, check=True, timeout=300)
    expected = [each.model_dump_json() for each in verify_drafts(drafts[:12], [], None, VerifySettings())]
    assert (tmp_path / "out.jsonl").read_text().splitlines() == expected
