import json

import pytest

from toolchat.models.chat import ModelSettings, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.records import Message
from toolchat.schemas import is_valid

pytestmark = pytest.mark.slow
MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def asking(text, seed=0, tools=()):
    return Request(messages=(Message(role="user", content=text),), seed=seed, tools=tools)


def test_a_sampled_reply_depends_on_its_seed_and_not_on_its_batch():
    requests = [
        asking("Tell me a story.", 1),
        asking("Tell me a story.", 2),
        asking("Name a big, cold lake. " * 4),
    ]
    settings = {"model": MODEL, "temperature": 1.2, "max_tokens": 12}
    together = complete_all(ModelSettings(**settings), requests, None)
    assert together == complete_all(ModelSettings(**settings, batch_size=1), requests, None)
    assert together[0] != together[1]
    assert together[0].cut_off


def test_a_replys_log_probability_is_the_models_own_loss_on_it():
    import torch
    from transformers import AutoModelForCausalLM

    from toolchat.models.local import LocalModel

    model = LocalModel(ModelSettings(model=MODEL, temperature=0, max_tokens=24))
    texts = ("What is the capital of France?", "Tell me a long story about a lake.")
    requests = [asking(text).model_copy(update={"wants_log_prob": True}) for text in texts]
    outcome = dict(model.complete(requests, lambda _: True))[0]
    prompt, reply = (
        model._tokenize_prompt(requests[0]),
        model.template.tokenizer(f"{outcome.message.content}<|im_end|>").input_ids,
    )
    loss = AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32")(
        torch.tensor([prompt + reply]), labels=torch.tensor([[-100] * len(prompt) + reply])
    ).loss
    assert outcome.log_prob == pytest.approx(-loss.item(), abs=1e-3)


def test_a_reply_keeps_to_its_schema_and_a_choice_to_its_answers():
    schema = {
        "type": "object",
        "properties": {
            "city": {"enum": ["Oslo", "Zürich"]},
            "days": {"type": "integer", "maximum": 9, "minimum": 1},
        },
        "required": ["city", "days"],
        "additionalProperties": False,
    }
    shaped = [asking("Write a poem.", seed).model_copy(update={"json_schema": schema}) for seed in range(3)]
    unfollowable = asking("Hi").model_copy(update={"json_schema": {"$ref": "#/nowhere"}})
    choice = asking("Name the capital of France in one word.").model_copy(
        update={"choices": ("Rome", "Paris")}
    )
    *replies, free, chosen = complete_all(
        ModelSettings(model=MODEL, max_tokens=20), [*shaped, unfollowable, choice], None
    )
    assert all(is_valid(json.loads(reply.message.content), schema) and not reply.cut_off for reply in replies)
    assert free.message.content
    assert (chosen.message.content, chosen.usage.output_tokens) == ("Paris", 1)
    assert chosen.choice_probabilities[1] > 0.9


def test_tools_reach_a_model_whose_template_ignores_them(tools):
    from toolchat.models.local import LocalModel

    model = LocalModel(ModelSettings(model=MODEL, max_prompt_tokens=400))
    prompt = model._tokenize_prompt(asking("Hi", tools=(tools["place_order"],)))
    assert "shipping_address" in model.template.tokenizer.decode(prompt)
    assert isinstance(model._tokenize_prompt(asking("Hi", tools=tuple(tools.values()))), RequestFailure)
