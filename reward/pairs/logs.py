"""Group a user's graded rows into cases. Rows with the same tools and prompt are replies to one case."""

from collections.abc import Iterable

from reward.grading import rules
from reward.grading.reports import GradedRow, UnusableRow
from reward.grading.settings import GradingSettings
from reward.pairs.candidates import GradedCase
from toolchat.identity import content_id
from toolchat.records import Case, Grade, GradedReply, Reject, Reply, Ungraded


def group_by_case(
    results: Iterable[GradedRow | UnusableRow], settings: GradingSettings
) -> tuple[list[GradedCase], list[Reject]]:
    """Return the rows grouped by case, and rejects for those that are ungraded or whose references clash."""
    groups: dict[str, GradedCase] = {}
    disputed: set[str] = set()
    rejects: list[Reject] = []
    for result in results:
        row_id = result.place if result.row.get("id") is None else str(result.row["id"])
        if isinstance(result, UnusableRow):
            rejects.append(Reject(id=row_id, reason="unusable", detail=f"{result.place}: {result.cause}"))
        elif isinstance(result.grade, Ungraded):
            rejects.append(Reject(id=row_id, reason="undecided", detail=result.grade.reason))
        else:
            key, author = _case_id(result.case), str(result.row.get("model") or "")
            if key not in groups:
                case = result.case.model_copy(update={"id": key, "dialogue_id": key})
                groups[key] = GradedCase(case, [], str(result.row.get("source") or ""))
            if key not in disputed and _references_conflict(groups[key].case, result.case, settings):
                disputed.add(key)
            reply = Reply(id=row_id, case_id=key, message=result.reply, source="logged", author=author)
            groups[key].replies.append(GradedReply(reply=reply, grade=result.grade))
    dropped = (graded for key, group in groups.items() if key in disputed for graded in group.replies)
    rejects += [Reject(id=graded.reply.id, reason="references_disagree") for graded in dropped]
    return [group for key, group in groups.items() if key not in disputed], rejects


def _case_id(case: Case) -> str:
    """Return a hash of the tools and prompt that ignores dialect, tool order and earlier call ids."""
    tools = sorted(content_id(tool.name, tool.description, tool.parameters) for tool in case.tools)
    return content_id(
        tools, [(message.role, message.content, message.calls, message.parts) for message in case.prompt]
    )


def _references_conflict(first: Case, second: Case, settings: GradingSettings) -> bool:
    """Whether each case's reference is wrong when graded against the other's."""
    if (first.reference, first.accepted) == (second.reference, second.accepted):
        return False
    grades = (
        rules.grade(one, other.reference, settings) for one, other in ((first, second), (second, first))
    )
    return all(isinstance(grade, Grade) and not grade.correct for grade in grades)
