"""`toolhone solve`: add the reply of a run's student to rows of tools and prompt."""

from collections.abc import Iterable, Iterator, Sequence

from loops.run.config import Config
from loops.run.config_file import load_config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import TOOLS
from loops.student.experience.few_shot_index import FewShotIndex
from loops.student.experience.solving import Solution, Solver
from reward.features.context import Context
from reward.model.scorer import RewardModel
from reward.reading import read_context
from reward.serving.rows import CHUNK_ROWS
from toolchat.batching import batched
from toolchat.errors import InputError, Unreadable
from toolchat.formats.fields import mapping
from toolchat.formats.openai import message_rows
from toolchat.formats.rows import Row
from toolchat.models.availability import check_chat_model
from toolchat.models.chat import RequestFailure
from toolchat.models.spending import until_budget
from toolchat.records import Json, Note


def solver_of(config: Config, folder: RunFolder) -> Solver:
    """Return a solver with the run's trained student, unless an override names another model."""
    if not folder.model.is_dir():
        raise InputError(folder.root, "no round has finished yet", "Resume the run.")
    saved = load_config(folder.config).student
    is_unchanged = saved and config.student and saved.model == config.student.model
    trained_in = folder.read_summary().best_student if is_unchanged else None
    student = Round(config, folder, trained_in or SETUP).student
    if not student:
        raise InputError(folder.config, "this run has no student", "Name one: --set student.model=MODEL")
    if not trained_in:
        check_chat_model(student, "student.model")
    few_shot = (
        FewShotIndex.load(folder.experience) if config.experience and folder.experience.is_dir() else None
    )
    catalogue = {tool.name: tool for tool in folder.table(SETUP, TOOLS)}
    return Solver(student, config.solve, few_shot, RewardModel.load(folder.model), catalogue)


def solve_rows(solver: Solver, rows: Iterable[Row | Note]) -> Iterator[Json]:
    """Yield each row with a `reply`, or with an `error`, until the budget runs out."""
    for chunk in batched(rows, CHUNK_ROWS):
        yield from until_budget(lambda part: list(_solve_chunk(solver, part)), chunk)


def _solve_chunk(solver: Solver, rows: Sequence[Row | Note]) -> Iterator[Json]:
    contexts = list(map(_read_context, rows))
    solutions = iter(solver.solve([context for context in contexts if isinstance(context, Context)]))
    for row, context in zip(rows, contexts, strict=True):
        original = row.value if isinstance(row, Row) and isinstance(row.value, dict) else {}
        result = next(solutions) if isinstance(context, Context) else context
        if isinstance(result, Solution):
            [reply] = message_rows([result.reply])
            yield original | {"reply": reply, "agreement": result.agreement, "basis": result.basis}
        else:
            yield original | {"reply": None, "error": f"{row.place}: {result.reason}"}


def _read_context(row: Row | Note) -> Context | RequestFailure:
    if isinstance(row, Note):
        return RequestFailure(reason=row.cause)
    try:
        context = read_context(mapping(row.value, "the row"))
    except Unreadable as error:
        return RequestFailure(reason=str(error))
    return context if context.prompt else RequestFailure(reason="the prompt is empty")
