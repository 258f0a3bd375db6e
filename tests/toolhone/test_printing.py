from data_cards.record import Mixture, Rate, Robustness, RoundRecord, RunRecord, SiteRates, StudentTestMetrics
from toolhone.api import runs
from toolhone.cli.status import print_results
from toolhone.cli.terminal import format_command, print_table

HALF = Rate(share=0.5, low=0.3, high=0.7, count=20)
ROBUSTNESS = Robustness(
    sites=dict.fromkeys(("interface", "intent"), SiteRates(clean=HALF, alone=HALF, by_severity={2: HALF})),
    mixed=[Mixture(sites=("interface", "intent"), together=HALF, expected=0.25)],
    by_action={"call": HALF},
)


def printed_lines(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def test_a_table_shows_markup_as_text_and_is_left_out_when_empty(capsys):
    print_table(("model", "cost"), [], "A caption.")
    assert capsys.readouterr().out == ""
    print_table(("[b]model", "cost"), [("[/org]:smile:", "1")])
    assert {"[b]model cost", "[/org]:smile: 1"} <= set(printed_lines(capsys.readouterr().out))


def test_a_suggested_command_can_be_pasted_into_a_shell():
    assert format_command("status", "my run") == "\n  toolhone status 'my run'"


def test_robustness_sets_a_mix_beside_its_parts(command, monkeypatch):
    monkeypatch.setattr(runs, "robustness", lambda run: {"student": ROBUSTNESS})
    lines = printed_lines(command("robustness", "run")[1])
    assert "intent 50 30-70 (20) - 50 30-70 (20) -" in lines
    assert "interface + intent 50 30-70 (20) 50 + 50 25" in lines


def test_results_star_the_promoted_student(capsys, tmp_path):
    metrics = StudentTestMetrics(
        correct=HALF, exact_calls=HALF, no_call=None, validation=HALF, robustness=ROBUSTNESS
    )
    setup, first = (RoundRecord(round=number, counts={}, seconds={}, exam=metrics) for number in (0, 1))
    run = RunRecord(
        planned_rounds=1, next_stage=None, best_round=1, best_student=1, tools={}, setup=setup, rounds=[first]
    )
    print_results(run, tmp_path)
    rates = "50.0% (30-70) 50.0% (30-70)"
    assert {f"untrained {rates}", f"*round 1 {rates}"} <= set(printed_lines(capsys.readouterr().out))
