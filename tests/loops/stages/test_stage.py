"""What follows from a stage's declaration: its files, when it is redone, and its place in the summary."""

from collections import Counter
from dataclasses import replace
from functools import reduce

import pytest
from hypothesis import given
from hypothesis import strategies as st

from data_cards.record import RoundRecord
from loops.executors.shard import is_done, run_shard
from loops.run.config import Config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import Artefact, Table
from loops.stages import STAGES
from loops.stages.stage import Batch, Input, Stage, StageMetrics
from loops.summary import summarise_round
from toolchat.records import Record, Reject


class Word(Record):
    text: str


class SpellMetrics(StageMetrics):
    words: int = 0
    letters: dict[str, int] = {}
    mean_length: float | None = None


WORDS, WORLD = Table("spell", Word), Artefact("build", "world")


def spell(shard):
    for text in (["to", "be", "or", "not"][number] for number in shard.span(4)):
        result = Reject(id=text, reason="long") if len(text) > 2 else Word(text=text)
        yield Batch(1, [result], SpellMetrics(words=1, letters=Counter(text)))


def build(shard):
    (shard.round.path(WORLD) / "entities").mkdir(parents=True, exist_ok=True)
    (shard.round.path(WORLD) / "entities/orders.yaml").write_text("[]")
    yield Batch(0, [])


BUILD = Stage(build, Table("build", Word), StageMetrics, artefacts=[WORLD], inputs=[], keys=())
SPELL = Stage(spell, WORDS, SpellMetrics, inputs=[Input(WORLD)], keys=(), sharded=True)


def run(root, *stages, shards=1):
    round = Round(Config(tools=["unread"], shards=shards), RunFolder(root), 1)
    for shard in (shard for stage in stages for shard in stage.shards(round)):
        run_shard(shard)
    return round


@pytest.mark.parametrize("shards", [1, 3, 5])
def test_a_metric_that_the_summary_has_never_heard_of_reaches_it_whatever_the_shards(tmp_path, shards):
    round = run(tmp_path, SPELL, shards=shards)
    record = RoundRecord.model_validate_json(summarise_round(round, [SPELL]).model_dump_json())
    assert (record.words, record.letters) == (4, Counter("tobeornot"))
    assert [word.text for word in round[WORDS]] == ["to", "be", "or"]
    assert [reject.id for reject in round[WORDS.rejects]] == ["not"]


def test_two_stages_cannot_report_one_name(tmp_path):
    again = replace(SPELL, table=Table("again", Word))
    with pytest.raises(TypeError, match="words"):
        summarise_round(run(tmp_path, SPELL, again), [SPELL, again])


def test_the_stages_report_each_field_of_a_round_once():
    reported = [
        name
        for stage in STAGES.values()
        for name in stage.metrics.model_fields.keys() - stage.metrics.NOT_IN_SUMMARY
    ]
    assert len(reported) == len(set(reported))
    assert RoundRecord.model_fields.keys() - reported == {"round", "counts", "seconds", "skipped"}


def test_every_input_is_written_by_the_stage_that_it_names():
    outputs = {
        output: stage.name for stage in STAGES.values() for output in (*stage.tables, *stage.artefacts)
    }
    assert all(output.stage == name for output, name in outputs.items())
    assert {input.output for stage in STAGES.values() for input in stage.inputs} <= outputs.keys()


@given(st.lists(st.text("abc"), min_size=1))
def test_merged_counts_are_the_counts_of_the_whole(texts):
    parts = (SpellMetrics(words=1, letters=Counter(text)) for text in texts)
    whole = SpellMetrics(words=len(texts), letters=Counter("".join(texts)))
    assert reduce(SpellMetrics.merge, parts) == whole


def test_a_value_that_is_no_count_may_come_from_one_part_only():
    mean = SpellMetrics(mean_length=2.5)
    assert SpellMetrics(words=2).merge(mean) == SpellMetrics(words=2, mean_length=2.5)
    with pytest.raises(TypeError, match="only counts"):
        mean.merge(mean)


@pytest.mark.parametrize(
    ("batch", "error"),
    [
        (Batch(0, [], tables=[Table("build", Word, "other").with_rows([])]), KeyError),
        (Batch(0, [], SpellMetrics(words=1)), AssertionError),
    ],
)
def test_a_stage_cannot_write_what_it_has_not_declared(tmp_path, batch, error):
    with pytest.raises(error):
        run(tmp_path, replace(BUILD, work=lambda _: iter([batch])))
    assert not RunFolder(tmp_path).marker_files()


def test_a_change_deep_in_an_artefact_undoes_its_stage_and_the_one_that_reads_it(tmp_path):
    round = run(tmp_path, BUILD, SPELL)
    shards = [*BUILD.shards(round), *SPELL.shards(round)]
    assert all(map(is_done, shards))
    (round.path(WORLD) / "entities/orders.yaml").write_text("[1]")
    assert not any(map(is_done, shards))
    run(tmp_path, BUILD)
    assert all(map(is_done, shards))
    assert (tmp_path / "edited/1/rounds/01/build/world/entities/orders.yaml").read_text() == "[1]"
