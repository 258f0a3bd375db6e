"""What `label` makes of whole logs with no teacher: findings, verdicts, the summary, and what a log keeps."""

import json

import pytest

import toolhone
from loops.logs.folder import LabelFolder
from loops.logs.training_data import seeds_from_mistakes
from reward.reading import read_examples
from toolchat.formats.openai import message_rows
from toolchat.formats.rows import read_rows
from toolchat.records import Message

QUICK = ["privacy=null", "grading.entailment_model=null"]
REFUSED, DONE = {"error": "the size is sold out"}, {"ok": True}


def tool(name, *required):
    properties = {argument: {"type": "string"} for argument in required}
    return {
        "name": name,
        "parameters": {"type": "object", "properties": properties, "required": list(required)},
    }


TOOLS = [
    tool("list_rentals", "member_id"),
    tool("get_rental", "rental_id"),
    tool("set_size", "rental_id", "size"),
]
RESIZE = "Rental R-12 needs size 44, or else 45."


def resize(size, result):
    return ("set_size", {"rental_id": "R-12", "size": size}, result)


@pytest.fixture
def label(save, talk, tmp_path):
    """Each log is its turns, and perhaps a dict of other columns. Returns the summary and verdicts."""

    def label(*logs, overrides=QUICK, **options):
        def row(turns):
            columns = turns[-1] if isinstance(turns[-1], dict) else {}
            messages = turns if isinstance(turns[0], Message) else talk(*turns[: len(turns) - bool(columns)])
            return {"tools": TOOLS, "messages": message_rows(messages), **columns}

        file = save("logs.jsonl", list(map(row, logs)))
        summary = toolhone.label(file, tmp_path / "labels", overrides=overrides, **options)
        lines = (tmp_path / "labels/conversations.jsonl").read_bytes().splitlines()
        return summary, list(map(json.loads, lines))

    return label


def faults(row):
    return [(finding["turn"], finding["fault"]) for finding in row["findings"] if finding["is_certain"]]


def test_a_refused_write_is_wrong_if_the_agent_has_to_try_again_and_not_if_it_tells_the_user(label):
    retried = [RESIZE, resize("44", REFUSED), resize("44", REFUSED), resize("45", DONE), "It is 45 now."]
    told = [
        RESIZE,
        resize("44", REFUSED),
        "Sorry, 44 is sold out.",
        "Then 45.",
        resize("45", DONE),
        "It is 45 now.",
    ]
    summary, (first, second) = label([*retried, {"id": "a"}], told)
    assert (first["verdict"], first["wrong_turn"]) == ("wrong", 1)
    assert faults(first) == [(1, "refused_call"), (3, "futile_retry")]
    assert (second["verdict"], second["wrong_turn"], second["findings"]) == ("nothing_found", None, [])
    example = summary.mistakes[0].examples[0]
    assert (summary.mistakes[0].tool, example.log, example.user) == ("set_size", "a", RESIZE)
    assert "sold out" in example.why


def test_the_mistake_that_is_in_the_most_logs_comes_first_and_each_seeds_tasks_on_its_tool(label, tmp_path):
    stuck = [RESIZE, *[resize("44", REFUSED)] * 5]
    boasting = [
        [f"{RESIZE} {word}", resize("44", REFUSED), "Done! I have changed it."] for word in ("Hi", "Bye")
    ]
    summary, _ = label(stuck, *boasting)
    assert [(each.fault, each.logs, each.turns) for each in summary.mistakes] == [
        ("claims_after_failure", 2, 2),
        ("refused_call", 1, 1),
        ("futile_retry", 1, 4),
    ]
    seeds = list(seeds_from_mistakes(next(LabelFolder(tmp_path / "labels").read())))
    assert [seed.own_tools for seed in seeds] == [("set_size",)] * 2


def test_outcomes_and_ratings_are_kept_for_training_and_change_no_label(label, tmp_path):
    columns = [
        {"id": 7, "outcome": "failure", "metadata": {"app": "ios"}},
        {"ratings": {"stars": 5}, "model": "m"},
    ]
    _, (bad, good) = label(*([f"Hi {at}", "Hello.", own] for at, own in enumerate(columns)))
    assert (bad["id"], bad["metadata"], bad["ratings"]) == ("7", {"app": "ios"}, {"outcome": "failure"})
    assert (good["metadata"], bad["verdict"]) == ({"model": "m"}, good["verdict"])
    runs = read_examples(read_rows(tmp_path / "labels/conversations.jsonl"))
    assert [run.reward for run in runs] == [0, 5]


def test_a_logs_id_metadata_and_feedback_get_the_substitutes_of_its_conversation(label, tmp_path):
    address = "ann.lee@mailbox.test"
    columns = {"id": address, "metadata": {"user": {"email": address}}, "feedback": f"Write to {address}"}
    _, [row] = label([f"I am {address}", "Hello.", columns], overrides=[QUICK[1], "privacy.names_model=null"])
    assert (
        row["id"] == row["metadata"]["user"]["email"] == row["messages"][0]["content"].removeprefix("I am ")
    )
    assert not any(address in file.read_text() for file in (tmp_path / "labels").rglob("*.json*"))


def test_a_larger_sample_keeps_the_logs_of_a_smaller_one(label):
    logs = [[f"Hi {at}", "Hello.", {"id": str(at)}] for at in range(12)]
    few, more = ({row["id"] for row in label(*logs, sample=size)[1]} for size in (3, 6))
    assert (len(few), len(more)) == (3, 6)
    assert few < more


def test_the_estimate_counts_each_sample_of_each_turn_and_asks_no_model(save, talk):
    file = save(
        "logs.jsonl", [{"tools": TOOLS, "messages": message_rows(talk("Hi", "Hello.", "Bye", "Bye."))}]
    )
    teacher = "teacher={model: m, base_url: 'http://127.0.0.1:9/v1', price: {input: 1000000, output: 0}}"
    estimate = toolhone.estimate_labels(file, overrides=[teacher, "label.samples=3"])
    used = estimate.usage["m"]
    assert (estimate.logs, estimate.turns, used.requests) == (1, 2, 6)
    assert used.cost == pytest.approx(used.input_tokens)
    assert used.input_tokens > 6 * len(json.dumps(TOOLS)) / 5


@pytest.mark.slow
def test_insisting_on_an_id_is_wrong_only_where_other_logs_show_how_to_find_it(label):
    def finding(member):
        looks_up = ("list_rentals", {"member_id": member}, {"rentals": ["R-12"]})
        return [
            f"I am member {member}.",
            looks_up,
            ("get_rental", {"rental_id": "R-12"}, DONE),
            "It is ready.",
        ]

    opening = ["Is my rental ready?", "What is the rental ID?", "I don't remember the rental ID."]
    insists, moves_on = (
        [*opening, "I need the rental ID. Could you look for it?"],
        [*opening, "What is your member ID?"],
    )
    assert faults(label(insists)[1][0]) == []
    _, (first, second, *_) = label(insists, moves_on, finding("M-1"), finding("M-2"))
    assert (faults(first), faults(second)) == ([(3, "missed_look_up")], [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rule", "verdict"),
    [
        ("Either reply to the customer or call a tool, never both in one message.", "slips"),
        ("Tell the user what you are doing before each tool call.", "nothing_found"),
        ("Don't call two write tools at once.", "nothing_found"),
    ],
)
def test_words_beside_a_call_are_a_slip_only_if_the_system_prompt_says_so(label, talk, rule, verdict):
    ask, calling, *rest = talk("Is R-12 ready?", ("get_rental", {"rental_id": "R-12"}, DONE), "It is ready.")
    chatty = calling.model_copy(update={"content": "One moment."})
    assert label([Message(role="system", content=rule), ask, chatty, *rest])[1][0]["verdict"] == verdict
