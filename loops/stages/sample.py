"""sample: cut dialogues into cases, and get replies from the students and from the fault table."""

from collections import defaultdict
from collections.abc import Iterator

from loops.config import StudentSettings
from loops.stages.stage import Output, Shard, Stage
from reward.grading.faults.table import inject_faults
from synth.phrasing.assistant import AssistantLines
from toolchat.identity import content_id, seeded
from toolchat.models.chat import Failure, Request
from toolchat.models.journal import complete_all
from toolchat.records import Case, Dialogue, Message, Reject, Reply

_MISPLACED_LINES = 4


def sample(shard: Shard) -> Output:
    config, improviser = shard.round.config, AssistantLines()
    dialogues = {dialogue.id: dialogue for dialogue in shard.rows("verify", Dialogue)}
    cases = [case for dialogue in dialogues.values() for case in dialogue.cases()]
    from_students = defaultdict(list)
    for position, student in enumerate(config.students):
        for case, result in _ask(student, position, shard, cases):
            from_students[case.id].append(result)
    results: list[Reply | Reject] = []
    for case in cases:
        results += from_students[case.id]
        wrong = [(fault.name, message) for fault, message in inject_faults(case, improviser, config.seed)]
        for author, message in (*_misplaced_lines(case, dialogues[case.dialogue_id]), *wrong):
            reply_id = content_id(case.id, author, message)
            results.append(
                Reply(id=reply_id, case_id=case.id, message=message, source="injected", author=author)
            )
    return Output(len(results), results)


def _misplaced_lines(case: Case, dialogue: Dialogue) -> list[tuple[str, Message]]:
    """Its own words where a call is due. A voice that is only ever right gives the label away."""
    lines = {each.content: None for each in dialogue.messages if each.role == "assistant" and not each.calls}
    chosen = list(lines)[:_MISPLACED_LINES] if case.action == "call" else []
    return [("misplaced_line", Message(role="assistant", content=text)) for text in chosen]


def _ask(
    student: StudentSettings, position: int, shard: Shard, cases: list[Case]
) -> Iterator[tuple[Case, Reply | Reject]]:
    """One draw decides for all students, so a case that one of them answers is answered by the others too."""
    seed = shard.round.config.seed
    asked = [case for case in cases if seeded(seed, "asked", case.id).random() < student.share]
    tries = [
        (case, content_id(case.id, position, number)) for case in asked for number in range(student.samples)
    ]
    requests = [
        Request(messages=case.prompt, tools=case.tools, seed=seeded(seed, reply_id).randrange(2**31))
        for case, reply_id in tries
    ]
    outcomes = complete_all(student, requests, shard.journal("sample"))
    for (case, reply_id), outcome in zip(tries, outcomes, strict=True):
        if isinstance(outcome, Failure):
            yield case, Reject(id=reply_id, reason="student_failed", detail=outcome.reason)
        elif outcome.cut_off:
            # Our limit ended it, so whatever is missing is not the student's mistake.
            yield case, Reject(id=reply_id, reason="cut_off", row=outcome.message.model_dump(mode="json"))
        else:
            reply = Reply(
                id=reply_id, case_id=case.id, message=outcome.message, source="student", author=student.model
            )
            yield case, reply


STAGE = Stage(
    "sample",
    sample,
    lambda round: round["verify"].shards(),
    keys=("student", "extra_students", "seed"),
    sharded=True,
)
