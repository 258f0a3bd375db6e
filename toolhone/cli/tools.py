"""tools import, index, search and chain."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from toolchat.errors import InputError
from toolchat.progress import console
from toolhone.api import tools as api
from toolhone.api.outputs import check_output, check_outside, write_rows
from toolhone.cli.options import OutOption
from toolhone.cli.terminal import NotesOption, counted, output, report_notes

if TYPE_CHECKING:
    from retrieval.repository import ToolRepository

app = typer.Typer(help="Import, index and search tool catalogues.", no_args_is_help=True)

SourcesArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="SOURCE...", help="Specs, tool lists, dialogue files, folders, or mcp:COMMAND or URL."
    ),
]
IndexArgument = Annotated[
    str, typer.Argument(metavar="SOURCE_OR_INDEX", help="A saved index, or any catalogue.")
]
OverlayOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Changes to make to the tools.")]
MaxToolTokensOption = Annotated[
    int | None, typer.Option(min=50, metavar="N", help="Compact each larger tool to this.")
]
RemoteRefsOption = Annotated[bool, typer.Option("--remote-refs", help="Fetch references to other hosts.")]
EmbedderOption = Annotated[str | None, typer.Option(metavar="MODEL", help="A sentence-transformers model.")]


@app.command("import")
def import_(
    sources: SourcesArgument,
    out: OutOption,
    overlay: OverlayOption = None,
    max_tool_tokens: MaxToolTokensOption = None,
    remote_refs: RemoteRefsOption = False,
    bare: Annotated[bool, typer.Option("--bare", help="Write only what OpenAI's API takes.")] = False,
    notes: NotesOption = None,
) -> None:
    """Write catalogues of any kind as one list of OpenAI-style tools."""
    if notes:
        check_output(notes, [out, overlay], trees=sources)
    catalogue = api.import_tools(
        sources, out, overlay=overlay, max_tool_tokens=max_tool_tokens, remote_refs=remote_refs, bare=bare
    )
    report_notes(catalogue.notes, notes)
    risks = Counter(tool.risk for tool in catalogue.tools)
    mix = f"{risks['read']:,} read, {risks['write']:,} write, {risks['destructive']:,} destructive"
    console.print(f"Wrote {counted(len(catalogue.tools), 'tool')} to {out}: {mix}.")


@app.command()
def index(
    sources: SourcesArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="An index that is there already is extended.")],
    overlay: OverlayOption = None,
    max_tool_tokens: MaxToolTokensOption = None,
    remote_refs: RemoteRefsOption = False,
    embedder: EmbedderOption = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Drop the tools that these sources lack.")
    ] = False,
    seen: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The tools that the embedder was tuned on, one name a line."),
    ] = None,
) -> None:
    """Embed catalogues into a saved index."""
    from toolchat.formats.documents import read_text

    check_outside(out, sources)
    names = read_text(seen).split() if seen else []
    catalogue = api.import_tools(
        sources, overlay=overlay, max_tool_tokens=max_tool_tokens, remote_refs=remote_refs
    )
    report_notes(catalogue.notes)
    repository = api.index_tools(catalogue, out, embedder=embedder, replace=replace, seen=names)
    console.print(f"The index in {out} holds {counted(len(repository.tools), 'tool')}.")


@app.command()
def search(
    source: IndexArgument,
    text: Annotated[str | None, typer.Argument(metavar="[TEXT]", help="One request.")] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rows that each have a `query`.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Gets a row of tool names for each query.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="Tools for each request.")] = 10,
    embedder: EmbedderOption = None,
    cross_encoder: Annotated[
        str | None, typer.Option(metavar="MODEL", help="Rerank with this model too.")
    ] = None,
) -> None:
    """Find the tools that a request needs."""
    from retrieval.search.queries import Query, answer_rows, read_queries
    from toolchat.text.words import gist

    is_blank = text is not None and not text.strip()
    if (text is None) == (queries is None) or (queries and not out) or is_blank:
        remedy = "Give TEXT, or --queries FILE --out FILE."
        raise InputError("tools search", "it takes one request, or a file of them", remedy)
    if out:
        check_output(out, [queries], trees=[source])
    requests = read_queries(queries) if queries else [Query(text or "")]
    repository = _open_repository(source, embedder, cross_encoder)
    if out:
        report_notes([query.problem for query in requests if query.problem])
        write_rows(out, answer_rows(repository, requests, k))
        console.print(f"Wrote {counted(len(requests), 'row')} to {out}.")
        return
    hits = repository.search(requests[0].text, k)
    width = max(len(hit.tool.name) for hit in hits)
    for hit in hits:
        output.print(f"{hit.score:5.2f}  {hit.tool.name:<{width}}  {gist(hit.tool.description, 12)}".rstrip())


@app.command()
def chain(
    source: IndexArgument,
    tool: Annotated[str, typer.Argument(help="The tool to end with.")],
    have: Annotated[
        list[str] | None, typer.Option(metavar="ID", help="An id that the user knows, such as customer_id.")
    ] = None,
    k: Annotated[int, typer.Option("-k", min=1, help="Chains to show.")] = 3,
) -> None:
    """Show the cheapest chains of look-ups that supply a tool's ids."""
    chains = _open_repository(source).chains(tool, have or (), k)
    if not chains:
        console.print(
            f"No look-ups supply every id that {tool} requires. Name those that are known with --have."
        )
    for found in chains:
        output.print(f"cost {found.cost:g}")
        for step in found.steps:
            arguments = ", ".join(
                f"{argument}={producer}.{field}" for argument, (producer, field) in step.sources.items()
            )
            output.print(f"  {step.tool}({arguments})")


def _open_repository(
    source: str, embedder: str | None = None, cross_encoder: str | None = None
) -> "ToolRepository":
    """Open a saved index, or import and index a catalogue and print the tools that were skipped."""
    from retrieval.search.index import ToolIndex

    if ToolIndex.is_saved_in(Path(source)):
        return api.open_tools(source, embedder=embedder, cross_encoder=cross_encoder)
    catalogue = api.import_tools(source)
    report_notes([note for note in catalogue.notes if note.kind == "skipped"])
    return api.open_tools(catalogue, embedder=embedder, cross_encoder=cross_encoder)
