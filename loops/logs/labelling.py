"""Logs in, and a folder of labels out. The same call resumes, and takes in reviewers' verdicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from loops.logs.drafting import draft_overlay
from loops.logs.excerpts import FOR_PEOPLE, LogCases
from loops.logs.folder import LabelFolder
from loops.logs.human_review import LogReviews, make_hard_case
from loops.logs.reading import LogReader
from loops.logs.records import LabelSummary, Log
from loops.logs.rows import SurveyedRows
from loops.logs.survey import Finders
from loops.logs.tiers import LabelledTurn, Labeller
from loops.logs.traffic import usage_by_tool
from loops.logs.training_data import mistakes_in, training_dialogue
from loops.logs.verdicts import common_mistakes, conversation_row, verdict_on
from loops.review.cases import HardCase
from loops.review.store import ReviewStore
from loops.run.config import Config
from loops.run.files import explaining_a_full_disk
from loops.run.streams import batches
from toolchat.errors import InputError
from toolchat.formats.documents import dump_yaml
from toolchat.formats.openai import dialogue_row, logged_pair_row, message_rows, tool_row, without_reasoning
from toolchat.identity import content_id
from toolchat.models.client import ModelClient
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import PaidFor, until_budget
from toolchat.progress import console, track
from toolchat.records import Json, Reject, Tool

_ROW_FORMAT_HINT = "Each row should be a conversation, or have `tools`, `prompt` and `reply`."


def label_logs(
    logs: SurveyedRows, catalogue: Sequence[Tool], labeller: Labeller, folder: LabelFolder
) -> LabelSummary:
    """Label each turn of the logs, write the folder of labels and its exports, and return its summary."""
    config, outputs = labeller.config, folder.as_run.outputs
    folder.check_usable()
    with explaining_a_full_disk(folder.root), folder.as_run.locked():
        folder.response_cache.touch()
        reader, store = LogReader(config, catalogue), ReviewStore(folder.as_run, config.review)
        rejects: list[Reject] = []
        read = track(reader.read(logs.rows), "labelling", logs.total)
        labelled = PaidFor(_label_in_batches(read, labeller, logs.survey.finders, rejects))
        with ModelClient.resuming(config.budget, folder.response_cache):
            # Labels that were complete are not given up for a part.
            _write_logs(
                labelled.results if folder.summary.exists() else labelled, reader, store, folder, rejects
            )
        outputs.write_rows(folder.rejects, (reject.model_dump(exclude_defaults=True) for reject in rejects))
        console.print(f"Tiers: {labeller.costs.describe()}")
        export_labels(folder)
        _write_draft_overlay(folder, catalogue, config)
        labelled.check_complete(folder.root)
        summary = _summarise(folder, reader, rejects)
        outputs.write_lines(folder.summary, [summary.model_dump_json(indent=1)])
    return summary


def _label_in_batches(
    results: Iterable[Log | Reject], labeller: Labeller, finders: Finders, rejects: list[Reject]
) -> Iterator[tuple[Log, list[LabelledTurn]]]:
    """Yield each log with the labels of its turns, and add each other row to `rejects`."""

    def label_batch(logs: Sequence[Log]) -> list[tuple[Log, list[LabelledTurn]]]:
        found = iter(labeller.label(logs, finders))
        return [
            (log.model_copy(update={"score": score}), [next(found) for _ in log.dialogue.turns])
            for log, score in zip(logs, labeller.score(logs), strict=True)
        ]

    for batch in batches(results):
        rejects += [result for result in batch if isinstance(result, Reject)]
        yield from until_budget(label_batch, [result for result in batch if isinstance(result, Log)])


def _write_logs(
    labelled: Iterable[tuple[Log, list[LabelledTurn]]],
    reader: LogReader,
    store: ReviewStore,
    folder: LabelFolder,
    rejects: Sequence[Reject],
) -> None:
    """Write each log with its labels, after any reviews, and queue the unlabelled turns for reviewers."""
    reviews = LogReviews(store.reviews())
    asked = {hard.rival.case_id for hard in store.cases().values()}
    open_cases: list[HardCase] = []
    with folder.as_run.outputs.writing_file(folder.logs) as file:
        for log, turns in labelled:
            cases, substitutes = LogCases(log.dialogue), reader.substitutes[log.dialogue.id]
            labels = [reviews.apply(label, cases, turn, substitutes) for turn, (label, _) in enumerate(turns)]
            open_cases += [
                make_hard_case(cases, turn, candidates)
                for turn, (_, candidates) in enumerate(turns)
                if not labels[turn].reply and candidates.case.id not in asked
            ]
            file.write(log.model_copy(update={"labels": tuple(labels)}).model_dump_json() + "\n")
        if not file.tell():
            why = f" ({rejects[0].id}: {rejects[0].detail})" if rejects else ""
            raise InputError("the logs", f"no row can be used{why}", _ROW_FORMAT_HINT)
    store.add(open_cases, f"toolhone-logs-{content_id(next(folder.read_unedited()).dialogue.id)[:8]}")


def export_labels(folder: LabelFolder) -> None:
    """Write the verdicts, cases, dialogues and pairs that follow from the labelled logs."""
    root, outputs, size = folder.root, folder.as_run.outputs, folder.edits.size
    outputs.write_rows(root / "cases.jsonl", (row for log in folder.read() for row in _case_rows(log)))
    outputs.write_rows(folder.conversations, map(conversation_row, folder.read()))
    dialogues = ((log, training_dialogue(log)) for log in folder.read())
    outputs.write_rows(
        root / "dialogues.jsonl", (dialogue_row(each) | _origin(log) for log, each in dialogues if each)
    )
    pairs = ((log, mistake.pair) for log in folder.read() for mistake in mistakes_in(log))
    outputs.write_rows(
        root / "pairs.jsonl", (logged_pair_row(pair, "logs") | _origin(log) for log, pair in pairs)
    )
    folder.edits.mark_exported(size)


def _write_draft_overlay(folder: LabelFolder, catalogue: Sequence[Tool], config: Config) -> None:
    if catalogue:
        draft = draft_overlay(catalogue, usage_by_tool(folder.read()), is_overlaid=bool(config.overlay))
        folder.as_run.outputs.write_lines(
            folder.overlay,
            ["# A draft, from what the logs show. Copy it, and read it before you use it.", dump_yaml(draft)],
        )


def _origin(log: Log) -> Json:
    """Return the columns by which a row is traced back to its log."""
    return {"log_id": log.own_id or log.dialogue.id} | ({"metadata": log.metadata} if log.metadata else {})


def _case_rows(log: Log) -> Iterator[Json]:
    """Yield a row of cases.jsonl for each turn of a log: its prompt, logged reply and label."""
    cases = LogCases(log.dialogue)
    for turn, label in enumerate(log.labels):
        case = cases.case(turn, [label.reply], FOR_PEOPLE)
        *prompt, reply = message_rows(without_reasoning([*case.prompt, case.reference]))
        yield {
            "id": case.id,
            "place": log.place,
            **_origin(log),
            "tools": [tool_row(tool) for tool in case.tools],
            "prompt": prompt,
            "omitted": cases.targets[turn] - len(prompt),
            "reply": reply,
            "reference": message_rows([label.reply])[0] if label.reply else None,
            **label.model_dump(exclude={"reply"}),
        }


def _summarise(folder: LabelFolder, reader: LogReader, rejects: Sequence[Reject]) -> LabelSummary:
    """Return the counts of what the folder holds, with reviewers' verdicts taken in."""
    logs = [(log.labels, training_dialogue(log) is not None) for log in folder.read()]
    dropped = sum(1 for _ in folder.read_unedited()) - len(logs)
    labels = [label for turns, _ in logs for label in turns]
    return LabelSummary(
        read=len(logs) + dropped + len(rejects),
        logs=len(logs),
        rejected=Counter(reject.reason for reject in rejects) + Counter(dropped=dropped),
        cut_short=reader.cut_short,
        personal_data=dict(reader.scrubber.counts.most_common()) if reader.scrubber else {},
        is_scrubbed=reader.scrubber is not None,
        cases=len(labels),
        decided=Counter(label.tier for label in labels if label.tier),
        logged=Counter(label.logged for label in labels),
        faults=dict(Counter(label.faults[0] for label in labels if label.faults).most_common()),
        verdicts=dict(Counter(map(verdict_on, folder.read())).most_common()),
        mistakes=common_mistakes(folder.read()),
        pairs=sum(label.is_mistake for label in labels),
        dialogues=sum(has_one for _, has_one in logs),
        usage=usage_in(folder.response_cache),
    )
