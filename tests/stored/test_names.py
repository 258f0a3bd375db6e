"""Users' models, runs and configs hold these names. To rename one, migrate it where it is read."""

import json
import tarfile
from pathlib import Path

import pytest

import toolhone
from reward.faults.table import FAULT_NAMED
from reward.features.table import FEATURES
from reward.model.manifest import MANIFEST, read_manifest
from synth.perturbations.table import PERTURBATION_NAMED
from toolchat.errors import InputError

RELEASED_FEATURES = """
    malformed unknown_tool missing_argument unknown_argument wrong_type wrong_format invalid_value
    breaks_policy follows_policy given_option spelled_default invented_text invented_number invented_date
    invented_option embellished placeholder blank_option copied_example echoed_label word_as_id
    unnamed_choice other_choice unasked_flag contrary_flag breaks_template unlike_examples like_examples
    unconverted misplaced reused cut_short superseded dropped_choice dropped_option calls further_calls
    duplicate_call fitting_tool unfitting_tool outranked_tool idle_call groundless_call unconfirmed
    already_done retry futile_retry calls_after_results unused_literal unused_name unmet_need unexplained
    silent asks declines seeks_consent passes_over_tool declines_despite_tool asks_for_missing
    asks_for_given asks_for_optional vague_question due_consent asks_again empty_claim invented_fact reports
    reports_values admits_failure gives_up_early hides_failure
""".split()
RELEASED_FAULTS = """
    forbidden_call missed_hand_off over_limit out_of_order needless_call invented_value unconfirmed_call
    missed_call needless_question bad_question missed_question needless_refusal missed_refusal empty_reply
    wrong_tool unknown_tool malformed missing_argument unknown_argument wrong_type wrong_value wrong_format
    swapped_values wrong_reference dropped_argument unrequested_argument dropped_call extra_call
    duplicate_call premature_call dearer_chain ignored_error endless_retry early_surrender
    unsupported_answer
""".split()
RELEASED_PERTURBATIONS = """
    name_noise vague_descriptions confusable_siblings risky_tool indirect distracting conflicting
    withheld_values erroneous_value ambiguous_reference improper_request structure_noise lost_evidence
    corrupt_value competing_evidence planted_instruction flaky poor_error_text unavailable own_error
""".split()


@pytest.fixture
def manifest():
    with tarfile.open(Path(__file__).with_name("1.tar.xz")) as archive:
        return json.load(archive.extractfile(f"./run/model/{MANIFEST}"))


@pytest.mark.parametrize(
    ("released", "table"),
    [
        (RELEASED_FEATURES, FEATURES),
        (RELEASED_FAULTS, FAULT_NAMED),
        (RELEASED_PERTURBATIONS, PERTURBATION_NAMED),
    ],
    ids=["features", "faults", "perturbations"],
)
def test_every_released_name_is_still_known(released, table):
    assert [name for name in released if name not in table] == []


def test_a_stored_model_keeps_every_weight_and_gains_none(manifest, tmp_path):
    del manifest["ranker"]["weights"]["placeholder"]  # As if that feature were newer than the model.
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    assert read_manifest(tmp_path).ranker.weights == manifest["ranker"]["weights"]


def test_a_model_that_weighs_an_unknown_feature_is_refused_by_that_name(manifest, tmp_path):
    weights = manifest["ranker"]["weights"]
    weights["stand_in"] = weights.pop("placeholder")
    (tmp_path / MANIFEST).write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=r"features that this version lacks \(stand_in\)"):
        toolhone.load_scorer(tmp_path)
