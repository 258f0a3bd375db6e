"""sample: cut dialogues into cases, and get replies from the student and from the fault table."""

from loops.stages.stage import Output, Shard, Stage
from reward.grading.faults import inject_faults
from synth.phrasing.assistant import AssistantLines
from toolchat.identity import content_id, seeded
from toolchat.models.chat import Failure, Request
from toolchat.models.journal import complete_all
from toolchat.records import Case, Dialogue, Reject, Reply


def sample(shard: Shard) -> Output:
    cases = [case for dialogue in shard.rows("verify", Dialogue) for case in dialogue.cases()]
    from_student, improviser = _ask_student(shard, cases), AssistantLines()
    results: list[Reply | Reject] = []
    for case in cases:
        if case.id in from_student:
            results.append(from_student[case.id])
        for fault, message in inject_faults(case, improviser, shard.round.config.seed):
            reply_id = content_id(case.id, fault.name, message)
            results.append(
                Reply(id=reply_id, case_id=case.id, message=message, source="injected", author=fault.name)
            )
    return Output(len(results), results)


def _ask_student(shard: Shard, cases: list[Case]) -> dict[str, Reply | Reject]:
    student, seed = shard.round.config.student, shard.round.config.seed
    if student is None:
        return {}
    asked = [case for case in cases if seeded(seed, "asked", case.id).random() < student.share]
    requests = [
        Request(messages=case.prompt, tools=case.tools, seed=seeded(seed, "reply", case.id).randrange(2**31))
        for case in asked
    ]
    replies: dict[str, Reply | Reject] = {}
    for case, outcome in zip(asked, complete_all(student, requests, shard.journal("sample")), strict=True):
        reply_id = content_id(case.id, student.model)
        if isinstance(outcome, Failure):
            replies[case.id] = Reject(id=reply_id, reason="student_failed", detail=outcome.reason)
        elif outcome.cut_off:
            # Our limit ended it, so whatever is missing is not the student's mistake.
            replies[case.id] = Reject(
                id=reply_id, reason="cut_off", row=outcome.message.model_dump(mode="json")
            )
        else:
            replies[case.id] = Reply(
                id=reply_id, case_id=case.id, message=outcome.message, source="student", author=student.model
            )
    return replies


STAGE = Stage(
    "sample", sample, lambda round: round["verify"].shards(), keys=("student", "seed"), sharded=True
)
