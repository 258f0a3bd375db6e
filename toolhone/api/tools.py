"""Import, index and search a catalogue."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toolchat.errors import InputError
from toolchat.formats.opened import tracking_inputs
from toolhone.api.outputs import check_output, check_outside, write_rows

if TYPE_CHECKING:
    from retrieval.catalogue.reading import Catalogue
    from retrieval.catalogue.sources import CatalogueSource
    from retrieval.repository import ToolRepository

    CatalogueInput = CatalogueSource | Sequence[CatalogueSource] | Catalogue


@tracking_inputs()
def import_tools(
    sources: "CatalogueSource | Sequence[CatalogueSource]",
    out: str | Path | None = None,
    *,
    overlay: str | Path | None = None,
    max_tool_tokens: int | None = None,
    remote_refs: bool = False,
    bare: bool = False,
) -> "Catalogue":
    """Read tools from files, folders, MCP servers and typed functions, with `notes` on what was left out.

    With `out`, they are also written there. `bare` leaves out all that OpenAI's shape has no room for.
    """
    from retrieval.catalogue.overlay import Overlay
    from retrieval.catalogue.reading import read_catalogue
    from toolchat.formats.openai import tool_row
    from toolchat.formats.tools import catalogue_row

    listed = _as_list(sources)
    if out:
        check_output(Path(out), [overlay], trees=listed)
    loaded = Overlay.load(Path(overlay)) if overlay else None
    catalogue = read_catalogue(listed, loaded, max_tool_tokens=max_tool_tokens, remote_refs=remote_refs)
    if out:
        write_rows(Path(out), map(tool_row if bare else catalogue_row, catalogue.tools))
    return catalogue


def index_tools(
    sources: "CatalogueInput",
    out: str | Path,
    *,
    embedder: str | None = None,
    replace: bool = False,
    seen: Iterable[str] = (),
) -> "ToolRepository":
    """Save an index in `out`, or extend the one that is there. Only new or changed tools are embedded.

    `replace` drops the tools that `sources` lacks. `seen` names those that the embedder was tuned on.
    """
    from loops.run.files import writing_folder
    from retrieval.repository import ToolRepository
    from retrieval.search.embedding import Embedder
    from retrieval.search.index import ToolIndex

    check_outside(Path(out), _as_list(sources))
    folder, tools = Path(out).resolve(), _as_catalogue(sources).tools
    old = ToolIndex.load_to_extend(folder)
    name = Embedder.named(embedder).name
    if old and embedder and name != old.embedder.name and not replace:
        cause = f"this index was made with {old.embedder.name}, and the two models' vectors do not mix"
        raise InputError(out, cause, "Leave out --embedder, or add --replace.")
    if old and (not embedder or name == old.embedder.name):
        index = old.extended(tools, keep_others=not replace)
    else:
        index = ToolIndex.build(tools, name)
    index.mark_seen(seen)
    try:
        with writing_folder(folder) as unfinished:
            index.save(unfinished)
    except OSError as error:
        raise InputError(out, f"cannot be written: {error.strerror}", "Name another folder.") from error
    return ToolRepository(index)


def open_tools(
    sources: "CatalogueInput", *, embedder: str | None = None, cross_encoder: str | None = None
) -> "ToolRepository":
    """Open a saved index, or index any catalogue in memory, for `search`, `chains` and its `graph`."""
    from retrieval.repository import ToolRepository
    from retrieval.search.embedding import Embedder
    from retrieval.search.index import ToolIndex

    name = Embedder.named(embedder).name
    if isinstance(sources, str | Path) and ToolIndex.is_saved_in(Path(sources)):
        index = ToolIndex.load(Path(sources))
        if embedder and name != index.embedder.name:
            raise InputError(
                sources, f"this index was made with {index.embedder.name}", "Leave out --embedder."
            )
    else:
        index = ToolIndex.build(_as_catalogue(sources).tools, name)
    return ToolRepository(index, cross_encoder)


def _as_list(sources: "CatalogueInput") -> list[Any]:
    return list(sources) if isinstance(sources, Sequence) and not isinstance(sources, str) else [sources]


def _as_catalogue(sources: "CatalogueInput") -> "Catalogue":
    from retrieval.catalogue.reading import Catalogue

    return sources if isinstance(sources, Catalogue) else import_tools(sources)
