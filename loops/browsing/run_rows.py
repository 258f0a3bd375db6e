"""A run's tasks, dialogues, pairs, episodes and rejects, as the browser shows them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from statistics import fmean

from data_cards.dataset_stats import writer_of
from loops.browsing.rows import BrowsedRow, Side, called_tools, score_band, shared_length
from loops.review.page import as_editable_text
from loops.run.round import Round
from loops.run.tables import DIALOGUES, DRAFTS, EPISODES, ON_POLICY, PAIRS, SEEDS, TASKS
from loops.stages.exclusions import barred_tasks
from loops.stages.feedback import corrections_up_to, review_store
from synth.task import Task, TaskChecks
from toolchat.formats.dialogues.conversation import as_text
from toolchat.records import SOLUTION, Dialogue, LabelledEpisode, Message, Pair, Reject


def rows_of_run(last: Round) -> Iterator[BrowsedRow]:
    """Yield all rounds' rows, then the held-out ones, as the checks and Argilla's verdicts leave them."""
    store = review_store(last)
    rounds = [*map(last.at, range(1, last.number + 1)), last.setup]
    corrections = corrections_up_to(last, store.reviews(), ())
    barred = barred_tasks(last, store.conversation_reviews())
    # A later round has a person's corrections among its own rows. They are shown as edits of the first ones.
    by_people = {
        each.id
        for edit in store.edits.read()
        for each in (edit.dialogue, *edit.pairs)
        if each and each.id != edit.row_id
    }
    pass_rates = _pass_rates(rounds)
    made = (each for round in rounds for table in (DIALOGUES, ON_POLICY) for each in round[table])
    for dialogue in chain(made, corrections.reviewed_dialogues.values()):
        latest = corrections.latest(dialogue)
        shown, origin = latest or dialogue, dialogue.provenance
        is_orphan = (
            origin.label_source == "teacher"
            and origin.parent in corrections.replacements
            and origin.plan in pass_rates
        )
        row = _dialogue_row(shown, pass_rates.get(origin.plan or ""))
        if doubt := corrections.doubts.get(dialogue.id):
            row = row.model_copy(update={"facts": row.facts | {"set aside": doubt.explanation}})
        if shown.id not in by_people:
            yield _left_out_if(not latest or is_orphan or origin.plan in barred, row)
    paired = ((round.number, pair) for round in rounds for pair in round[PAIRS])
    for number, pair in chain(paired, ((last.number, pair) for pair in corrections.reviewed_pairs.values())):
        if pair.id not in by_people:
            row = pair_row(pair)
            row = row.model_copy(update={"facets": row.facets | {"round": [str(number)]}})
            yield _left_out_if(corrections.withdraws(pair), row)
    for round in rounds:
        yield from _episode_rows(round)
        yield from (_left_out_if(task.id in barred, _task_row(task)) for task in round[TASKS])
        yield from _reject_rows(round)


def _left_out_if(is_left_out: bool, row: BrowsedRow) -> BrowsedRow:
    return row.model_copy(update={"state": "left out"}) if is_left_out else row


def _pass_rates(rounds: Sequence[Round]) -> dict[str, float]:
    rewards = defaultdict(list)
    for episode in (each for round in rounds for each in round[EPISODES] if each.author != SOLUTION):
        rewards[episode.task_id].append(episode.reward)
    return {task: fmean(own) for task, own in rewards.items()}


def _dialogue_row(dialogue: Dialogue, pass_rate: float | None) -> BrowsedRow:
    made = dialogue.provenance
    facts = {"passed the checks": ", ".join(made.checks), "results from": ", ".join(made.results)}
    return BrowsedRow(
        id=dialogue.id,
        kind="dialogues",
        parent=made.plan or "",
        split=dialogue.split,
        facets={
            "round": [str(made.round)],
            "tool": called_tools(dialogue.messages),
            "action": list(dict.fromkeys(turn.action for turn in dialogue.turns)),
            "source": [writer_of({"writer": made.writer})],
            "origin": [made.origin],
            "perturbation": [change.name for change in made.perturbations],
            "score": score_band(pass_rate),
        },
        tools=dialogue.tools,
        messages=dialogue.messages,
        facts=facts
        | ({} if pass_rate is None else {"the student passes its task": f"{pass_rate:.0%} of the time"}),
        record=dialogue.model_dump(mode="json", exclude={"tools", "messages"}, exclude_defaults=True),
    )


def pair_row(pair: Pair) -> BrowsedRow:
    case, rejected = pair.case, pair.rejected
    return BrowsedRow(
        id=pair.id,
        kind="pairs",
        parent=case.dialogue_id,
        split=case.split,
        facets={
            "tool": called_tools([pair.chosen, rejected.message]),
            "action": [case.action],
            "fault": list(pair.faults),
            "source": [rejected.source],
            "score": score_band(pair.gap),
        },
        tools=case.tools,
        messages=case.prompt,
        sides=(
            Side(title="chosen", messages=(pair.chosen,)),
            Side(title="rejected", messages=(rejected.message,)),
        ),
        title=next((message.content for message in reversed(case.prompt) if message.role == "user"), ""),
        facts={"the rejected reply is by": rejected.author, "gap": f"{pair.gap:.2f}"},
        record=pair.model_dump(mode="json", exclude={"case": {"tools", "prompt"}}, exclude_defaults=True),
    )


def _episode_rows(round: Round) -> Iterator[BrowsedRow]:
    solutions = {each.task_id: each.messages for each in round[EPISODES] if each.author == SOLUTION}
    for episode in (each for each in round[EPISODES] if each.author != SOLUTION):
        yield _episode_row(episode, solutions.get(episode.task_id, ()), round.number)


def _episode_row(episode: LabelledEpisode, solution: Sequence[Message], round: int) -> BrowsedRow:
    shared = shared_length(episode.messages, solution)
    sides = (
        Side(
            title="the episode, which " + ("passes" if episode.reward else "fails"),
            messages=episode.messages[shared:],
        ),
        Side(title="the task's solution", messages=tuple(solution[shared:])),
    )
    return BrowsedRow(
        id=episode.id,
        kind="episodes",
        parent=episode.task_id,
        facets={
            "round": [str(round)],
            "tool": called_tools(episode.messages),
            "action": [episode.due.action] if episode.due else [],
            "fault": list(episode.causes),
            "source": [episode.author],
            "score": score_band(episode.reward),
        },
        tools=episode.tools,
        messages=episode.messages,
        sides=sides if solution else (),
        shared=shared if solution else None,
        remarks={}
        if episode.wrong_turn is None
        else {episode.wrong_turn: episode.mistake or "It goes wrong here."},
        record={"round": round, "author": episode.author},
    )


def _task_row(task: Task) -> BrowsedRow:
    calls = Message(role="assistant", calls=tuple(step.call for step in task.solution))
    goals = dict.fromkeys(goal.tool for need in task.needs for goal in need.goals)
    return BrowsedRow(
        id=task.id,
        kind="tasks",
        split=task.split,
        facets={
            "round": [str(task.round)],
            "tool": list(goals),
            "action": list(dict.fromkeys(need.action for need in task.needs)),
            "origin": [task.origin],
            "perturbation": [change.name for change in task.perturbations],
        },
        tools=task.tools,
        title=f"{task.kind.replace('_', ' ').capitalize()}: {', '.join(goals)}",
        facts={
            "solution": as_editable_text(calls) or "It makes no call.",
            **_described(task.checks),
            "day": str(task.today),
        },
    )


def _described(checks: TaskChecks | None) -> dict[str, str]:
    """Return a task's checks in words."""
    if not checks:
        return {}
    changes = (
        f"The {each.entity} {each.key} is {each.kind}{f' with {as_text(each.fields)}' * bool(each.fields)}."
        for each in checks.changes
    )
    told = (
        f"The {each.noun or each.entity}'s {each.field}: {', '.join(map(str, each.values))}."
        for each in checks.facts
    )
    return {
        "must change": "\n".join(changes) or "Nothing.",
        "must tell": "\n".join(told),
        "must call": as_editable_text(Message(role="assistant", calls=checks.calls)),
        "must end as": checks.ending.replace("_", " "),
    }


def _reject_rows(round: Round) -> Iterator[BrowsedRow]:
    """Yield what did not become a dialogue. Replies that made no pair are too many, and say little."""
    unverified = {reject.id for reject in round[DIALOGUES.rejects]}
    drafts = (
        {each.dialogue.id: each.dialogue for each in round[DRAFTS] if each.dialogue.id in unverified}
        if unverified
        else {}
    )
    for table in (SEEDS, TASKS, DRAFTS, DIALOGUES):
        for reject in round[table.rejects]:
            row = reject_row(reject, f"{table.stage}-{round.number}-", drafts)
            yield row.model_copy(
                update={"facets": row.facets | {"round": [str(round.number)], "source": [table.stage]}}
            )


def reject_row(reject: Reject, prefix: str, drafts: Mapping[str, Dialogue]) -> BrowsedRow:
    draft = drafts.get(reject.id)
    row = (
        _dialogue_row(draft, None)
        if draft
        else BrowsedRow(id="", kind="rejects", title=reject.detail or reject.reason)
    )
    return row.model_copy(
        update={
            "id": prefix + reject.id,
            "kind": "rejects",
            "state": "left out",
            "facets": row.facets | {"fault": [reject.reason]},
            "facts": {"rejected as": reject.reason, "because": reject.detail},
        }
    )
