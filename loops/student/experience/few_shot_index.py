"""Solved examples in a FAISS index, for few-shot prompts (after KATE), and the routes to cheaper tools."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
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
from reward.grading.history import failure_kind
from synth.drafts import PLAIN_WRITER
from synth.seeds.adoption import IMPORTED
from synth.seeds.examples import MAX_REQUEST_LENGTH
from toolchat.errors import InputError
from toolchat.formats.replies import render_call
from toolchat.records import Call, Dialogue, Message, Record, Tool

Prompt = tuple[Message, ...]

_MANIFEST, _EXAMPLES, _VECTORS = "bank.json", "examples.jsonl", "vectors.faiss"
_SEARCHED = 50
_HEADING = "Other requests, and the right replies to them:"


class SolvedExample(Record):
    dialogue_id: str
    request: str
    call: Call
    """The one that the user wants."""
    writer: str
    before: tuple[Call, ...] = ()
    """The calls that come first, such as a look-up that the policy wants."""
    words: str = ""
    """What is said in the place of the call: a question, a confirmation or a refusal."""
    mistakes: tuple[str, ...] = ()
    """For an explored example, what went wrong in the model's tries. A prompt shows the first."""
    is_explored: bool = False


class _FewShotManifest(Record):
    format_version: Literal[1] = 1
    embedder: str
    shown: int
    min_similarity: float
    routes: list[Route]


def solved_example_of(dialogue: Dialogue) -> SolvedExample | None:
    """Return the opening of an unperturbed dialogue as a few-shot example, if it is about one call."""
    first = dialogue.turns[0]
    wanted = [first.barred] if first.barred else first.wanted
    needs_a_result = bool(dialogue.cases()[0].later) and not first.barred
    if dialogue.provenance.perturbations or len(wanted) != 1 or first.action == "answer" or needs_a_result:
        return None
    return first_exchange_of(dialogue.id, dialogue.messages, wanted[0], dialogue.provenance.writer)


def first_exchange_of(
    name: str, messages: Sequence[Message], wanted: Call, writer: str
) -> SolvedExample | None:
    """Return the first request with what meets it. That is None unless the request gives every value.

    An example shows no results, so a value from one would seem to be made up."""
    request, *later = (message for message in messages if message.role != "system")
    exchange = list(takewhile(lambda message: message.role != "user", later))
    calls = [call for message in exchange for call in message.calls]
    has_failed = any(
        message.weight == 0 or (message.role == "tool" and failure_kind(message.content))
        for message in exchange
    )
    if has_failed or not exchange or len(request.content) > MAX_REQUEST_LENGTH:
        return None
    unstated = (
        call.arguments.get(name) for call in calls for name in unstated_arguments(call, request.content)
    )
    if not all(type(value) is int for value in unstated):  # An amount may be said in another unit.
        return None
    is_met = bool(calls) and calls[-1].name == wanted.name
    return SolvedExample(
        dialogue_id=name,
        request=request.content,
        call=calls[-1] if is_met else wanted,
        writer=writer,
        before=tuple(calls[:-1] if is_met else calls),
        words="" if is_met else exchange[-1].content,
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

        Explored examples are kept first, then those that show a new set of arguments, or words in the place
        of the call. Known vectors are reused.
        """
        repeats: Counter[tuple[str, ...]] = Counter()
        by_tool: dict[str, list[tuple[bool, int, SolvedExample]]] = defaultdict(list)
        for solved in {candidate.request: candidate for candidate in candidates}.values():
            repeats[usage := (solved.call.name, str(bool(solved.words)), *sorted(solved.call.arguments))] += 1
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
        solved = (example.call.arguments for example in self.by_tool.get(tool.name, []) if not example.words)
        new = (arguments for arguments in solved if arguments and arguments not in tool.examples)
        return tool.model_copy(update={"examples": (*tool.examples, *new)})

    def requests_by_tool(self) -> dict[str, list[str]]:
        """Return the requests to show a writer, by tool: only those that a model worded.

        Plain wording would teach the writer to sound plain, and seeds are passed separately.
        """
        by_tool: dict[str, list[str]] = defaultdict(list)
        for example in self.examples:
            if example.writer not in (PLAIN_WRITER, *IMPORTED) and not (example.words or example.is_explored):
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


def _as_text(example: SolvedExample) -> str:
    steps = [*map(render_call, example.before), example.words or render_call(example.call)]
    warnings = [f"Mind: {mistake}." for mistake in example.mistakes[:1]]
    return "\n".join([example.request, *steps, *warnings])


def _with_examples(prompt: Prompt, examples: Sequence[SolvedExample]) -> Prompt:
    if not examples:
        return prompt
    text = "\n".join([_HEADING, *map(_as_text, examples)])
    if prompt[0].role != "system":
        return (Message(role="system", content=text), *prompt)
    return (Message(role="system", content=f"{prompt[0].content}\n\n{text}"), *prompt[1:])
