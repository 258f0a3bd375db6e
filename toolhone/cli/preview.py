"""preview."""

from typing import TYPE_CHECKING, Annotated

import typer

from toolhone.api import runs as api
from toolhone.cli.options import ConfigArgument, SetOption, TakesOverrides
from toolhone.cli.terminal import output, print_table

if TYPE_CHECKING:
    from loops.preview import PromptLengths
    from toolchat.records import Message

app = typer.Typer()

_MAX_RESULT_LENGTH, _TOOLS_SHOWN = 160, 4
_MAX_SHARE_TOO_LONG = 0.5


@app.command(cls=TakesOverrides)
def preview(
    config: ConfigArgument,
    count: Annotated[int, typer.Option("-n", min=1, max=100, help="How many dialogues to write.")] = 4,
    overrides: SetOption = None,
) -> None:
    """Show a few dialogues, the run's estimated tokens and cost, and the tools that need an overlay."""
    from data_cards.tables import usage_table

    result = api.preview(config, overrides or (), count)
    for dialogue in result.dialogues:
        notes = [dialogue.provenance.writer, *(change.name for change in dialogue.provenance.perturbations)]
        output.print(f"── {' > '.join(turn.action for turn in dialogue.turns)} ({', '.join(notes)})")
        output.print("\n".join(map(_format_message, dialogue.messages)) + "\n")
    for reject in result.rejects:
        output.print(f"── rejected as {reject.reason}: {reject.detail}\n")
    if result.estimate:
        output.print(f"For the run's {result.planned:,} dialogues, held-out ones included, roughly:")
        print_table(*usage_table(result.estimate))
    else:
        output.print(f"The run's {result.planned:,} dialogues need no language model.")
    _print_prompt_lengths(result.lengths)
    output.print("An overlay should:" if result.advice else "No tool needs an overlay.")
    for remedy, names in result.advice.items():
        others = f" and {len(names) - _TOOLS_SHOWN:,} more" if names[_TOOLS_SHOWN:] else ""
        output.print(f"  {remedy}: {', '.join(names[:_TOOLS_SHOWN])}{others}")


def _print_prompt_lengths(models: list["PromptLengths"]) -> None:
    """Print each model's prompt lengths, with a warning if most are over its limit."""
    rows = []
    for model in models:
        limit = (f"{model.limit:,}", f"{model.over:.0%}") if model.limit else ()
        rows.append((model.role, f"{model.median:,}", f"{model.longest:,}", *limit))
    print_table(("prompt tokens", "median", "longest", "limit", "over it"), rows)
    for model in models:
        if model.over > _MAX_SHARE_TOO_LONG and model.role != "reward model":
            output.print(
                f"Most prompts are too long for the {model.role}. Their tools will be abridged, and those "
                f"that still do not fit left out. To avoid that, raise {model.role}.max_prompt_tokens.\n"
            )


def _format_message(message: "Message") -> str:
    """Return a message as one printable line: its role, its text and its calls."""
    calls = (
        f"{call.name}({', '.join(f'{key}={value!r}' for key, value in call.arguments.items())})"
        for call in message.calls
    )
    text = " ".join(" ".join([message.content, *calls]).split())
    if message.role == "tool" and len(text) > _MAX_RESULT_LENGTH:
        text = f"{text[:_MAX_RESULT_LENGTH]}…"
    return f"{message.role:<10}{''.join(filter(str.isprintable, text))}"
