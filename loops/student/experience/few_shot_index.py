"""Solved examples in a FAISS index, for few-shot prompts (after KATE), and the routes to cheaper tools."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import ValidationError

from loops.settings.experience import ExperienceSettings
from loops.student.experience.routing import Route
from retrieval.search.embedding import Embedder
from retrieval.search.vector_index import VectorIndex
from reward.features.context import Context
from reward.grading.grounding.sources import unstated_arguments
from synth.drafts import PLAIN_WRITER
from synth.seeds.adoption import IMPORTED
from synth.seeds.examples import MAX_REQUEST_LENGTH
from toolchat.errors import InputError
from toolchat.formats.replies import render_call
from toolchat.records import Call, Dialogue, Message, Record, Tool

Prompt = tuple[Message, ...]

_MANIFEST, _EXAMPLES, _VECTORS = "bank.json", "examples.jsonl", "vectors.faiss"
_SEARCHED = 50
_HEADING = "Other requests, and the calls that met them:"


class SolvedExample(Record):
    dialogue_id: str
    request: str
    call: Call
    writer: str
    mistakes: tuple[str, ...] = ()
    """For an explored example, the faults of the tries before the right one."""
    is_explored: bool = False


class _FewShotManifest(Record):
    format_version: Literal[1] = 1
    embedder: str
    shown: int
    min_similarity: float
    routes: list[Route]


def solved_example_of(dialogue: Dialogue) -> SolvedExample | None:
    """Return a dialogue's first turn as a few-shot example, if its request states all of its one call."""
    case = dialogue.cases()[0]
    texts = [message.content for message in case.prompt if message.role != "system"]
    if dialogue.provenance.perturbations or len(texts) != 1 or len(case.reference.calls) != 1:
        return None
    [request], [call] = texts, case.reference.calls
    if len(request) > MAX_REQUEST_LENGTH or case.later or unstated_arguments(call, request):
        return None
    return SolvedExample(
        dialogue_id=dialogue.id, request=request, call=call, writer=dialogue.provenance.writer
    )


@dataclass(frozen=True)
class FewShotIndex:
    embedder: Embedder
    shown: int
    min_similarity: float
    examples: Sequence[SolvedExample] = ()
    routes: Sequence[Route] = ()
    store: VectorIndex | None = None
    """A vector for each example's request. None while there are no examples."""

    @classmethod
    def empty(cls, embedder: Embedder, settings: ExperienceSettings) -> Self:
        return cls(embedder, settings.shown, settings.min_similarity)

    @classmethod
    def load(cls, folder: Path) -> Self:
        try:
            manifest = _FewShotManifest.model_validate_json((folder / _MANIFEST).read_bytes())
            examples = list(
                map(SolvedExample.model_validate_json, (folder / _EXAMPLES).read_bytes().splitlines())
            )
            store = VectorIndex.from_bytes((folder / _VECTORS).read_bytes()) if examples else None
            if store is not None and len(store) != len(examples):
                raise RuntimeError("there is not one vector for each example")
        except (OSError, RuntimeError, ValidationError) as error:
            cause = "this index of examples is missing or damaged, or was written by a newer toolhone"
            raise InputError(folder, cause, "Upgrade toolhone, or delete it and resume the run.") from error
        embedder = Embedder(manifest.embedder)
        return cls(embedder, manifest.shown, manifest.min_similarity, examples, manifest.routes, store)

    def save(self, folder: Path) -> None:
        manifest = _FewShotManifest(
            embedder=self.embedder.name,
            shown=self.shown,
            min_similarity=self.min_similarity,
            routes=list(self.routes),
        )
        (folder / _MANIFEST).write_text(manifest.model_dump_json(indent=1), encoding="utf-8")
        lines = (f"{example.model_dump_json()}\n" for example in self.examples)
        (folder / _EXAMPLES).write_text("".join(lines), encoding="utf-8")
        if self.store:
            (folder / _VECTORS).write_bytes(self.store.to_bytes())

    def rebuilt_from(self, candidates: Iterable[SolvedExample], per_tool: int) -> Self:
        """Return an index of these examples, at most `per_tool` for each tool.

        Explored examples are kept first, then those that show a new set of arguments. Known vectors are
        reused.
        """
        repeats: Counter[tuple[str, ...]] = Counter()
        by_tool: dict[str, list[tuple[bool, int, SolvedExample]]] = defaultdict(list)
        for solved in {candidate.request: candidate for candidate in candidates}.values():
            repeats[usage := (solved.call.name, *sorted(solved.call.arguments))] += 1
            by_tool[solved.call.name].append((not solved.is_explored, repeats[usage], solved))
        ranked = (sorted(entries, key=lambda entry: entry[:2]) for entries in by_tool.values())
        kept = [example for entries in ranked for _, _, example in entries[:per_tool]]

        requests = [example.request for example in self.examples]
        known = dict(zip(requests, self.store.vectors, strict=True)) if self.store else {}
        if new := [example.request for example in kept if example.request not in known]:
            known |= zip(new, self.embedder.embed_requests(new), strict=True)
        vectors = [known[example.request] for example in kept]
        store = VectorIndex.build(np.stack(vectors), approximate=False) if kept else None
        return replace(self, examples=kept, store=store)

    @property
    def preferred_tools(self) -> dict[str, str]:
        """Return the cheaper tool to call instead of each tool that has one."""
        return {route.tool: route.preferred for route in self.routes if route.preferred != route.tool}

    @cached_property
    def by_tool(self) -> dict[str, list[SolvedExample]]:
        grouped = defaultdict(list)
        for example in self.examples:
            grouped[example.call.name].append(example)
        return dict(grouped)

    def with_tool_examples(self, tool: Tool) -> Tool:
        """Return the tool with its solved calls' arguments added to its `examples`."""
        solved = (example.call.arguments for example in self.by_tool.get(tool.name, []))
        new = (arguments for arguments in solved if arguments and arguments not in tool.examples)
        return tool.model_copy(update={"examples": (*tool.examples, *new)})

    def requests_by_tool(self) -> dict[str, list[str]]:
        """Return the requests to show a writer, by tool: only those that a model worded.

        Plain wording would teach the writer to sound plain, and seeds are passed separately.
        """
        by_tool: dict[str, list[str]] = defaultdict(list)
        for example in self.examples:
            if example.writer not in (PLAIN_WRITER, *IMPORTED):
                by_tool[example.call.name].append(example.request)
        return dict(by_tool)

    def nearest_examples(
        self, conversations: Sequence[tuple[Sequence[Tool], Prompt]]
    ) -> list[list[SolvedExample]]:
        """Return the most similar examples for each conversation, of tools that it offers.

        An example whose request is in the conversation is left out, as it would give the answer away.
        """
        if not (conversations and self.store and self.shown):
            return [[] for _ in conversations]
        requests = [Context(tools, prompt).request for tools, prompt in conversations]
        found = self.store.nearest(self.embedder.embed_requests(requests), _SEARCHED)
        nearest = []
        for (tools, prompt), similarities, rows in zip(conversations, *found, strict=True):
            offered, texts = {tool.name for tool in tools}, {message.content for message in prompt}
            near = (self.examples[row] for row in rows[similarities.round(4) >= self.min_similarity])
            nearest.append(
                [example for example in near if example.call.name in offered and example.request not in texts]
            )
        return [examples[: self.shown] for examples in nearest]

    def add_examples(self, conversations: Sequence[tuple[Sequence[Tool], Prompt]]) -> list[Prompt]:
        """Return each conversation's prompt with its nearest examples in the system message."""
        prompts = (prompt for _, prompt in conversations)
        return list(map(_with_examples, prompts, self.nearest_examples(conversations)))


def _with_examples(prompt: Prompt, examples: Sequence[SolvedExample]) -> Prompt:
    if not examples:
        return prompt
    text = "\n".join([_HEADING, *(f"{example.request}\n{render_call(example.call)}" for example in examples)])
    if prompt[0].role != "system":
        return (Message(role="system", content=text), *prompt)
    return (Message(role="system", content=f"{prompt[0].content}\n\n{text}"), *prompt[1:])
