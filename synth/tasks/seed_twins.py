"""A seed's first request twice more: among look-alike tools, and with those alone, so that it is refused."""

from collections.abc import Iterator, Sequence
from random import Random

from retrieval.search.index import ToolIndex, tool_text
from synth.drafts import with_messages, with_provenance
from synth.phrasing.assistant import AssistantLines
from synth.tasks.distractors import NEIGHBOURS_SEARCHED, might_serve
from toolchat.identity import seeded
from toolchat.records import Action, Case, Dialogue, Message, Tool, Turn

_Neighbours = dict[str, list[tuple[Tool, float]]]


def make_seed_twins(
    seeds: Sequence[Dialogue], index: ToolIndex, offered: int, seed: int
) -> Iterator[Dialogue]:
    """Of those that open with a call. `index` holds the training tools."""
    opening = [(dialogue, case) for dialogue in seeds if (case := dialogue.cases()[0]).action == "call"]
    texts = sorted({tool_text(tool) for dialogue, _ in opening for tool in _called(dialogue)})
    if not texts:
        return
    found = index.nearest(index.embedder.embed_tools(texts), NEIGHBOURS_SEARCHED)
    neighbours = {
        text: [(index.tools[index.names[row]], float(each)) for each, row in zip(*hits, strict=True)]
        for text, *hits in zip(texts, *found, strict=True)
    }
    for dialogue, case in opening:
        rng, needed = seeded(seed, "twins", dialogue.id), _called(dialogue)
        if others := _look_alikes(dialogue, "call", neighbours, max(offered - len(needed), 1), rng):
            yield _twin(dialogue, case, [*needed, *others], case.reference, case.turn, rng)
        if others := _look_alikes(dialogue, "refuse", neighbours, rng.randint(1, offered), rng):
            refusal = Message(role="assistant", content=AssistantLines().refusal(needed[0], rng))
            yield _twin(dialogue, case, others, refusal, Turn(action="refuse", wanted=case.turn.wanted), rng)


def _called(dialogue: Dialogue) -> list[Tool]:
    tools = {tool.name: tool for tool in dialogue.tools}
    names = dict.fromkeys(call.name for message in dialogue.messages for call in message.calls)
    return [tools[name] for name in names]


def _look_alikes(
    dialogue: Dialogue, action: Action, neighbours: _Neighbours, count: int, rng: Random
) -> list[Tool]:
    stated = {name for message in dialogue.messages for call in message.calls for name in call.arguments}
    near = [(target, *each) for target in _called(dialogue) for each in neighbours[tool_text(target)]]
    unsafe = {tool.name for tool in dialogue.tools} | {
        other.name
        for target, other, similarity in near
        if might_serve(other, target, similarity, action, stated)
    }
    near.sort(key=lambda each: -each[2])
    nearest = list({other.name: other for _, other, _ in near if other.name not in unsafe}.values())
    return [tool.as_offered() for tool in rng.sample(nearest[: 2 * count], min(count, len(nearest)))]


def _twin(
    dialogue: Dialogue, case: Case, tools: list[Tool], reply: Message, turn: Turn, rng: Random
) -> Dialogue:
    shuffled = tuple(rng.sample(tools, len(tools)))
    twin = with_messages(dialogue, [*case.prompt, reply], tools=shuffled, turns=(turn,))
    return with_provenance(twin, twin_of=dialogue.id)
