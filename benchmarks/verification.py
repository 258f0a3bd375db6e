"""How verification fails: good wording that it rejects, and spoiled labels that it passes.

python -P benchmarks/verification.py [RUN ...]
"""

import argparse
import json
from pathlib import Path

from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import DRAFTS
from synth.lines import Line
from synth.settings import VerifySettings
from synth.verification.audit import false_accepts
from synth.verification.meaning import Contrast, contrasts_of, first_problems
from synth.verification.tiers import Verifier
from synth.wording.spoken import ENGLISH
from synth.wording.templates import Misworded
from synth.writers.phrasing import as_wording
from toolchat.records import Tool

WORDINGS = Path(__file__).with_name("wordings.json")
"""What SmolLM3-3B wrote for some lines, and whether another model found each wording good."""
AUDITED = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path, help="whose dialogues get spoiled labels")
    report_wordings()
    for run in parser.parse_args().runs:
        report_labels(run)


def report_wordings() -> None:
    stored = json.loads(WORDINGS.read_text(encoding="utf-8"))
    tools = {tool.name: tool for tool in map(Tool.model_validate, stored["tools"])}
    to_read: list[tuple[bool, list[Contrast]]] = []
    kept: dict[bool, list[bool]] = {True: [], False: []}
    for row in stored["lines"]:
        line = Line.model_validate(row["line"])
        for text, is_good in row["is_good"].items():
            try:
                as_wording(text, line, row["brief"], tools.get(line.tool), ENGLISH)
                to_read.append((is_good, contrasts_of(line, text)))
            except Misworded:
                kept[is_good].append(False)
    for (is_good, _), problem in zip(to_read, first_problems([own for _, own in to_read]), strict=True):
        kept[is_good].append(not problem)
    print("good wordings rejected:", share(kept[True].count(False), len(kept[True])))
    print("bad wordings kept:", share(sum(kept[False]), len(kept[False])))


def report_labels(run: Path) -> None:
    drafts = list(Round(load_config(run / "config.yaml"), RunFolder(run), 1)[DRAFTS])
    verifier = Verifier(VerifySettings(audit=AUDITED))
    for fault in ("swapped_values", "wrong_tool"):
        for counts in false_accepts(drafts, verifier, [fault]).values():
            print(f"{run.name}: {fault} passed:", share(counts["accepted"], counts["tried"]))


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.1%})"


if __name__ == "__main__":
    main()
