import pytest

from loops.config import EvolveSettings
from loops.evolution.ledger import record_outcomes, steer
from reward.model.evaluation import Margin
from toolchat.records import Pair, Reply


def margin(case, value):
    reply = Reply(id="r", case_id=case.id, message=case.reference, source="injected", author="wrong_value")
    return Margin(
        Pair(id=case.id, case=case, chosen=case.reference, rejected=reply, gap=1, faults=("f",)), value
    )


def test_what_the_model_fails_is_planned_more_and_seeds_expansions(cases):
    weak = cases[0].turn.wanted[0].name
    margins = [margin(case, -1 if case.turn.wanted[0].name == weak else 1) for case in cases]
    steering = steer(record_outcomes([], margins), margins, EvolveSettings())
    assert max(steering.tools, key=steering.tools.get) == weak
    assert {seed.tool for seed in steering.seeds} == {weak}


def test_with_no_failures_nothing_is_steered(cases):
    margins = [margin(case, 1) for case in cases]
    steering = steer(record_outcomes([], margins), margins, EvolveSettings())
    assert ({*steering.tools.values(), *steering.actions.values()}, steering.seeds) == ({1.0}, ())


def test_old_failures_fade(cases):
    ledger = record_outcomes(record_outcomes([], [margin(cases[0], -1)]), [margin(cases[0], 1)])
    assert {(entry.tried, entry.failed) for entry in ledger} == {(1.5, 0.5)}


def test_held_out_data_cannot_feed_the_ledger(cases):
    with pytest.raises(AssertionError, match="held-out"):
        record_outcomes([], [margin(cases[0].model_copy(update={"split": "test"}), -1)])
