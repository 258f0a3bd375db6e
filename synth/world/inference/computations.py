"""Tools that work an answer out, and store nothing."""

from synth.world.inference.entity_drafts import EntityDraft
from synth.world.inference.scopes import tie_to
from synth.world.inference.tool_drafts import ToolDraft
from synth.world.inference.written_values import assign_writes
from synth.world.schemas import is_number, simplest
from synth.world.spec import Behaviour, ValueSpec
from toolchat.text.words import split_words

_CURRENCY_WORDS = {"currency", "from", "to"}


def computation(tool: ToolDraft, entity: EntityDraft, about: str | None) -> Behaviour:
    """Return a behaviour whose result is a made-up record that agrees with the arguments."""
    scope = tie_to(tool, entity, about)
    assign_writes(tool, entity)
    if not entity.is_described:
        has_numbers = any(is_number(simplest(tool.schemas[name])) for name in tool.required)
        answer = ValueSpec(between=[1, 100], step=0.1) if has_numbers else ValueSpec(values=["ok"])
        entity.keep("result", spec=answer)
    sets = _currency_conversion(tool, entity)
    return Behaviour(does="compute", entity=entity.name, about=scope.about, via=scope.via, sets=sets)


def _currency_conversion(tool: ToolDraft, entity: EntityDraft) -> dict[str, str]:
    """Return the formula for the converted amount, if the tool takes an amount and two currencies."""
    currencies = [name for name in tool.required if _CURRENCY_WORDS.intersection(split_words(name))]
    is_about_money = "currency" in " ".join([tool.outline.tool.name, *currencies]).lower()
    if not (is_about_money and len(currencies) == 2 and "amount" in tool.required):
        return {}
    converted = (name for name in entity.schemas if "convert" in name.lower())
    amounts = (name for name in entity.schemas if split_words(name)[-1:] in (["result"], ["amount"]))
    field = entity.keep(next(converted, None) or next(amounts, "amount"))
    if field == "amount":  # The argument would overwrite the answer.
        tool.arguments[field] = tool.arguments[field].model_copy(update={"role": "unused", "field": None})
    source, target = currencies
    return {f"{entity.name}.{field}": f"exchange(args.amount, args.{source}, args.{target})"}
