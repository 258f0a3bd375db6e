"""How well round one's reward model tells faithful requests from ones that ask for something else.

    python -P benchmarks/wording_filter.py RUN

The dialogues are round two's, which that model has not seen. A drifted copy keeps the label and all of its
values, so the value checks pass it, but its request asks for the job of another tool on offer.
"""

import argparse
from pathlib import Path
from statistics import fmean

from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import DRAFTS
from reward.model.scorer import RewardModel
from synth.drafts import PHRASING_WRITER
from synth.phrasing import user
from synth.verification.tiers import label_confidences
from toolchat.identity import seeded
from toolchat.records import Dialogue, Message


def drifted(dialogue: Dialogue) -> Dialogue:
    rng, [call] = seeded(dialogue.id), dialogue.turns[0].wanted
    [tool] = (each for each in dialogue.tools if each.name == call.name)
    other = rng.choice([each for each in dialogue.tools if each != tool])
    mistaken = other.model_copy(update={"parameters": tool.parameters})
    request = Message(role="user", content=user.request(mistaken, call.arguments, rng))
    system, _, *rest = dialogue.messages
    return dialogue.model_copy(update={"messages": (system, request, *rest)})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    folder = RunFolder(parser.parse_args().run)
    second = Round(load_config(folder.config), folder, 2)
    model = RewardModel.load(second.at(1).model)

    drafts = [
        draft
        for draft in second[DRAFTS]
        if draft.dialogue.provenance.writer == PHRASING_WRITER and not draft.dialogue.provenance.perturbations
    ]
    faithful = [draft.dialogue for draft in drafts if draft.dialogue.turns[0].action != "answer"]
    single_calls = [
        each
        for each in faithful
        if each.turns[0].action == "call" and len(each.turns[0].wanted) == 1 and not each.cases()[0].later
    ]
    for name, dialogues in {"faithful": faithful, "drifted": list(map(drifted, single_calls))}.items():
        confidences = [each for each in label_confidences(model, dialogues) if each is not None]
        thresholds = sorted({0.2, second.config.verify.min_confidence, 0.5})
        dropped = (f"{fmean(each < limit for each in confidences):.0%} at {limit}" for limit in thresholds)
        print(f"{name}: {len(confidences)} dialogues; dropped: {', '.join(dropped)}")


if __name__ == "__main__":
    main()
