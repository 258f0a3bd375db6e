"""A user's graded rows as contests. Rows that share their tools and prompt are replies to one case."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from reward.grading import rules
from reward.grading.reports import GradedRow, UnusableRow
from reward.grading.settings import GradingSettings
from reward.pairs.candidates import GradedCase
from toolchat.identity import content_id
from toolchat.records import Case, Grade, GradedReply, Reject, Reply, Ungraded


@dataclass
class _Gathering:
    case: Case
    source: str
    replies: list[GradedReply] = field(default_factory=list)
    is_disputed: bool = False


def group_by_case(
    results: Iterable[GradedRow | UnusableRow], settings: GradingSettings
) -> tuple[list[GradedCase], list[Reject]]:
    groups: dict[str, _Gathering] = {}
    rejects: list[Reject] = []
    for result in results:
        row_id = result.place if result.row.get("id") is None else str(result.row["id"])
        if isinstance(result, UnusableRow):
            rejects.append(Reject(id=row_id, reason="unusable", detail=f"{result.place}: {result.cause}"))
        elif isinstance(result.grade, Ungraded):
            rejects.append(Reject(id=row_id, reason="undecided", detail=result.grade.reason))
        else:
            key = _case_id(result.case)
            if key not in groups:
                case = result.case.model_copy(update={"id": key, "dialogue_id": key})
                groups[key] = _Gathering(case, str(result.row.get("source") or ""))
            group, author = groups[key], str(result.row.get("model") or "")
            group.is_disputed = group.is_disputed or _disagree(group.case, result.case, settings)
            reply = Reply(id=row_id, case_id=key, message=result.reply, source="logged", author=author)
            group.replies.append(GradedReply(reply=reply, grade=result.grade))
    disputed = (each for group in groups.values() if group.is_disputed for each in group.replies)
    rejects += [Reject(id=each.reply.id, reason="references_disagree") for each in disputed]
    return [
        GradedCase(each.case, each.replies, each.source) for each in groups.values() if not each.is_disputed
    ], rejects


def _case_id(case: Case) -> str:
    """Whatever the dialect, the order of the tools, or the ids of earlier calls."""
    tools = sorted(content_id(tool.name, tool.description, tool.parameters) for tool in case.tools)
    return content_id(tools, [(each.role, each.content, each.calls, each.parts) for each in case.prompt])


def _disagree(first: Case, second: Case, settings: GradingSettings) -> bool:
    if (first.reference, first.accepted) == (second.reference, second.accepted):
        return False
    grades = (
        rules.grade(one, other.reference, settings) for one, other in ((first, second), (second, first))
    )
    return all(isinstance(each, Grade) and not each.correct for each in grades)
