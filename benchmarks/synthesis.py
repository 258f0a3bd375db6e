"""What one round of plan, write and verify yields, with no training.

python -P benchmarks/synthesis.py CONFIG [KEY=VALUE ...] [--per-tool 10] [--out DIALOGUES]
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from jsonschema import Draft202012Validator

from loops.executors.shard import run_shard
from loops.run.config_file import load_config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import DIALOGUES, TASKS
from loops.stages import describe, index, phrase, plan, verify, world, write
from toolchat.formats.openai import dialogue_row
from toolchat.models.spending import total_by_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("config", type=Path)
    parser.add_argument("overrides", nargs="*")
    parser.add_argument("--per-tool", type=int, help="plan this many dialogues for each training tool")
    parser.add_argument("--out", type=Path, help="write the accepted dialogues here")
    options = parser.parse_args()
    config = load_config(options.config, options.overrides)
    with tempfile.TemporaryDirectory() as name:
        setup = Round(config, RunFolder(Path(name)), SETUP)
        for stage in (index.STAGE, describe.STAGE, world.STAGE):
            for shard in stage.shards(setup) if stage.is_wanted(setup) else ():
                run_shard(shard)
        trained = index.tool_splits(setup)["train"]
        count = options.per_tool * len(trained) if options.per_tool else config.dialogues
        round = Round(config.model_copy(update={"dialogues": count}), setup.folder, 1)
        for stage in (plan.STAGE, phrase.STAGE, write.STAGE, verify.STAGE):
            for shard in stage.shards(round) if stage.is_wanted(round) else ():
                run_shard(shard)
        report(round, trained)
        if options.out:
            rows = map(dialogue_row, round[DIALOGUES])
            options.out.write_text("".join(f"{json.dumps(row)}\n" for row in rows), encoding="utf-8")


def report(round: Round, trained: list[str]) -> None:
    dialogues, markers = (
        list(round[DIALOGUES]),
        [module.STAGE.folder(round).markers()[0] for module in (plan, write, verify)],
    )
    planned = Counter("forward" if each.situation else "backward" for each in round[TASKS])
    accepted = Counter("forward" if each.provenance.teacher else "backward" for each in dialogues)
    print("yield:", ", ".join(f"{name} {accepted[name]} of {count}" for name, count in planned.items()))
    print("rejects:", dict(sum((Counter(marker.reasons) for marker in markers), Counter()).most_common()))
    usage = total_by_model(marker.usage for marker in markers)
    print(
        "requests:",
        {model: used.requests for model, used in usage.items()},
        "for",
        len(dialogues),
        "accepted",
    )
    metrics = markers[-1].metrics
    print(
        "shapes:",
        ", ".join(f"{name} {count / len(dialogues):.0%}" for name, count in metrics["shapes"].items()),
    )
    for name in ("actions", "writers", "tiers", "false_accepts"):
        print(f"{name}:", metrics[name])

    # With another validator than the one that the product accepts them by.
    calls = [
        (case.tool(call.name), call)
        for each in dialogues
        for case in each.cases()
        for call in case.reference.calls
    ]
    valid = sum(
        bool(tool and Draft202012Validator(tool.parameters).is_valid(call.arguments)) for tool, call in calls
    )
    used = {tool.disguises or tool.name for tool, _ in calls if tool}
    print(f"valid calls: {valid:,} of {len(calls):,}; training tools called: {len(used)} of {len(trained)}")


if __name__ == "__main__":
    main()
