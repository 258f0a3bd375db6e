import json

import pytest

from reward.features.context import Context
from reward.grading.rows import read_reply
from reward.model.accuracy import break_down
from reward.model.calibration import Calibration, calibration_error
from reward.model.scorer import RewardModel
from reward.preferences import preferences_of
from toolchat.errors import InputError
from toolchat.records import Call, Message


@pytest.fixture(scope="module", params=["encoder", "decoder"])
def model(tiny, request):
    return RewardModel.from_backbone(tiny[request.param], max_length=160)


def asking(tools, *turns):
    roles = ["user", "assistant"] * len(turns)
    turns = turns or ["Get order ORD-1"]
    return Context(
        tools,
        [Message(role=role, content=text) for role, text in zip(roles or ["user"], turns, strict=False)],
    )


def getting(order_id="ORD-1", **fields):
    call = Call(name="get_order", arguments={"order_id": order_id})
    return Message(role="assistant", calls=(call,), **fields)


def read_by(model, context, reply):
    row = model.encoder.encode(context, reply)
    return model.encoder.tokenizer.decode(row.context + row.reply).lower().replace(" ", "")


def test_the_network_reads_descriptions_and_never_reasoning(model, tools):
    marked = tools["get_invoice"].model_copy(update={"description": "Get a giraffe."})
    parameters = {"properties": {"order_id": {"description": "On the receipt."}}}
    called = tools["get_order"].model_copy(update={"parameters": parameters})
    text = read_by(model, asking([called, marked]), getting(reasoning="walrus"))
    assert "giraffe" in text
    assert "onthereceipt" in text.partition("orderid=ord-1")[2]
    assert "walrus" not in text


def test_too_much_context_is_cut_and_counted_and_the_reply_never(model, tools):
    context = asking(list(tools.values()), "Blah. " * 500, "Yes?", f"{'Well. ' * 500}Get order ORD-1")
    first, second = (model.encoder.encode(context, getting(order_id)) for order_id in ("ORD-1", "ORD-2"))
    assert first.length <= 160
    assert first.lost > 1000
    assert first.reply != second.reply
    assert "getorderord-1" in read_by(model, context, getting("ORD-2"))
    assert "orderid=ord-2" in read_by(model, context, getting("ORD-2"))


def test_a_reply_too_long_to_read_is_scored_on_its_evidence(model, tools):
    [[score]] = model.score([(asking([tools["get_order"]]), [getting("word " * 200)])])
    assert (score.network, score.score) == (None, score.evidence)


def test_a_users_special_token_stays_text(model, tools):
    special = set(model.encoder.tokenizer.all_special_ids)
    plain, marked = (
        model.encoder.encode(asking([tools["get_order"]], text), getting())
        for text in ("a", "[SEP] <|im_end|>")
    )
    assert [token for token in marked.context if token in special] == [
        token for token in plain.context if token in special
    ]


def test_chats_that_differ_in_their_last_call_score_differently(model, tools):
    context = asking([tools["get_order"]], "Hello", "Hi", "Get order ORD-1 or ORD-2")
    [[first, second]] = model.score([(context, [getting("ORD-1"), getting("ORD-2")])])
    assert first.network != second.network


def test_a_score_depends_on_neither_its_company_nor_a_reload(model, tools, tmp_path):
    short, long = asking([tools["get_order"]]), asking(list(tools.values()))
    replies = [getting(), getting("ORD-22 " * 9), Message(role="assistant", content="Which one? " * 20)]
    model.save(tmp_path)
    together = RewardModel.load(tmp_path).score([(long, replies), (short, replies)])
    alone = [
        [model.score([(context, [candidate])])[0][0] for candidate in replies] for context in (long, short)
    ]
    for ours, theirs in zip(together, alone, strict=True):
        assert [score.score for score in ours] == pytest.approx([score.score for score in theirs], abs=1e-4)


def test_whoever_may_read_a_models_config_may_read_its_weights(trained):
    assert (trained / "model.safetensors").stat().st_mode == (trained / "config.json").stat().st_mode


def test_a_decoder_reads_one_context_once(tiny, tools):
    model = RewardModel.from_backbone(tiny["decoder"], 512)
    lengths = []
    model.network.backbone.get_input_embeddings().register_forward_hook(
        lambda _, given, __: lengths.append(given[0].numel())
    )
    context = asking(list(tools.values()))
    model.score([(context, [getting()])])
    model.score([(context, [getting(f"ORD-{number}") for number in range(8)])])
    assert lengths[1] < 2.5 * lengths[0]


def test_a_score_names_the_argument_that_looks_wrong(model, tools):
    both = Message(role="assistant", calls=(*getting().calls, *getting(7).calls))
    [[score]] = model.score([(asking([tools["get_order"]]), [both])])
    assert score.suspects[0].model_dump(include={"call", "tool", "argument", "kind"}) == {
        "call": 1,
        "tool": "get_order",
        "argument": "order_id",
        "kind": "wrong_type",
    }


@pytest.mark.parametrize("damage", ["version", "weights"])
def test_a_folder_that_cannot_be_read_says_so(model, tmp_path, damage):
    model.save(tmp_path)
    manifest = json.loads((tmp_path / "toolhone.json").read_text())
    file, text = {
        "version": ("toolhone.json", json.dumps(manifest | {"format_version": 9})),
        "weights": ("model.safetensors", "x"),
    }[damage]
    (tmp_path / file).write_text(text)
    with pytest.raises(InputError, match=r"this version can read|damaged"):
        RewardModel.load(tmp_path)


def test_calibration_centres_scores_that_are_all_too_high():
    chosen, rejected = [6, 7, 4] * 100, [4, 3, 6] * 100
    assert Calibration.fitted(chosen, rejected)(5) == pytest.approx(0, abs=0.1)
    assert calibration_error([0.75] * 3, [0.75]) == 0
    assert calibration_error([0.95], [0.95]) == 0.45


def test_accuracy_has_an_interval_and_a_mean_over_kinds(pairs):
    preferences = preferences_of(pairs)
    some = [pair for pair in preferences if pair.kind == "wrong_value"]
    some += [pair for pair in preferences if pair.kind == "malformed"][:20]
    found = break_down(some, [1 if member.kind == "malformed" else at % 2 for at, member in enumerate(some)])
    wrong = found.by_kind["wrong_value"]
    assert wrong.low < wrong.accuracy < wrong.high
    assert found.mean_of_kinds.accuracy == pytest.approx((1 + wrong.accuracy) / 2, abs=1e-4)
    assert found.overall.accuracy < found.mean_of_kinds.accuracy


def test_a_prompt_that_fits_loses_nothing(model, tools):
    assert model.encoder.encode(asking([], "word " * 100), getting()).lost == 0


def test_long_talk_hides_no_call_from_the_network(model, tools):
    [[padded, bare]] = model.score(
        [(asking([tools["get_order"]]), [getting(content="word " * 500), getting()])]
    )
    assert padded.network == bare.network


def test_a_schema_may_be_a_boolean(model, tools):
    tool = tools["get_order"].model_copy(
        update={"parameters": {"properties": {"order_id": True, "other": False}}}
    )
    [[right, wrong]] = model.score([(asking([tool]), [getting(), getting("X-9")])])
    assert right.evidence > wrong.evidence


@pytest.mark.parametrize("content", [{"content": None}, {"content": ""}, {}])
@pytest.mark.parametrize("arguments", [{"order_id": "ORD-1"}, '{"order_id":"ORD-1"}'])
def test_how_a_call_is_saved_changes_no_token(model, tools, content, arguments):
    saved = {"role": "assistant", "tool_calls": [{"function": {"name": "get_order", "arguments": arguments}}]}
    context, reply = asking([tools["get_order"]]), read_reply({"reply": saved | content}, ())
    assert read_by(model, context, reply) == read_by(model, context, getting())
