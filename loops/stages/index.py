"""index: embed the catalogue, and split its tools before any data is made."""

from pathlib import Path

from loops.files import writing_folder
from loops.stages.stage import Output, Round, Shard, Stage
from retrieval.catalogue import read_catalogue
from retrieval.index import ToolIndex
from retrieval.split import split_tools
from toolchat.errors import InputError
from toolchat.records import Split


def index(shard: Shard) -> Output:
    config = shard.round.config
    catalogue = read_catalogue([Path(name) for name in config.tools])
    built = ToolIndex.build(catalogue.tools, config.embedder)
    if config.split == "tools":
        splits = split_tools(built, config.held_out.validation_tools, config.held_out.test_tools, config.seed)
    else:
        splits = dict.fromkeys(("train", "validation", "test"), sorted(built.tools))
    if not all(splits.values()):
        raise InputError("split", "the tools are too alike to hold any out", "Set split: conversations.")
    with writing_folder(shard.round.index) as folder:
        built.save(folder)
    results = [*catalogue.tools, *catalogue.skipped]
    return Output(len(results), results, facts={"tools": splits}, artefacts=[shard.round.index])


def tool_splits(round: Round) -> dict[Split, list[str]]:
    marker = round.setup["index"].marker(0)
    return dict(marker.facts["tools"]) if marker else {}


STAGE = Stage("index", index, lambda _: [], keys=("tools", "embedder", "split", "held_out", "seed"))
