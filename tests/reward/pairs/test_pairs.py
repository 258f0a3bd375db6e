from collections import Counter
from statistics import fmean

import pytest

from reward.model.evaluation import baseline_credits
from reward.pairs.candidates import GradedCase, complexity
from reward.pairs.selection import build_pairs
from reward.pairs.settings import PairSettings
from reward.pairs.shortcuts import count_cue_directions, win_rates
from reward.preferences import preferences_of
from reward.reading import read_examples
from toolchat.formats.rows import Row
from toolchat.records import Grade, GradedReply, Message, Pair, Reply


def by_student(case, number, overall=0.5, fault="wrong_value"):
    is_right = overall == 1
    message = case.reference if is_right else Message(role="assistant", content=f"Wrong {number}")
    reply = Reply(id=f"{case.id}/{number}", case_id=case.id, message=message, source="student", author="m")
    return GradedReply(
        reply=reply, grade=Grade(score=overall, overall=overall, faults=() if is_right else (fault,))
    )


def chosen_from(contests, **settings):
    results = list(build_pairs(lambda: contests, PairSettings(**settings), 0))
    assert len(results) == sum(len(graded_case.replies) for graded_case in contests)
    reasons = Counter(result.reason for result in results if not isinstance(result, Pair))
    return [result for result in results if isinstance(result, Pair)], reasons


def test_no_case_or_fault_dominates(pairs):
    assert max(Counter(pair.case.id for pair in pairs).values()) == 3
    assert max(Counter(pair.faults[0] for pair in pairs).values()) < 0.3 * len(pairs)


def test_neither_length_nor_calling_gives_the_winner_away(pairs):
    assert all(0.4 < rate < 0.6 for rate in win_rates(count_cue_directions(pairs)).values())


def test_a_students_mistake_goes_first(contests):
    case, injected = contests[0].case, contests[0].replies
    kept, _ = chosen_from(
        [GradedCase(case, [*injected, by_student(case, 0, 1), by_student(case, 1)])], per_case=1
    )
    assert [(pair.rejected.id, pair.chosen, pair.gap) for pair in kept] == [
        (f"{case.id}/1", case.reference, 0.5)
    ]


@pytest.mark.parametrize(
    ("overalls", "reason", "setting"),
    [((1, 1), "all_right", "keep_easy"), ((0, 0), "none_right", "keep_unsolved")],
)
def test_a_case_that_all_or_none_get_right_is_dropped(contests, overalls, reason, setting):
    case, injected = contests[0].case, contests[0].replies
    tries = [by_student(case, *numbered) for numbered in enumerate(overalls)]
    assert chosen_from([GradedCase(case, [*injected, *tries])]) == ([], {reason: len(injected) + 2})
    assert chosen_from([GradedCase(case, [*injected, *tries])], **{setting: True})[0]
    assert chosen_from([GradedCase(case, [*injected, tries[0]])])[0], "one try is no measure"
    assert chosen_from([GradedCase(case.model_copy(update={"split": "test"}), [*injected, *tries])])[0]


def test_small_groups_are_filled_first_and_complex_cases_go_first(cases):
    sizes = {("a", 0.95): 100, ("a", 0.15): 100, ("b", 0.95): 4}
    remaining = iter(cases)
    contests = [
        GradedCase(case := next(remaining), [by_student(case, 0, overall)], source)
        for (source, overall), size in sizes.items()
        for _ in range(size)
    ]
    kept, reasons = chosen_from(contests, limit=30)
    sources = {graded_case.case.id: graded_case.source for graded_case in contests}
    assert Counter((sources[pair.case.id], pair.gap) for pair in kept) == {
        ("a", 0.05): 13,
        ("a", 0.85): 13,
        ("b", 0.05): 4,
    }
    assert reasons == {"limit_reached": 174}
    hardest = sorted(complexity(graded_case.case) for graded_case in contests[100:200])[-13:]
    assert sorted(complexity(pair.case) for pair in kept if pair.gap == 0.85) == hardest


@pytest.mark.parametrize(
    ("supply", "expected"),
    [([200, 30, 30, 30], [38, 30, 30, 30]), ([200, 40], [40, 40]), ([200], [200]), ([8, 1], [8, 1])],
)
def test_the_commonest_fault_is_capped(cases, supply, expected):
    faults = [f"fault_{at}" for at, count in enumerate(supply) for _ in range(count)]
    contests = [
        GradedCase(case, [by_student(case, 0, fault=fault)])
        for case, fault in zip(cases, faults, strict=False)
    ]
    kept, _ = chosen_from(contests)
    assert sorted(Counter(pair.faults for pair in kept).values(), reverse=True) == expected


def test_a_case_that_is_too_complex_is_dropped(contests):
    kept, reasons = chosen_from(contests[:40], max_complexity=2)
    assert max(complexity(pair.case) for pair in kept) == 2
    assert reasons["too_complex"]


def test_the_baselines_see_what_they_should_and_a_tie_earns_half(pairs):
    def score(baseline, fault):
        return fmean(
            baseline_credits(baseline, preferences_of(p for p in pairs if p.rejected.author == fault))
        )

    assert (score("schema_only", "wrong_type"), score("schema_only", "wrong_value")) == (1.0, 0.5)
    assert (score("length", "missing_argument"), score("length", "duplicate_call")) == (1.0, 0.0)
    assert score("heuristic", "dropped_argument") > 0.8 > score("heuristic", "duplicate_call")


@pytest.mark.parametrize(
    ("chosen", "action"), [('<tool_call>{"name": "a", "argu', "call"), ("?!", "no_call")]
)
def test_a_chosen_reply_with_no_whole_call_and_no_words_is_still_read(chosen, action):
    [pair] = read_examples([Row("line 1", {"prompt": "Hello", "chosen": chosen, "rejected": "No."})])
    assert pair.action == action
