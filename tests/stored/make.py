"""Store a small run, with its reward model, and an index, as this version writes them.

python -P tests/stored/make.py tests/stored/2.tar.xz

Add one whenever a format's version rises. Those that are here stand for users' folders, and never change.
"""

import json
import sys
import tarfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from transformers import AutoTokenizer, BertConfig, BertModel

import toolhone

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
CONFIG = """\
tools: catalogue.yaml
rounds: 1
dialogues: 12
held_out: {validation_dialogues: 4, test_dialogues: 4}
writer: null
student: null
verify: {audit: 2}
grading: {entailment_model: null}
reward: {backbone: backbone, max_length: 128, engine: torch, precision: fp32}
"""
QUERY = "Track my shipment"
SAMPLE = {
    "tools": [{"name": "get_weather", "parameters": {"properties": {"city": {"type": "string"}}}}],
    "prompt": "What is the weather in Oslo?",
    "replies": ["[get_weather(city='Oslo')]", "[get_weather(city='Paris')]"],
}


def save_backbone(catalogue: str) -> None:
    usual = AutoTokenizer.from_pretrained("cross-encoder/ms-marco-MiniLM-L6-v2")
    tokenizer = usual.train_new_from_iterator([catalogue], vocab_size=400)
    tokenizer.save_pretrained("backbone")
    torch.manual_seed(0)
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = BertConfig(
        vocab_size=len(tokenizer), max_position_embeddings=128, initializer_range=0.5, **sizes
    )
    BertModel(config).save_pretrained("backbone")


def main(out: Path) -> None:
    with TemporaryDirectory() as folder, chdir(folder):
        catalogue = (EXAMPLES / "catalogue.yaml").read_text()
        Path("catalogue.yaml").write_text(catalogue)
        Path("toolhone.yaml").write_text(CONFIG)
        save_backbone(catalogue)
        toolhone.run("toolhone.yaml", "run")
        for path in map(Path, ("run/config.yaml", "run/rounds/01/train/00000.done")):
            path.write_text(path.read_text().replace(str(Path.cwd()), "$FOLDER"))

        hits = toolhone.index_tools(["catalogue.yaml"], "index").search(QUERY, k=3)
        scores = toolhone.load_scorer("run/model").score_all(**SAMPLE)
        expected = {
            "query": QUERY,
            "found": [hit.tool.name for hit in hits],
            "sample": SAMPLE,
            "scores": [[each.score, each.network] for each in scores],
        }
        Path("expected.json").write_text(json.dumps(expected))
        with tarfile.open(out, "x:xz") as archive:
            archive.add(".", filter=lambda entry: None if "tfevents" in entry.name else entry)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
