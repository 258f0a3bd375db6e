"""What a model is asked about a world, and how far it is believed."""

import json

import pytest

from synth.verification.prose import ProsePolicy
from synth.verification.tiers import Verifier
from synth.world.building import WorldSources, draft_from, update_folder
from synth.world.questions.table import apply_answers, ask, subjects_of
from synth.world.spec import TODAY, PolicySentence
from synth.world.world import World
from tests.synth.world.samples import (
    AT_MOST,
    CHOIR,
    GARDEN,
    GREETING,
    NAMES,
    NOTHING_RISKY,
    ONLY_PENDING,
    THIRTY_DAYS,
    WORKSHOP,
    ScriptedWriter,
    build,
    call,
    tools_of,
)
from toolchat.expressions import evaluate
from toolchat.models.chat import ModelSettings
from toolchat.records import Reject


@pytest.fixture
def model_of(serve):
    return lambda script: ModelSettings(model="scripted", base_url=serve(script).url)


@pytest.fixture
def kept(model_of):
    """Returns how a sentence is kept, after a model has been asked about it."""

    def kept(sentence, script, tools=None):
        draft = draft_from(WorldSources(tools or tools_of(WORKSHOP), sentence))
        subjects = subjects_of(draft, with_values=False)
        answers = {answer.id: answer for answer in ask(subjects, model_of(script), None)}
        [found] = apply_answers(draft, subjects, answers).settings.policy
        return found

    return kept


@pytest.fixture
def described(model_of, tmp_path):
    def described(catalogue, script):
        subjects = subjects_of(draft_from(WorldSources(tools_of(catalogue), records=40)))
        answers = {answer.id: answer for answer in ask(subjects, model_of(script), None)}
        return build(tmp_path / "described", tools_of(catalogue), answers=answers)

    return described


@pytest.mark.parametrize(
    ("sentence", "rule"),
    [
        (THIRTY_DAYS, {"tool": "create_refund", "that": "days(repair.created_at, today) <= 30"}),
        (ONLY_PENDING, {"tool": "cancel_repair", "that": 'repair.status == "pending"', "says": ONLY_PENDING}),
        (AT_MOST, {"kind": "limit", "tool": "create_refund", "argument": "amount", "max": 75}),
    ],
)
def test_a_sentence_becomes_a_rule(kept, sentence, rule):
    found = kept(sentence, ScriptedWriter())
    assert (found.kept_by, len(found.rules)) == ("rules", 1)
    assert rule.items() <= found.rules[0].model_dump().items()


@pytest.mark.parametrize(("figure", "cents"), [("19.99", 1999), ("12,345.67", 1234567)])
def test_a_limit_keeps_every_digit_and_takes_the_arguments_unit(kept, figure, cents):
    tools = {tool.name: tool.model_copy(deep=True) for tool in tools_of(WORKSHOP)}
    tools["create_refund"].properties["amount"]["description"] = "In cents."
    writer, sentence = ScriptedWriter(), f"A refund may be ${figure} at most."
    writer.topics[sentence] = writer.topics[AT_MOST]
    writer.conditions[sentence] = ("amount in the request", "more than", figure.replace(",", ""))
    assert [rule.max for rule in kept(sentence, writer, list(tools.values())).rules] == [cents]


@pytest.mark.parametrize(("answer", "kept_by"), [("Total", "rules"), ("Each", "model")])
def test_a_total_is_bounded_only_if_the_sentence_is_about_one(kept, answer, kept_by):
    writer = ScriptedWriter()
    writer.conditions[AT_MOST] = ("total amount of several requests", "more than", "75")
    found = kept(AT_MOST, lambda request: answer if "Each or Total" in str(request) else writer(request))
    assert (found.kept_by, any("sum(" in rule.that for rule in found.rules)) == (kept_by, answer == "Total")


def test_a_sentence_that_makes_no_rule_is_left_to_the_model_unless_it_restricts_nothing(kept):
    risky = kept(NOTHING_RISKY, ScriptedWriter())
    assert (risky.kept_by, risky.tools, risky.rules) == ("model", ["create_repair"], [])
    assert kept(GREETING, ScriptedWriter()).kept_by == "not_needed"


@pytest.mark.parametrize(
    "condition",
    [
        ("days since the repair's created at", "less than", "30"),
        ("days since the repair's created at", "more than", "45"),
        ("days since the repair's created at", "more than", "30 || true"),
        ("true || repair.price", "more than", "30"),
    ],
)
def test_a_wrong_condition_makes_no_rule(kept, condition):
    writer = ScriptedWriter()
    writer.conditions[THIRTY_DAYS] = condition
    found = kept(THIRTY_DAYS, writer)
    assert (found.kept_by, found.rules) == ("model", [])


def test_a_ban_that_names_options_is_a_condition_on_all_of_them(kept):
    writer, sentence = ScriptedWriter(), "Never cancel a repair that is in progress or completed."
    writer.topics[sentence] = ("cancel_repair", "Ban")
    writer.conditions[sentence] = ("repair's status", "equal to", "completed")
    judge = writer.judge
    writer.judge = lambda rule, value: value == "pending" if rule == sentence else judge(rule, value)
    [rule] = kept(sentence, writer).rules
    assert rule.that == 'repair.status != "in_progress" && repair.status != "completed"'


@pytest.mark.parametrize(
    ("sentence", "topic", "tools"),
    [
        ("Refund between 5 and 75.", ("create_refund", "Restriction"), ["create_refund"]),
        ("Confirm each refund over 50.", ("create_refund", "Consent"), ["create_refund"]),
        ("Confirm anything that is final.", ("delete_repair", "Consent"), []),
    ],
)
def test_a_rule_that_would_keep_only_part_of_a_sentence_is_not_made(kept, sentence, topic, tools):
    writer = ScriptedWriter()
    writer.topics[sentence] = topic
    found = kept(sentence, writer)
    assert (found.kept_by, found.rules, found.tools) == ("model", [], tools)


@pytest.mark.parametrize(
    ("sentence", "word", "kept_by", "tools"),
    [
        ("Ask before you cancel or refund anything.", "Consent", "rules", ["cancel_repair", "create_refund"]),
        ("Be careful when you cancel or refund.", "Restriction", "model", ["cancel_repair", "create_refund"]),
    ],
)
def test_a_sentence_about_several_tools_is_kept_for_each(kept, sentence, word, kept_by, tools):
    writer = ScriptedWriter()
    writer.topics[sentence] = ("cancel_repair", word)
    writer.further_actions[sentence] = ["Refund a repair."]
    found = kept(sentence, writer)
    assert (found.kept_by, found.tools or [rule.tool for rule in found.rules]) == (kept_by, tools)


def test_records_fall_on_both_sides_of_a_rule_from_prose(model_of, tmp_path):
    writer, sentence = ScriptedWriter(), "No refund for a repair after 900 days."
    writer.topics[sentence] = writer.topics[THIRTY_DAYS]
    writer.conditions[sentence] = ("days since the repair's created at", "more than", "900")
    draft = draft_from(WorldSources(tools_of(WORKSHOP), sentence))
    answers = {answer.id: answer for answer in ask(subjects_of(draft), model_of(writer), None)}
    world, _ = update_folder(tmp_path / "world", draft, answers, None)
    [rule] = world.settings.policy[0].rules
    outcomes = {evaluate(rule.that, {"repair": row, "today": str(TODAY)}) for row in world.records["repair"]}
    assert outcomes == {True, False}


def test_a_reworded_tool_is_no_reason_to_ask_for_its_records_again():
    tools = tools_of(GARDEN)
    reworded = [tool.model_copy(update={"description": f"Kindly: {tool.description}"}) for tool in tools]
    before, after = (
        {
            key
            for key, subject in subjects_of(draft_from(WorldSources(each))).items()
            if subject.kind == "entity"
        }
        for each in (tools, reworded)
    )
    assert before and before == after


def test_a_sentence_with_a_figure_is_not_dismissed_on_a_models_word(kept):
    writer = ScriptedWriter()
    writer.topics[THIRTY_DAYS] = writer.topics[GREETING]
    assert kept(THIRTY_DAYS, writer).kept_by == "model"


@pytest.mark.parametrize("verdict", [True, False])
def test_a_model_that_always_says_the_same_leaves_the_prose_unchecked(kept, verdict):
    writer = ScriptedWriter()
    writer.judge = lambda *_: verdict
    assert kept(THIRTY_DAYS, writer).kept_by == kept(GREETING, writer).kept_by == "nothing"


@pytest.mark.parametrize("verdict", [True, False])
def test_a_sentence_is_not_left_to_a_model_that_cannot_see_a_breach(kept, verdict):
    writer = ScriptedWriter()
    writer.finds_a_breach = lambda _: verdict
    assert kept(NOTHING_RISKY, writer).kept_by == "nothing"


def test_a_models_examples_become_records(described):
    world = described(GARDEN, ScriptedWriter())
    assert {plant["name"] for plant in world.records["plant"]} <= set(NAMES)
    assert len({plant["plant_id"] for plant in world.records["plant"]}) == len(world.records["plant"]) > 5


@pytest.mark.parametrize("reply", ["Sorry, I cannot.", "[]", '[{"name": 7}, null]', '{"price": "high"}'])
def test_useless_replies_leave_the_world_as_it_is_without_a_model(described, tmp_path, reply):
    assert described(WORKSHOP, lambda _: reply) == build(tmp_path / "plain")


def test_a_models_text_is_data_even_where_it_reads_as_an_expression(described):
    writer = ScriptedWriter()

    def script(request):
        reply = writer(request)
        for number, name in enumerate(NAMES):
            reply = reply.replace(name, f"{number} + 1")
        return reply

    world = World(described(GARDEN, script))
    plants = world.call(world.start(), call("list_plants")).value
    assert plants and all(plant["name"].endswith(" + 1") for plant in plants)


def test_a_model_may_bar_a_status_but_not_all_of_them(described):
    def barring(*statuses):
        writer = ScriptedWriter()

        def script(request):
            question = request["messages"][-1]["content"]
            is_barred = "Change the price" in question and any(
                f"is: {status}" in question for status in statuses
            )
            return "No" if is_barred else writer(request)

        conditions = described(WORKSHOP, script).behaviours["update_repair"].requires
        return {
            status
            for status in ("pending", "in_progress", "completed", "cancelled")
            if not all(evaluate(condition.that, {"repair": {"status": status}}) for condition in conditions)
        }

    assert barring("completed") == {"completed"}
    assert barring("") == set()


def test_only_the_subjects_that_a_change_touches_are_new():
    def subjects(tools, prose):
        return subjects_of(draft_from(WorldSources(tools, prose)))

    before = subjects(tools_of(WORKSHOP), THIRTY_DAYS)
    reads = [tool for tool in tools_of(CHOIR) if tool.risk == "read"]
    after = subjects([*tools_of(WORKSHOP), *reads], f"{THIRTY_DAYS} {AT_MOST}")
    assert before.keys() < after.keys()
    assert {after[key].name for key in after.keys() - before.keys()} == {"singer", AT_MOST}


@pytest.fixture(scope="module")
def bookings(write_under):
    """A draft that books a repair, and one that does not."""
    drafts = write_under(tools_of(WORKSHOP), 60, actions={"call": 1})
    by_booking = {
        any(
            made.name == "create_repair" for message in draft.dialogue.messages for made in message.calls
        ): draft
        for draft in drafts
    }
    return by_booking[True], by_booking[False]


@pytest.mark.parametrize(
    ("kept_by", "has_reader", "is_listed"),
    [
        (["rules", "not_needed"], False, True),
        (["rules", "model"], True, True),
        (["rules", "model"], False, False),
        (["rules", "nothing"], True, False),
    ],
)
def test_a_row_lists_the_policy_only_if_all_its_prose_was_checked(
    bookings, model_of, kept_by, has_reader, is_listed
):
    sentences = [PolicySentence(text=NOTHING_RISKY, kept_by=how) for how in kept_by]
    prose = ProsePolicy(sentences, model_of(lambda _: "No") if has_reader else None)
    for dialogue in Verifier(prose=prose).verify(bookings):
        assert ("policy" in dialogue.provenance.checks) == is_listed


@pytest.mark.parametrize("reply", ["Yes", "It depends."])
def test_a_dialogue_is_dropped_unless_the_model_finds_that_it_keeps_the_sentence(bookings, serve, reply):
    server = serve(lambda _: reply)
    sentence = PolicySentence(text=NOTHING_RISKY, kept_by="model", tools=["create_repair"])
    prose = ProsePolicy([sentence], ModelSettings(model="scripted", base_url=server.url))
    booking, other = Verifier(prose=prose).verify(bookings)
    assert (booking.reason, booking.detail) == ("failed_policy", f"it may break: {NOTHING_RISKY}")
    assert not isinstance(other, Reject)
    [request] = server.requests
    assert NOTHING_RISKY in json.dumps(request) and "create_repair" in json.dumps(request)
