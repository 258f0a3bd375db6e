import math

import pytest
import torch

from reward.model import training
from reward.model.evaluation import accuracy, model_margins
from reward.model.scorer import RewardModel
from reward.model.settings import RewardSettings, deepspeed_is_installed
from reward.model.training import bradley_terry_loss, train
from reward.model.view import Candidate
from toolchat.errors import WorkError
from toolchat.records import Call, Message

BACKBONE = RewardSettings().backbone


@pytest.fixture(scope="module")
def model():
    return RewardModel(BACKBONE, max_length=128)


def candidate(tools, request="Get order ORD-1", order_id="ORD-1", **reply):
    call = Call(name="get_order", arguments={"order_id": order_id})
    return Candidate(
        tools, [Message(role="user", content=request)], Message(role="assistant", calls=(call,), **reply)
    )


def read_by(model, candidate):
    return model.tokenizer.decode(model.encoder.encode(candidate).features["input_ids"])


def test_equal_rewards_cost_log_two():
    assert bradley_terry_loss(torch.zeros(3), torch.zeros(3)).item() == pytest.approx(math.log(2))


def test_the_model_reads_tool_descriptions_and_never_reasoning(model, tools):
    marked = tools["get_invoice"].model_copy(update={"description": "Get a giraffe."})
    text = read_by(model, candidate([tools["get_order"], marked], reasoning="walrus"))
    assert "giraffe" in text
    assert "walrus" not in text


def test_too_many_tools_cost_context_and_never_the_reply(model, tools):
    sides = [candidate(list(tools.values()), order_id=value) for value in ("ORD-1", "ORD-2")]
    encoded = [model.encoder.encode(side) for side in sides]
    assert all(len(side) <= 128 and side.shortened for side in encoded)
    assert "user : get order ord - 1" in read_by(model, sides[1])
    assert "order id = ord - 2" in read_by(model, sides[1])


def test_a_reply_too_long_to_read_gets_no_score(model, tools):
    assert model.score([candidate([tools["get_order"]], order_id="word " * 200)]) == [None]


def test_a_users_special_token_stays_text(model, tools):
    tokens = model.encoder.encode(candidate([tools["get_order"]], request="a [SEP] b")).features["input_ids"]
    assert tokens.count(model.tokenizer.sep_token_id) == 2


def test_a_score_depends_on_neither_its_batch_nor_a_reload(model, tools, tmp_path):
    short, long = candidate([tools["get_order"]]), candidate(list(tools.values()))
    model.save(tmp_path)
    assert RewardModel.load(tmp_path).score([long, short])[1] == pytest.approx(
        model.score([short])[0], abs=2e-4
    )


def test_training_learns_its_pairs(pairs, model):
    few = pairs[:16]
    done = train(BACKBONE, few, RewardSettings(max_length=96, epochs=6, engine="torch"), seed=0)
    before, after = (accuracy(model_margins(each, few)[0]).accuracy for each in (model, done.model))
    assert after >= 0.9 > before


@pytest.mark.skipif(not deepspeed_is_installed(), reason="DeepSpeed is not installed")
def test_plain_torch_takes_the_same_steps_as_deepspeed_and_says_so(pairs, monkeypatch, capsys):
    settings = RewardSettings(max_length=96, batch_size=3)
    on_deepspeed = train(BACKBONE, pairs[:12], settings, seed=0)
    monkeypatch.setattr(training, "deepspeed_is_installed", lambda: False)
    on_torch = train(BACKBONE, pairs[:12], settings, seed=0)

    assert (on_deepspeed.engine, on_torch.engine) == ("deepspeed", "torch")
    assert len(on_torch.losses) >= 3
    assert on_torch.losses == pytest.approx(on_deepspeed.losses, abs=1e-3)
    assert "plain torch" in capsys.readouterr().err


def test_pairs_that_cannot_teach_stop_the_training(pairs):
    same = pairs[0].model_copy(update={"chosen": pairs[0].rejected.message})
    with pytest.raises(WorkError, match="identical_sides"):
        train(BACKBONE, [same], RewardSettings(), seed=0)
