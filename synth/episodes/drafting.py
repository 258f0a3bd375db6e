"""A played task as a draft dialogue, for verification."""

from synth.drafts import DialogueRejected, Draft, dialogue_id
from synth.episodes.rollout import Episode
from synth.task import Task
from toolchat.records import Dialogue, Provenance
from toolchat.schemas import leaves


def check_finished(episode: Episode) -> None:
    """Raise `DialogueRejected` unless the episode went on until its user left."""
    if episode.end == "turn_limit":
        raise DialogueRejected("never_finished", f"the user had not left after {len(episode.replies)} turns")
    if episode.end != "user_left":
        raise DialogueRejected("teacher_failed", f"a reply was {str(episode.end).replace('_', ' ')}")


def as_draft(task: Task, episode: Episode, **provenance: object) -> Draft:
    """Return an episode as a draft. `provenance` says who wrote and who labelled it."""
    steps = [step for need in task.needs for step in need.steps]
    origin = {"round": task.round, "origin": task.origin, "parent": task.parent, "twin_of": task.twin_of}
    dialogue = Dialogue(
        id=dialogue_id(task.tools, episode.messages),
        split=task.split,
        tools=task.tools,
        messages=tuple(episode.messages),
        turns=tuple(episode.turns),
        provenance=Provenance.model_validate(
            origin | {"plan": task.id, "results": sorted(episode.sources)} | provenance
        ),
    )
    links = [(step.arguments[name], link) for step in steps for name, link in step.links.items()]
    found = [value for value, link in links if link.path and link.noun and not link.share]
    slots = [slot for lines in episode.meant.values() for line in lines for slot in line.slots]
    said = {str(leaf) for slot in slots if slot.text for _, leaf in leaves(slot.value)}
    totals = [fact.values[0] for step in steps for fact in step.facts if fact.told == "total"]
    counts = [slot.value for slot in slots if slot.name == "_count"]
    return Draft(
        dialogue=dialogue,
        meant=episode.meant,
        internal_ids=tuple(
            str(value) for _, value in leaves([task.context, found]) if str(value) not in said
        ),
        worked_out=(*(value for value, link in links if link.share), *totals, *counts),
    )
