"""index: embed the catalogue, and split its tools before any data is made."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Literal

from loops.logs.folder import LabelFolder
from loops.logs.traffic import usage_by_tool, with_logged_results
from loops.run.config import Config
from loops.run.files import write_lines, writing_folder
from loops.run.folder import RunFolder, read_versioned
from loops.run.round import Round
from loops.run.tables import CATALOGUE_NOTES, TOOL_INDEX, TOOLS
from loops.stages.stage import Batch, Shard, Stage, StageMetrics
from retrieval.catalogue.overlay import Overlay
from retrieval.catalogue.reading import Catalogue, read_catalogue
from retrieval.catalogue.split import split_tools
from retrieval.graph.tool_graph import ToolGraph
from retrieval.search.index import ToolIndex
from synth.tasks.tool_generation import grow_tools
from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.records import Record, Reject, Split, Tool


class _CatalogueSnapshot(Record):
    format_version: Literal[1] = 1
    catalogue: Catalogue


class IndexMetrics(StageMetrics):
    tools: dict[Split, list[str]]
    """The names in each split."""
    licences: list[str] = []
    """As each catalogue source declares it."""

    NOT_IN_SUMMARY = {"tools", "licences"}


def index(shard: Shard) -> Iterator[Batch[Tool, IndexMetrics]]:
    """Read and embed the tools, find their equivalents, and assign each to a split."""
    config = shard.round.config
    catalogue = _read_snapshot(shard.round) or read_configured_catalogue(config)
    grown = (
        grow_tools(config.grow, catalogue.tools, config.writer, config.seed, shard.response_cache)
        if config.grow and config.writer
        else []
    )
    traffic = usage_by_tool(LabelFolder(Path(config.logs)).read()) if config.logs else {}
    tools = [with_logged_results(tool, traffic.get(tool.name)) for tool in catalogue.tools]
    built = ToolIndex.build([*tools, *(tool for tool in grown if isinstance(tool, Tool))], config.embedder)
    graph = ToolGraph(built)
    for name, tool in built.tools.items():
        equivalents = tuple(dict.fromkeys([*tool.equivalents, *graph.equivalent(name)]))
        built.tools[name] = tool.model_copy(update={"equivalents": equivalents})
    if config.split == "tools":
        splits = split_tools(built, config.held_out.validation_tools, config.held_out.test_tools, config.seed)
    else:
        splits = dict.fromkeys(("train", "validation", "test"), sorted(built.tools))
    if config.start_from and config.split == "tools":
        splits = _with_earlier_splits(
            splits, built.tools, RunFolder(Path(config.start_from)).read_summary().tools
        )
    if not all(splits.values()):
        raise InputError("split", "the tools are too alike to hold any out", "Set split: conversations.")
    with writing_folder(shard.round.setup.path(TOOL_INDEX)) as folder:
        built.save(folder)
    skips = (note for note in catalogue.notes if note.kind == "skipped")
    results: list[Tool | Reject] = [
        *built.tools.values(),
        *(result for result in grown if isinstance(result, Reject)),
        *(Reject(id=note.place, reason="skipped", detail=note.cause) for note in skips),
    ]
    metrics = IndexMetrics(tools=splits, licences=list(catalogue.licences))
    yield Batch(len(results), results, metrics, [CATALOGUE_NOTES.with_rows(catalogue.notes)])


def _with_earlier_splits(
    splits: dict[Split, list[str]], tools: Mapping[str, Tool], earlier: Mapping[Split, list[str]]
) -> dict[Split, list[str]]:
    """Return the splits with each tool where an earlier run had it, or had one that it must stay with."""
    before = {name: split for split, names in earlier.items() for name in names}
    if len(before) < sum(map(len, earlier.values())):  # That run held no tool out.
        return splits
    placed = {name: split for split, names in splits.items() for name in names}
    for name, tool in tools.items():
        tied = (name, *tool.equivalents, *tool.companions)
        placed[name] = next((before[other] for other in tied if other in before), placed[name])
    return {split: sorted(name for name in placed if placed[name] == split) for split in splits}


def read_configured_catalogue(config: Config) -> Catalogue:
    """Return the config's tools, with its overlay and its policy applied."""
    overlay = Overlay.load(Path(config.overlay)) if config.overlay else None
    policy = config.loaded_policy
    catalogue = read_catalogue(
        config.tools, overlay, max_tool_tokens=config.max_tool_tokens, remote_refs=config.remote_refs
    )
    policy.check_against(catalogue.tools)
    return replace(catalogue, tools=list(policy.bind(catalogue.tools)))


def save_snapshot(catalogue: Catalogue, setup: Round) -> None:
    """Save the catalogue in the run folder, for a node that cannot reach its servers."""
    write_lines(_snapshot_file(setup), [_CatalogueSnapshot(catalogue=catalogue).model_dump_json()])


def _read_snapshot(setup: Round) -> Catalogue | None:
    """Return the catalogue that was saved when the run was submitted, if any."""
    path = _snapshot_file(setup)
    return read_versioned(_CatalogueSnapshot, path).catalogue if path.exists() else None


def _snapshot_file(setup: Round) -> Path:
    return setup.folder.slurm / f"catalogue-{content_id(STAGE.settings(setup.config))}.json"


def tool_splits(round: Round) -> dict[Split, list[str]]:
    """Return the names of the run's tools by split, or nothing before they are indexed."""
    metrics = STAGE.read_metrics(round.setup)
    return metrics.tools if metrics else {}


_SOURCE_KEYS = ("tools", "overlay", "policy", "logs", "max_tool_tokens", "remote_refs", "grow")
STAGE = Stage(
    index,
    TOOLS,
    IndexMetrics,
    other_tables=[CATALOGUE_NOTES],
    artefacts=[TOOL_INDEX],
    inputs=[],
    keys=(*_SOURCE_KEYS, "embedder", "split", "held_out", "seed"),
    models=lambda config: [config.writer] if config.grow else [],
)
