import re
from importlib.resources import files

import pytest
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, processors

SPECIAL_TOKEN = re.compile(
    r"<[|\N{FULLWIDTH VERTICAL LINE}][^\s<>]+>|<\w+\|>|<\w+_of_\w+>|</?(?:think|tool_call|assistant)>"
    r"|\[/?(?:INST|TOOL_CALLS|ARGS)\]"
)
UNWRITTEN_TOKENS = {"lfm2": ["<|tool_call_start|>", "<|tool_call_end|>"]}
"""In the vocabulary of a family, though not in each of its templates."""
DECLARED_ENDS = {"llama3": "<|eot_id|>", "phi3": "<|end|>", "phi4_mini": "<|end|>"}


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    """Return a function from the name of a TRL template to a folder with a byte-level tokenizer for it."""
    from transformers import GenerationConfig, PreTrainedTokenizerFast

    root = tmp_path_factory.mktemp("templates")

    def folder_for(name):
        if (root / name).exists():
            return str(root / name)
        source = (files("trl") / "chat_templates" / f"{name}.jinja").read_text(encoding="utf-8")
        alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
        backend = Tokenizer(models.BPE({byte: at for at, byte in enumerate(alphabet)}, []))
        backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
        backend.decoder = decoders.ByteLevel()
        unwritten = UNWRITTEN_TOKENS.get(name.partition("_")[0], [])
        backend.add_special_tokens(["<bos>", *sorted({*SPECIAL_TOKEN.findall(source), *unwritten})])
        backend.post_processor = processors.TemplateProcessing("<bos> $A", special_tokens=[("<bos>", 256)])
        tokenizer = PreTrainedTokenizerFast(
            tokenizer_object=backend, bos_token="<bos>", eos_token="<eos>", chat_template=source
        )
        tokenizer.save_pretrained(root / name)
        ends = [token for family, token in DECLARED_ENDS.items() if name.startswith(family)]
        GenerationConfig(eos_token_id=tokenizer.convert_tokens_to_ids(ends)).save_pretrained(root / name)
        return str(root / name)

    return folder_for
