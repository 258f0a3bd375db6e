"""sample: cut dialogues into cases, and get replies from the students and from the fault table."""

from collections import defaultdict
from collections.abc import Iterator

from loops.run.streams import batches
from loops.run.tables import DIALOGUES, REPLIES
from loops.stages.feedback import (
    PREVIOUS_FEW_SHOT_INDEX,
    PREVIOUS_STUDENT,
    previous_few_shot_index,
    previous_student,
)
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics
from loops.stages.world import phrasebook_of, world_of
from loops.student.asking import cases_to_answer, greedy_replies, sample_extra_replies
from loops.student.experience.few_shot_index import FewShotIndex
from reward.faults.table import inject_faults
from reward.grading.grounding.dates import today_in
from synth.drafts import PLAIN_WRITER, TEMPLATE_WRITER
from synth.wording.negatives import Negatives
from toolchat.identity import content_id
from toolchat.records import Case, Dialogue, Message, Reject, Reply

_MAX_TEXT_NEGATIVES = 4


def sample(shard: Shard) -> Iterator[Batch[Reply, StageMetrics]]:
    """Collect the students' replies and the injected wrong replies for this shard's cases."""
    config, world, book = shard.round.config, world_of(shard.round), phrasebook_of(shard.round)
    is_sampled = any(student.samples > 1 for student in config.students)
    few_shot_index = previous_few_shot_index(shard.round) if is_sampled else None
    for dialogues in batches(shard.rows(DIALOGUES)):
        cases = [(case, dialogue) for dialogue in dialogues for case in dialogue.cases()]
        from_students = _student_replies(shard, [case for case, _ in cases], few_shot_index)
        for case, dialogue in cases:
            results = from_students[case.id]
            is_plain = dialogue.provenance.writer in (PLAIN_WRITER, TEMPLATE_WRITER) or not book.wordings
            today = today_in(dialogue.messages[0].content, "")
            generator = Negatives(world, None if is_plain else book, dialogue.provenance.language, today)
            wrong = [(fault.name, message) for fault, message in inject_faults(case, generator, config.seed)]
            for author, message in (*_text_turns_as_negatives(case, dialogue), *wrong):
                reply_id = content_id(case.id, author, message)
                results.append(
                    Reply(id=reply_id, case_id=case.id, message=message, source="injected", author=author)
                )
            yield Batch(len(results), results)


def _text_turns_as_negatives(case: Case, dialogue: Dialogue) -> list[tuple[str, Message]]:
    """Return the dialogue's text turns as wrong replies to a case that needs a call.

    Otherwise the writer's style would only ever be right, and would give the label away.
    """
    lines = {turn.content: None for turn in dialogue.messages if turn.role == "assistant" and not turn.calls}
    chosen = list(lines)[:_MAX_TEXT_NEGATIVES] if case.action == "call" else []
    return [("misplaced_line", Message(role="assistant", content=text)) for text in chosen]


def _student_replies(
    shard: Shard, cases: list[Case], few_shot_index: FewShotIndex | None
) -> dict[str, list[Reply | Reject]]:
    """Return every student's greedy and sampled replies, by case id."""
    round, cache, seed = shard.round, shard.response_cache, shard.round.config.seed
    students = [*filter(None, [previous_student(round)]), *round.config.extra_students]
    by_case = defaultdict(list)
    for position, student in enumerate(students):
        asked = cases_to_answer(student, cases, seed)
        greedy = zip(asked, greedy_replies(student, asked, cache, position), strict=True)
        extra = sample_extra_replies(student, asked, cache, position, seed, few_shot_index)
        for case, result in (*greedy, *extra):
            by_case[case.id].append(result)
    return by_case


STAGE = Stage(
    sample,
    REPLIES,
    StageMetrics,
    inputs=[Input(DIALOGUES), PREVIOUS_STUDENT, PREVIOUS_FEW_SHOT_INDEX],
    keys=("student", "extra_students", "seed"),
    sharded=True,
    models=lambda config: config.students,
)
