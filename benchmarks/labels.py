"""Label BFCL's logged outputs with their references and verdicts hidden, then hold the labels against those.

python -P benchmarks/labels.py --data FOLDER --model MODEL --out OUT [KEY=VALUE ...]

Each output is the logged reply once, and its question's other outputs stand in for a teacher's samples.
MODEL is what `reward.py --track unseen` trains, on no BFCL data.
"""

import argparse
import hashlib
import json
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import toolhone
from loops.logs.folder import LabelFolder
from loops.logs.records import Label
from reward.grading.rows import read_reply
from reward.judging.votes import Vote
from reward.pairs.candidates import strip_metadata
from reward.reading import read_context
from toolchat.identity import content_id

Row = dict[str, Any]
VOTES_NEEDED = 0.75


class Checked(NamedTuple):
    label: Label
    is_label_valid: bool
    are_all_alike_valid: bool
    """BFCL can fail one of two outputs that read as the same call, for its notation."""
    is_logged_valid: bool


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("overrides", nargs="*")
    options = parser.parse_args()
    with (options.data / "bfcl/verdicts.jsonl").open(encoding="utf-8") as lines:
        questions = list(map(json.loads, lines))

    options.out.mkdir(parents=True, exist_ok=True)
    cases = [(question, at) for question in questions for at in range(len(question["outputs"]))]
    logs, folder = options.out / "logs.jsonl", LabelFolder(options.out / "labels")
    logs.write_text("".join(f"{json.dumps(hidden(*case))}\n" for case in cases), encoding="utf-8")
    started = time.monotonic()
    toolhone.label(logs, folder.root, model=options.model, overrides=["privacy=null", *options.overrides])
    print(f"Labelled in {(time.monotonic() - started) / 60:.1f} minutes.")

    # `label` passes over a row that repeats another, so equal rows share a label here.
    labels = {key_of(*cases[int(log.place.rpartition(" ")[2]) - 1]): log.labels[-1] for log in folder.read()}
    for title, halves in {"The half that was read": [0], "The other half": [1], "Both": [0, 1]}.items():
        own = [(question, at) for question, at in cases if half_of(question) in halves]
        print(f"\n{title}: {len(own):,} cases")
        report([checked(labels.get(key_of(*case), Label()), *case) for case in own])
        voted = [
            each for question in questions if half_of(question) in halves for each in by_votes_alone(question)
        ]
        print(f"Voting alone decides {len(voted) / len(own):.1%}, of which {fmean(voted):.1%} are right.")


def half_of(question: Row) -> int:
    """By tool set, as in reward.py."""
    names = sorted(tool["name"] for tool in question["function"])
    return int(hashlib.sha256(json.dumps(names).encode()).hexdigest(), 16) % 2


def key_of(question: Row, at: int) -> str:
    context, replies = replies_of(question)
    return content_id(context.tools, context.prompt, replies[at], replies[:at] + replies[at + 1 :])


def hidden(question: Row, at: int) -> Row:
    outputs = [output["raw"] for output in question["outputs"]]
    others = outputs[:at] + outputs[at + 1 :]
    return {
        "tools": question["function"],
        "prompt": question["question"],
        "reply": outputs[at],
        "samples": others,
    }


def replies_of(question: Row) -> tuple[Any, list[Any]]:
    context = read_context({"tools": question["function"], "prompt": question["question"]})
    outputs = question["outputs"]
    return context, [
        strip_metadata(read_reply({"reply": each["raw"]}, tuple(context.tools))) for each in outputs
    ]


def checked(label: Label, question: Row, at: int) -> Checked:
    """A label has the verdict of the output that it comes from: the logged one, or the first such sample."""
    verdicts = [output["valid"] for output in question["outputs"]]
    alike = [place for place, reply in enumerate(replies_of(question)[1]) if reply == label.reply]
    if not alike:
        return Checked(label, False, False, verdicts[at])
    source = at if label.author == "log" else next((place for place in alike if place != at), at)
    return Checked(label, verdicts[source], all(verdicts[place] for place in alike), verdicts[at])


def by_votes_alone(question: Row) -> Iterator[bool]:
    context, replies = replies_of(question)
    for at in range(len(replies)):
        others = [other for other in range(len(replies)) if other != at]
        votes = Vote(context, [replies[other] for other in others]).counts
        if max(votes) >= VOTES_NEEDED * len(others):
            yield question["outputs"][others[votes.index(max(votes))]]["valid"]


def report(cases: list[Checked]) -> None:
    decided = [each for each in cases if each.label.reply]
    tiers = Counter(each.label.tier for each in decided)
    for tier in (*tiers, None):
        own = [each for each in decided if tier in (each.label.tier, None)]
        right = fmean(each.is_label_valid for each in own)
        print(f"{tier or 'In all'} decides {len(own) / len(cases):.1%}, of which {right:.1%} are right.")
    strictly = fmean(each.are_all_alike_valid for each in decided)
    print(f"If every output that reads as the label must pass, {strictly:.1%} are right.")
    for found in ("right", "wrong"):
        own = [each for each in cases if each.label.logged == found]
        agreed = fmean(each.is_logged_valid == (found == "right") for each in own)
        print(
            f"The logged reply is found {found} in {len(own) / len(cases):.1%}; BFCL agrees on {agreed:.1%}."
        )
    mistakes = [each for each in cases if each.label.is_mistake]
    sound = fmean(each.is_label_valid and not each.is_logged_valid for each in mistakes)
    print(f"Of {len(mistakes):,} pairs, BFCL passes the chosen side and fails the other in {sound:.1%}.")


if __name__ == "__main__":
    main()
