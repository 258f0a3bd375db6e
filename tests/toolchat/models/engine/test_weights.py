import json
import os
import shutil
import subprocess
import sys

import pytest
import torch
from transformers import AutoModelForCausalLM, LlamaConfig, MixtralConfig, SmolLM3Config

from toolchat.errors import InputError, WorkError
from toolchat.models.chat import ModelSettings
from toolchat.models.engine import int8, weights
from toolchat.models.engine.engine import open_engine
from toolchat.models.engine.runner import Feed
from toolchat.models.engine.threads import Threads

pytestmark = pytest.mark.slow
SIZES = {"hidden_size": 128, "intermediate_size": 200, "num_hidden_layers": 2, "num_attention_heads": 8}


@pytest.fixture(autouse=True)
def kept(monkeypatch, tmp_path):
    """The folder of converted weights."""
    monkeypatch.setattr("huggingface_hub.utils._cache_assets.HF_ASSETS_CACHE", str(tmp_path / "kept"))
    return tmp_path / "kept"


@pytest.fixture(autouse=True)
def three_threads():
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    yield
    torch.set_num_threads(before)


def save_model(folder, config=None, seed=0):
    torch.manual_seed(seed)
    config = config or LlamaConfig(vocab_size=99, attention_bias=True, tie_word_embeddings=True, **SIZES)
    AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).save_pretrained(folder)
    return ModelSettings(model=str(folder), int8=True)


def quantize(layers, folder):
    for name, layer in int8.linear_layers(layers).items():
        int8.convert(name, layer, folder)
    int8.replace_linear_layers(layers, folder, Threads())


def relative_error(found, expected):
    return float(((found - expected).norm(dim=-1) / expected.norm(dim=-1)).max())


def error_of_logits(settings):
    runner, tokens = open_engine(settings).runner, list(range(3, 99))
    runner.reserve(1, len(tokens))
    plain = AutoModelForCausalLM.from_pretrained(settings.model, dtype="float32").requires_grad_(False)
    return relative_error(
        runner.forward([Feed(0, 0, tokens, len(tokens))]), plain(torch.tensor([tokens]))[0][0]
    )


@torch.inference_mode()
def test_each_layer_keeps_its_product_despite_outliers_and_rows_of_any_size(tmp_path):
    torch.manual_seed(0)
    layers = torch.nn.ModuleList(torch.nn.Linear(*shape) for shape in [(512, 5000), (96, 7), (33, 64)])
    plain = list(layers)
    quantize(layers, tmp_path)
    for before, after in zip(plain, layers, strict=True):
        x = torch.randn(52, before.in_features) * torch.tensor([[1e-3], [1], [1e4], [0]]).repeat(13, 1)
        assert relative_error(after(x), before(x)) < 0.04
        assert after(x[:0]).shape == (0, before.out_features)
    x = torch.randn(8, 512).index_fill(1, torch.tensor([5]), 300)
    others = plain[0](x) - 300 * plain[0].weight[:, 5]
    plain[0].weight[:, 5] = 0  # An outlier that the layer ignores must not wipe out the other inputs.
    layers = torch.nn.ModuleList(plain[:1])
    quantize(layers, tmp_path)
    assert relative_error(layers[0](x), others) < 0.3


@pytest.mark.parametrize("config", [None, MixtralConfig(vocab_size=99, num_local_experts=2, **SIZES)])
def test_a_model_in_int8_gives_nearly_its_own_logits(config, tmp_path):
    assert 0 < error_of_logits(save_model(tmp_path / "model", config)) < 0.08


def test_converted_weights_are_kept_until_the_model_changes(tmp_path, kept, monkeypatch):
    conversions, convert = [], int8.convert
    monkeypatch.setattr(int8, "convert", lambda *given: conversions.append(convert(*given)))
    settings = save_model(tmp_path / "model")
    for _ in range(2):
        weights.load_in_int8(settings.model, Threads())
    assert len(conversions) == 2 * 7 + 1
    assert error_of_logits(save_model(tmp_path / "model", seed=1)) < 0.08
    assert (len(conversions), len(list(kept.rglob("lm_head.safetensors")))) == (30, 1)


def test_the_weights_of_a_deleted_model_go_with_the_next_conversion(tmp_path, kept):
    for name in ("deleted", "stays"):
        weights.load_in_int8(save_model(tmp_path / name).model, Threads())
    shutil.rmtree(tmp_path / "deleted")
    weights.load_in_int8(save_model(tmp_path / "new").model, Threads())
    assert sorted(link.resolve().name for link in kept.glob("*/*/*/*/source")) == ["new", "stays"]
    assert (tmp_path / "stays/config.json").exists()


def test_a_mixture_of_experts_stays_in_fp32(tmp_path):
    MixtralConfig().save_pretrained(tmp_path)
    assert weights.choose_precision(ModelSettings(model=str(tmp_path))) == "float32"


def test_a_checkpoint_whose_quantization_library_is_absent_is_refused(tmp_path):
    SmolLM3Config(quantization_config={"quant_method": "awq", "bits": 4}).save_pretrained(tmp_path)
    with pytest.raises(InputError, match="cannot run"):
        weights.check_loadable(ModelSettings(model=str(tmp_path)), "writer.model")


def test_a_full_gpu_gives_one_line(tmp_path, monkeypatch):
    def overflow(*_):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(AutoModelForCausalLM, "from_pretrained", lambda *_, **__: overflow())
    LlamaConfig(**SIZES).save_pretrained(tmp_path)
    with pytest.raises(WorkError, match="The GPU ran out of memory"):
        open_engine(ModelSettings(model=str(tmp_path)))


def test_an_interrupted_conversion_is_done_again(tmp_path, monkeypatch):
    settings = save_model(tmp_path / "model")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(int8, "_quantize_weights", lambda _: 1 / 0)
        weights.load_in_int8(settings.model, Threads())
    assert error_of_logits(settings) < 0.08


def test_roles_that_name_one_model_share_one_copy(tmp_path):
    writer = save_model(tmp_path / "model")
    judge = ModelSettings(model=f"{tmp_path}/./model/", int8=True, temperature=0, max_tokens=5)
    engine = open_engine(writer)
    assert open_engine(judge) is engine
    assert open_engine(writer.model_copy(update={"int8": False})) is not engine


@pytest.mark.parametrize(
    ("layers", "options", "is_on_gpu", "precision"),
    [
        (36, {}, False, "int8"),
        (4, {}, False, "float32"),
        (4, {"int8": True}, False, "int8"),
        (36, {"int8": False}, False, "float32"),
        (36, {"bf16": True}, False, "bfloat16"),
        (36, {"int8": True}, True, "bfloat16"),
    ],
)
def test_a_billion_parameters_run_in_int8_on_a_cpu(
    layers, options, is_on_gpu, precision, tmp_path, monkeypatch
):
    monkeypatch.setattr(weights, "on_gpu", lambda: is_on_gpu)
    monkeypatch.setattr(weights, "has_bf16", lambda: True)
    SmolLM3Config(num_hidden_layers=layers).save_pretrained(tmp_path)
    assert weights.choose_precision(ModelSettings(model=str(tmp_path), **options)) == precision


def test_a_model_that_does_not_fit_is_refused_from_its_config_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "memory_size", lambda: 8e9)
    SmolLM3Config().save_pretrained(tmp_path)
    weights.check_loadable(ModelSettings(model=str(tmp_path)), "writer.model")
    with pytest.raises(InputError, match=r"writer.model: .* 13.3 GB .* has 8.0. Set int8: true"):
        weights.check_loadable(ModelSettings(model=str(tmp_path), int8=False), "writer.model")


def test_a_model_that_transformers_does_not_know_is_refused_in_one_line(tmp_path):
    (tmp_path / "config.json").write_text(json.dumps({"model_type": "unheard_of"}))
    with pytest.raises(InputError, match="cannot run") as refusal:
        weights.check_loadable(ModelSettings(model=str(tmp_path)), "writer.model")
    assert "\n" not in str(refusal.value)


def test_a_model_takes_no_kernels_from_the_hub(tmp_path):
    AutoModelForCausalLM.from_config(LlamaConfig(vocab_size=8, **SIZES)).save_pretrained(tmp_path)
    assert not weights.load_model(str(tmp_path), "float32").use_kernels


def test_onnx_runtimes_telemetry_is_off_before_anything_can_import_it():
    script = (
        "import os, sys, toolchat; print(os.environ['ORT_DISABLE_TELEMETRY'], 'onnxruntime' in sys.modules)"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "1 False\n"
