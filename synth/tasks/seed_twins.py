"""Two twins of a seed's first request: one among similar tools, and one without its tool, refused."""

from collections.abc import Iterator, Sequence
from random import Random

from retrieval.search.index import ToolIndex, tool_text
from synth.drafts import with_messages, with_provenance
from synth.tasks.distractors import NEIGHBOURS_SEARCHED, might_serve
from synth.wording.plain import plain_text
from synth.wording.slots import line_about
from toolchat.identity import seeded
from toolchat.records import Action, Case, Dialogue, Message, Tool, Turn

_Neighbours = dict[str, list[tuple[Tool, float]]]


def make_seed_twins(
    seeds: Sequence[Dialogue], index: ToolIndex, offered: int, seed: int
) -> Iterator[Dialogue]:
    """Yield a calling and a refusing twin of each seed that opens with a call, using the index's tools."""
    opening = [(dialogue, case) for dialogue in seeds if (case := dialogue.cases()[0]).action == "call"]
    texts = sorted({tool_text(tool) for dialogue, _ in opening for tool in _called_tools(dialogue)})
    if not texts:
        return
    found = index.nearest(index.embedder.embed_tools(texts), NEIGHBOURS_SEARCHED)
    neighbours = {
        text: [
            (index.tools[index.names[row]], float(similarity)) for similarity, row in zip(*hits, strict=True)
        ]
        for text, *hits in zip(texts, *found, strict=True)
    }
    for dialogue, case in opening:
        rng, needed = seeded(seed, "twins", dialogue.id), _called_tools(dialogue)
        if others := _sample_distractors(dialogue, "call", neighbours, max(offered - len(needed), 1), rng):
            yield _make_twin(dialogue, case, [*needed, *others], case.reference, case.turn, rng)
        if others := _sample_distractors(dialogue, "refuse", neighbours, rng.randint(1, offered), rng):
            refusal = Message(role="assistant", content=plain_text([line_about("refuse", needed[0])]))
            yield _make_twin(
                dialogue, case, others, refusal, Turn(action="refuse", wanted=case.turn.wanted), rng
            )


def _called_tools(dialogue: Dialogue) -> list[Tool]:
    tools = {tool.name: tool for tool in dialogue.tools}
    names = dict.fromkeys(call.name for message in dialogue.messages for call in message.calls)
    return [tools[name] for name in names]


def _sample_distractors(
    dialogue: Dialogue, action: Action, neighbours: _Neighbours, count: int, rng: Random
) -> list[Tool]:
    """Sample tools that are like those that the dialogue calls, but could not do their job."""
    stated = {name for message in dialogue.messages for call in message.calls for name in call.arguments}
    near = [(target, *hit) for target in _called_tools(dialogue) for hit in neighbours[tool_text(target)]]
    unsafe = {tool.name for tool in dialogue.tools} | {
        other.name
        for target, other, similarity in near
        if might_serve(other, target, similarity, action, stated)
    }
    near.sort(key=lambda entry: -entry[2])
    nearest = list({other.name: other for _, other, _ in near if other.name not in unsafe}.values())
    return [tool.as_offered() for tool in rng.sample(nearest[: 2 * count], min(count, len(nearest)))]


def _make_twin(
    dialogue: Dialogue, case: Case, tools: list[Tool], reply: Message, turn: Turn, rng: Random
) -> Dialogue:
    """Return the dialogue cut to this case, with these tools shuffled and this reply as its label."""
    shuffled = tuple(rng.sample(tools, len(tools)))
    twin = with_messages(dialogue, [*case.prompt, reply], tools=shuffled, turns=(turn,))
    return with_provenance(twin, twin_of=dialogue.id)
