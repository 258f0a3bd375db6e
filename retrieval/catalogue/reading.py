"""Sources of any kind as one list of uniquely named tools, with notes on what was left out or changed."""

from collections.abc import Sequence
from dataclasses import dataclass

from retrieval.catalogue.compaction import compact
from retrieval.catalogue.names import unique_names
from retrieval.catalogue.overlay import Overlay
from retrieval.catalogue.readers.openapi import Credential, Licence
from retrieval.catalogue.sources import EXPECTED, CatalogueSource, describe, read_source
from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.records import Note, Tool
from toolchat.secrets.tools import without_credentials

_DROPPED_CREDENTIAL = "a default or an example that may be a credential was dropped"


@dataclass(frozen=True)
class Catalogue:
    tools: list[Tool]
    notes: list[Note]
    licences: tuple[str, ...] = ()
    """For each source, what it says of its own. That may be nothing."""


def read_catalogue(
    sources: Sequence[CatalogueSource],
    overlay: Overlay | None = None,
    *,
    max_tool_tokens: int | None = None,
    remote_refs: bool = False,
) -> Catalogue:
    """Read the sources into uniquely named tools, apply the overlay, and compact them.

    An overlay's own token budget goes before `max_tool_tokens`."""
    if not sources:
        raise InputError("tools", "no source was given", EXPECTED)
    found: dict[str, Tool] = {}
    notes: list[Note] = []
    licences = []
    for source in sources:
        entries = list(read_source(source, fetch_remote=remote_refs))
        remarks = [entry for entry in entries if isinstance(entry, Note)]
        if not any(isinstance(entry, Tool) for entry in entries):
            why = f" that can be read ({remarks[0].place}: {remarks[0].cause})" if remarks else ""
            raise InputError(describe(source), f"the catalogue has no tools{why}", EXPECTED)
        notes += remarks
        credentials = {entry.name.lower() for entry in entries if isinstance(entry, Credential)}
        for given in (entry for entry in entries if isinstance(entry, Tool)):
            tool, _ = without_credentials(given, credentials)
            found[content_id(tool)] = tool
            if tool != given:
                notes.append(Note(kind="simplified", place=tool.name, cause=_DROPPED_CREDENTIAL))
        licences.append(
            "; ".join(sorted({licence.terms for licence in entries if isinstance(licence, Licence)}))
        )

    tools = []
    for tool, name in zip(found.values(), unique_names([tool.name for tool in found.values()]), strict=True):
        tools.append(tool.renamed(name))
        if name != tool.name:
            why = (
                "another tool has that name"
                if unique_names([tool.name]) == [tool.name]
                else "OpenAI would refuse the name"
            )
            notes.append(Note(kind="renamed", place=f"{tool.name} to {name}", cause=why))

    overlay = overlay or Overlay()
    budget = overlay.max_tool_tokens or max_tool_tokens
    shaped = []
    for tool, pinned in overlay.apply(tools):
        compacted, causes = compact(tool, budget, pinned) if budget else (tool, [])
        shaped.append(compacted)
        notes += (Note(kind="simplified", place=tool.name, cause=cause) for cause in causes)
    return Catalogue(shaped, notes, tuple(licences))
