"""No training file puts loss on a turn with `weight: 0`, or holds a held-out row among the others."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import toolhone
from toolchat.errors import InputError
from toolchat.formats.dialogues.reading import read_transcript
from toolchat.formats.dialogues.writing import lines_of
from toolhone.api.inputs import read_pairs

TOOLS = [{"name": "find", "parameters": {"type": "object", "properties": {"code": {"type": "string"}}}}]


def says(role, content, **labels):
    return {"role": role, "content": content, **labels}


def finds(code, **labels):
    call = {"function": {"name": "find", "arguments": json.dumps({"code": code})}}
    return [{"role": "assistant", "tool_calls": [call], **labels}, says("tool", "checked")]


CLEAN = {"tools": TOOLS, "messages": [says("user", "Hello."), says("assistant", "GOOD0")]}
CORRECTED = {
    "tools": TOOLS,
    "messages": [
        says("user", "Find my parcel."),
        *finds("GOOD1"),
        *finds("BAD", weight=0),
        *finds("GOOD2"),
        says("assistant", "GOOD3"),
        says("user", "Thanks."),
        says("assistant", "GOOD4"),
    ],
}


@pytest.fixture
def convert(save, tmp_path):
    def convert(source, to):
        source = save("in.jsonl", source) if isinstance(source, list) else source
        done = toolhone.convert(source, to, tmp_path / "out.jsonl")
        return [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()], done.notes

    return convert


# As Mistral's does, it moves the tools to the latest request.
MOVING_TEMPLATE = (
    "{% set last = messages | selectattr('role', 'eq', 'user') | list | last %}"
    "{% for message in messages %}{% if message is sameas last %}{{ tools | tojson }}{% endif %}"
    "<|im_start|>{{ message.role }}\n{{ message.content }}{{ (message.tool_calls or '') | tojson }}<|im_end|>"
    "{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)


@pytest.mark.parametrize("to", ["trl-sft", "turns"])
def test_trl_puts_loss_on_each_correction_and_on_no_mistake(convert, tiny, tmp_path, to):
    from datasets import load_dataset
    from transformers import AutoTokenizer
    from trl import SFTConfig, SFTTrainer

    convert([CLEAN, CORRECTED], to)
    rows = load_dataset("json", data_files=str(tmp_path / "out.jsonl"), split="train", cache_dir=tmp_path)
    tokenizer = AutoTokenizer.from_pretrained(tiny["decoder"], chat_template=MOVING_TEMPLATE)
    config = SFTConfig(str(tmp_path / "trainer"), use_cpu=True, bf16=False, report_to="none")
    trainer = SFTTrainer(str(tiny["decoder"]), config, train_dataset=rows, processing_class=tokenizer)
    batch = trainer.data_collator(list(trainer.train_dataset))
    learnt = tokenizer.decode(batch["labels"][batch["labels"] != -100])
    assert "BAD" in tokenizer.decode(batch["input_ids"].flatten())
    assert "BAD" not in learnt
    assert [learnt.count(f"GOOD{number}") for number in range(5)] == [1] * 5


def under_loss(row):
    spoken = [turn for turn in row.get("conversations", []) if turn["from"] in ("gpt", "function_call")]
    return json.dumps([spoken, row.get("messages"), row.get("completion")])


@settings(max_examples=60)
@given(
    st.lists(st.tuples(st.booleans(), st.sampled_from([0, 1])), min_size=1, max_size=6),
    st.sampled_from(["trl-sft", "sharegpt", "hermes", "turns"]),
)
def test_a_turn_bears_loss_as_often_as_its_weight_says(turns, to):
    messages, turns = [says("user", "Go.")], [*turns, (False, 1)]
    for number, (is_call, weight) in enumerate(turns):
        text = f"turn{number}"
        reply = [says("assistant", text, weight=weight), says("user", "Go on.")]
        messages += finds(text, weight=weight) if is_call else reply
    transcript = read_transcript({"tools": TOOLS, "messages": messages}, print)
    learnt = "".join(under_loss(json.loads(line)) for line in lines_of(transcript, to))
    assert [learnt.count(f"turn{number}") for number in range(len(turns))] == [weight for _, weight in turns]


def test_a_file_with_no_mistake_keeps_its_messages_and_openai_keeps_the_weights(convert):
    assert convert([CLEAN], "trl-sft")[0][0]["messages"] == CLEAN["messages"]
    [row], _ = convert([CORRECTED], "openai")
    assert [turn.get("weight") for turn in row["messages"]] == [
        turn.get("weight") for turn in CORRECTED["messages"]
    ]


@pytest.mark.parametrize("to", ["trl-sft", "sharegpt", "hermes", "turns"])
def test_the_correction_of_a_malformed_call_is_trained_on(convert, to):
    broken = {"function": {"name": "find", "arguments": '{"code": "BAD'}}
    mistake = [{"role": "assistant", "tool_calls": [broken], "weight": 0}, says("tool", "Not JSON.")]
    [row], [note] = convert(
        [{"tools": TOOLS, "messages": [says("user", "Go."), *mistake, *finds("GOOD")]}], to
    )
    assert ("GOOD" in under_loss(row), "BAD" in under_loss(row), "BAD" in str(row)) == (True, False, True)
    assert "malformed" in note.cause


def pair(request, **labels):
    sides = {"chosen": [says("assistant", "Yes.")], "rejected": [says("assistant", "No.")]}
    return {"tools": TOOLS, "prompt": [says("user", request)], **sides, **labels}


@pytest.mark.parametrize("sides", [{"completion": "GOOD"}, {"chosen": "GOOD", "rejected": "BAD"}])
def test_a_turn_in_a_prompt_gains_no_loss(convert, sides):
    [row], _ = convert([{"prompt": [says("user", "Go."), *finds("BAD")], **sides}], "trl-sft")
    assert ("GOOD" in under_loss(row), "BAD" in under_loss(row)) == (True, False)


def test_a_masked_turn_is_never_the_chosen_side(convert, save):
    pairs = [pair("First?"), pair("Second?", chosen=[says("assistant", "BAD", weight=0)])]
    [row], [note] = convert(pairs, "trl-preference")
    [usable], [reject] = read_pairs(save("pairs.jsonl", pairs), for_training=True)
    assert (row["chosen"][0]["content"], usable.chosen.content) == ("Yes.", "Yes.")
    assert "weight: 0" in note.cause
    assert "weight: 0" in reject.detail


@pytest.mark.parametrize(("to", "kind"), [("trl-sft", "dialogues"), ("trl-preference", "pairs")])
@pytest.mark.parametrize("folder", ["run", "run/data"])
def test_a_run_gives_its_training_rows_alone(convert, save, tmp_path, folder, to, kind):
    save("run/summary.json", {})
    for name in ("dialogues", "pairs", "test_dialogues", "validation_pairs"):
        save(f"run/data/{name}.jsonl", [pair(name)])
    [row], _ = convert(tmp_path / folder, to)
    assert (row.get("prompt") or row["messages"])[0]["content"] == kind


def test_held_out_files_and_rows_are_skipped_among_others(convert, save, tmp_path):
    save("set/a.jsonl", [pair("held", split="validation"), pair("kept", split="train"), pair("unnamed")])
    save("set/test-00000.jsonl", [pair("held")])
    rows, notes = convert(tmp_path / "set", "trl-preference")
    assert [row["prompt"][0]["content"] for row in rows] == ["kept", "unnamed"]
    assert ["held out" in note.cause for note in notes] == [True, True]


def test_every_command_that_makes_training_data_skips_held_out_rows(save, trained, tmp_path):
    splits = ["test", "train"]
    pairs = save("pairs.jsonl", [pair(split, split=split) for split in splits])
    replies = [
        {"tools": TOOLS, "prompt": split, "split": split, "reference": "[find(code='a')]", "reply": "Hm."}
        for split in splits
    ]
    toolhone.export_critiques(pairs, tmp_path / "tasks.jsonl")
    toolhone.filter_dialogues(trained, pairs, tmp_path / "kept.jsonl", keep=1)
    toolhone.pairs(save("replies.jsonl", replies), tmp_path / "paired.jsonl")
    for name in ("tasks", "kept", "paired"):
        written = (tmp_path / f"{name}.jsonl").read_text().replace("\\", "")
        assert ('"train"' in written, '"test"' in written) == (True, False), name
    assert (len(read_pairs(pairs, for_training=True)[0]), len(read_pairs(pairs)[0])) == (1, 2)


def test_a_held_out_set_that_is_named_alone_is_converted_with_a_warning(convert, capsys):
    rows, _ = convert([pair("held", split="test")], "trl-preference")
    assert len(rows) == 1
    assert "held out" in capsys.readouterr().err


def test_a_file_of_mistakes_alone_is_refused(convert):
    with pytest.raises(InputError, match="no reply to train on"):
        convert([[says("user", "Go."), *finds("BAD", weight=0)]], "trl-sft")


def test_a_pair_that_overlaps_an_evaluation_row_is_rejected_even_if_that_row_cannot_be_read(save):
    request = "Where has the parcel with the blue ribbon gone?"
    held_out = save("exam.jsonl", [{"prompt": request, "response": "Home."}])
    [kept], [reject] = read_pairs(
        save("pairs.jsonl", [pair(request), pair("Hi")]),
        for_training=True,
        evaluation_sources=[str(held_out)],
    )
    assert (kept.context.prompt[0].content, "exam.jsonl" in reject.detail) == ("Hi", True)
