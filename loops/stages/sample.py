"""sample: cut dialogues into cases, and get replies from the students and from the fault table."""

from collections import defaultdict
from collections.abc import Iterator

from loops.run.streams import batches
from loops.stages.carryover import bank_files, inherited_bank, inherited_student, student_files
from loops.stages.stage import Output, Shard, Stage
from loops.student.asking import cases_to_answer, greedy_replies, sample_extra_replies
from loops.student.experience.few_shot_index import FewShotIndex
from reward.faults.table import inject_faults
from synth.phrasing.assistant import AssistantLines
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Message, Reject, Reply

_MISPLACED_LINES = 4


def sample(shard: Shard) -> Iterator[Output]:
    config, improviser = shard.round.config, AssistantLines()
    bank = inherited_bank(shard.round) if any(each.samples > 1 for each in config.students) else None
    for dialogues in batches(shard.rows("verify", Dialogue)):
        cases = [(case, dialogue) for dialogue in dialogues for case in dialogue.cases()]
        from_students = _student_replies(shard, [case for case, _ in cases], bank)
        for case, dialogue in cases:
            results = from_students[case.id]
            wrong = [(fault.name, message) for fault, message in inject_faults(case, improviser, config.seed)]
            for author, message in (*_misplaced_lines(case, dialogue), *wrong):
                reply_id = content_id(case.id, author, message)
                results.append(
                    Reply(id=reply_id, case_id=case.id, message=message, source="injected", author=author)
                )
            yield Output(len(results), results)


def _misplaced_lines(case: Case, dialogue: Dialogue) -> list[tuple[str, Message]]:
    """Its own words where a call is due. A voice that is only ever right gives the label away."""
    lines = {each.content: None for each in dialogue.messages if each.role == "assistant" and not each.calls}
    chosen = list(lines)[:_MISPLACED_LINES] if case.action == "call" else []
    return [("misplaced_line", Message(role="assistant", content=text)) for text in chosen]


def _student_replies(
    shard: Shard, cases: list[Case], bank: FewShotIndex | None
) -> dict[str, list[Reply | Reject]]:
    round, journal, seed = shard.round, shard.journal("sample"), shard.round.config.seed
    students = [*filter(None, [inherited_student(round)]), *round.config.extra_students]
    by_case = defaultdict(list)
    for position, student in enumerate(students):
        asked = cases_to_answer(student, cases, seed)
        greedy = zip(asked, greedy_replies(student, asked, journal, position), strict=True)
        for case, result in (*greedy, *sample_extra_replies(student, asked, journal, position, seed, bank)):
            by_case[case.id].append(result)
    return by_case


STAGE = Stage(
    "sample",
    sample,
    lambda round: [*round["verify"].shards(), *student_files(round), *bank_files(round)],
    keys=("student", "extra_students", "seed"),
    sharded=True,
    asks=lambda config: config.students,
)
