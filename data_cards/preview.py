"""What `toolhone preview` finds, and how it reads in a terminal."""

from collections.abc import Iterator

from rich import box
from rich.table import Table

from data_cards.tables import usage_table
from toolchat.models.spending import Usage
from toolchat.records import Dialogue, Message, Record, Reject

_MAX_RESULT, _TOOLS_SHOWN = 160, 4
_MOST = 0.5


class PromptLengths(Record):
    """Of the prompts that one model would get, in tokens."""

    role: str
    median: int
    longest: int
    limit: int | None
    """None for a server, whose limit is its own."""
    over: float


class Preview(Record):
    dialogues: list[Dialogue]
    rejects: list[Reject]
    planned: int
    """The dialogues of the whole run, held-out ones included."""
    estimate: dict[str, Usage]
    """By model. What a judge is asked depends on the students, and is left out."""
    lengths: list[PromptLengths]
    advice: dict[str, list[str]]
    """For each thing that an overlay should do, the tools that need it."""


def rendered(preview: Preview) -> Iterator[str | Table]:
    for dialogue in preview.dialogues:
        notes = [dialogue.provenance.writer, *(each.name for each in dialogue.provenance.perturbations)]
        yield f"── {' > '.join(turn.action for turn in dialogue.turns)} ({', '.join(notes)})"
        yield "\n".join(map(_line, dialogue.messages)) + "\n"
    for reject in preview.rejects:
        yield f"── rejected as {reject.reason}: {reject.detail}\n"
    if preview.estimate:
        yield f"For the run's {preview.planned:,} dialogues, held-out ones included, roughly:"
        yield usage_table(preview.estimate)
    else:
        yield f"The run's {preview.planned:,} dialogues need no language model."
    table = Table(
        "prompt tokens", "median", "longest", "limit", "over it", box=box.SIMPLE_HEAD, pad_edge=False
    )
    for each in preview.lengths:
        table.add_row(
            each.role,
            f"{each.median:,}",
            f"{each.longest:,}",
            *((f"{each.limit:,}", f"{each.over:.0%}") if each.limit else ()),
        )
    yield table
    for each in preview.lengths:
        if each.over > _MOST and each.role != "reward model":
            yield (
                f"Most prompts are too long for the {each.role}. Their tools will be abridged, and those "
                f"that still do not fit left out. To avoid that, raise {each.role}.max_prompt_tokens.\n"
            )
    yield "An overlay should:" if preview.advice else "No tool needs an overlay."
    for remedy, names in preview.advice.items():
        others = f" and {len(names) - _TOOLS_SHOWN:,} more" if names[_TOOLS_SHOWN:] else ""
        yield f"  {remedy}: {', '.join(names[:_TOOLS_SHOWN])}{others}"


def _line(message: Message) -> str:
    calls = (
        f"{call.name}({', '.join(f'{key}={value!r}' for key, value in call.arguments.items())})"
        for call in message.calls
    )
    text = " ".join(" ".join([message.content, *calls]).split())
    text = f"{text[:_MAX_RESULT]}…" if message.role == "tool" and len(text) > _MAX_RESULT else text
    return f"{message.role:<10}{''.join(filter(str.isprintable, text))}"
