"""The user's lines."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from random import Random

import inflection

from synth.phrasing.details import Detail, Mention, details, field_label
from synth.phrasing.goals import goal
from synth.task import Fact
from toolchat.records import Json, Tool
from toolchat.text.words import join_and, spaced, split_words

_OPENINGS = (
    "{}.",
    "{}.",
    "Please {}.",
    "Can you {}?",
    "Could you {}, please?",
    "I need to {}.",
    "I'd like to {}.",
    "Hi, can you {} for me?",
    "Would you {}?",
    "I want to {}.",
    "When you get a moment, {}.",
    "Help me {}.",
)
_SEQUELS = ("Also, {}.", "And {}, please.", "While you're at it, {}.", "I also need to {}.")
CHANGES = (
    "Actually, do that again with {label} {text}.",
    "And with {label} {text} instead?",
    "Same again, but change the {label} to {text}.",
)
_LIMITS = ("Just the first {}.", "{} results are enough.", "Keep it to {} results.", "No more than {}.")
_LIMIT_LABELS = {"limit", "page size", "per page", "maximum results"}
_LINKS = {
    **{word: word for word in ("from", "to", "before", "after", "since", "until")},
    **{"q": "matching", "query": "matching", "origin": "from", "source": "from", "destination": "to"},
    **{"city": "in", "environment": "in", "market": "in market", "date": "on", "start time": "for"},
    **dict.fromkeys(("name", "title", "friendly name"), "called"),
}
"""Parameters that a single word can join to the goal: "on 3 June", "in staging"."""
_STATE = re.compile(r"(?:is |are )?(\w+(?:ed|ive|able|ent)|public|private|secure|online|nonstop|in \w+)")
CONSENT = ("Yes, go ahead.", "Yes, I'm sure.", "Confirmed.", "That's right, do it.", "Yes please.")
CALLED_OFF = ("No, leave it as it is.", "Actually no, don't.", "No, I've changed my mind.")
CORRECTIONS = ("No, make the {label} {text} instead.", "Wait, change the {label} to {text}.")
SECOND_TRIES = ("Sorry, I mistyped it. It's {text}.", "My mistake, it should be {text}.")
_CHANGING_VERBS = {"update", "change", "edit", "modify", "patch"}
ADVANCE_CONSENT = (
    "I'm sure, so there's no need to check with me.",
    "I know it's permanent, and I confirm.",
    "Go ahead without asking me to confirm.",
    "Consider this my confirmation.",
)


def request(
    tool: Tool,
    arguments: Json,
    rng: Random,
    *,
    is_sequel: bool = False,
    openings: Sequence[str] = (),
    mentions: Mapping[str, Mention] = {},
    today: date | None = None,
) -> str:
    """A request that gives every one of `arguments`. An opening has `{}` where the task goes."""
    # Drawn first, so that twins open alike whatever they state.
    opening = rng.choice(_SEQUELS if is_sequel else openings or _OPENINGS)
    task, rest = task_phrase(tool, details(tool, arguments, Random(rng.random()), mentions, today), rng)
    flags = [each for each in rest if isinstance(each.value, bool)]
    limits = [each for each in rest if each.label in _LIMIT_LABELS and tool.risk == "read"]
    facts = [each for each in rest if each not in (*flags, *limits)]
    # After "with", a long or compound value would be hard to tell from what follows it.
    is_short = (
        len(facts) <= 2
        and tool.risk == "read"
        and all(len(each.text) < 30 and " and " not in each.text for each in facts)
    )
    if facts and is_short and " with " not in task and rng.random() < 0.5:
        task, facts = f"{task} with {join_and([f'{each.label} {each.text}' for each in facts])}", []
    lines = [
        (opening.replace(" for me", "") if "me" in task.split() else opening).format(task),
        *([_state_facts(tool, facts, rng)] if facts else []),
        *(_state_flag(tool, flag) for flag in flags),
        *(rng.choice(_LIMITS).format(limit.text) for limit in limits),
    ]
    return " ".join(line[0].upper() + line[1:] for line in lines)


def task_phrase(tool: Tool, given: Sequence[Detail], rng: Random) -> tuple[str, list[Detail]]:
    """The goal with its ids in place ("cancel order ORD-1"), and the details that found no place in it."""
    task, rest, endings, things = goal(tool, rng), [], [], []
    for detail in given:
        link = _LINKS.get(spaced(detail.name))
        if isinstance(detail.value, bool):
            rest.append(detail)
        elif named := _name_the_thing(task, detail):
            task = named
        elif detail.noun:
            things.append(detail.text)
        elif link and _can_be_linked(tool, detail, link):
            endings.append(
                detail.text if link == "on" and detail.text == "tomorrow" else f"{link} {detail.text}"
            )
        else:
            rest.append(detail)
    endings.sort(key=lambda ending: not ending.startswith(("called", "from")))
    return " ".join([task, *endings, *([f"for {join_and(things)}"] if things else [])]), rest


def statement(given: Sequence[Detail]) -> str:
    stated = join_and([f"the {each.label} {_be(each)} {each.text}" for each in given])
    return f"T{stated[1:]}."


def supply(given: Sequence[Detail], rng: Random) -> str:
    sentence, text = statement(given), given[0].text
    return rng.choice((text, sentence, f"Use {text}.")) if len(given) == 1 else sentence


def wish_to_be_told(facts: Sequence[Fact]) -> str:
    """Return what the user says of the facts that they want, or "" if there are none."""
    if not facts:
        return ""
    if facts[0].told not in ("all", "any"):
        return f"What is the {facts[0].told} {field_label(facts[0].field)}?"
    wanted = join_and([f"the {field_label(fact.field)}" for fact in facts])
    whose = "" if len(facts[0].keys) == 1 else " of each" if facts[0].told == "all" else " of a few"
    return f"Tell me {wanted}{whose}."


def changes_something(tool: Tool) -> bool:
    return tool.risk == "write" and bool(_CHANGING_VERBS & set(split_words(tool.name)[:2]))


def _can_be_linked(tool: Tool, detail: Detail, link: str) -> bool:
    """A value being set is not a description of the target, and an optional `origin` may be no place."""
    is_route = detail.label in ("origin", "source", "destination")
    is_plain = isinstance(detail.value, str) and not (link == "called" and "create" not in tool.name.lower())
    return is_plain and not changes_something(tool) and (detail.name in tool.required or not is_route)


def _name_the_thing(task: str, detail: Detail) -> str | None:
    owner = detail.owner or (
        detail.label if re.search(rf" (?:a|an|another) {re.escape(detail.label)}$", task) else ""
    )
    if not owner or not isinstance(detail.value, str | int):
        return None
    noun = re.escape(owner).replace(r"\ ", "[ -]")
    plural = re.escape(inflection.pluralize(owner))
    # The noun must end its phrase: "an order" can take an id, but "an order number" cannot.
    ending = r"(?=$| (?:to|from|for|in|on|as|with|and|that|of|by)\b| \()"
    one = rf"\b(?:an?|another|the|my) ((?:[\w-]+ )??{noun}){ending}"
    several = rf"\b(?:some|the) ({plural}){ending}"
    pattern = (
        several if (detail.text.startswith("these") if detail.noun else detail.label.endswith("s")) else one
    )

    def thing(noun: str) -> str:
        return detail.text if detail.noun else f"{noun} {detail.text}"

    named, count = re.subn(pattern, lambda found: thing(found[1]), task, count=1, flags=re.I)
    if count:
        return named
    if detail.noun and (anything := re.search(rf"\bsome items{ending}", task)):
        return task[: anything.start()] + detail.text + task[anything.end() :]
    # "an album's tracks" becomes "the tracks of album 4aaw".
    owned = r"[\w/ ]+?(?: and (?!an? |the )[\w/ ]+?)?"
    possessive = re.search(
        rf"\b(?:an?|the) ({noun})'s ({owned})(?! and (?!an? |the )){ending}", task, flags=re.I
    )
    if not possessive:
        return None
    turned = f"the {possessive[2]} of {thing(possessive[1])}"
    return task[: possessive.start()] + turned + task[possessive.end() :]


def _state_facts(tool: Tool, facts: Sequence[Detail], rng: Random) -> str:
    lines, changes = [], []
    for fact in facts:
        if changes_something(tool) and fact.name not in tool.required:
            changes.append(f"the {fact.label} to {fact.text}")
        else:
            is_filter = tool.risk == "read" and fact.name not in tool.required
            lines.append(f"the {fact.label} {'should be' if is_filter else _be(fact)} {fact.text}")
    stated = [f"{join_and(lines)}."] if lines else []
    changed = [f"{rng.choice(('Set', 'Please set'))} {join_and(changes)}."] if changes else []
    return " ".join([*stated, *changed])


def _state_flag(tool: Tool, flag: Detail) -> str:
    verb, _, thing = flag.label.partition(" ")
    if verb in ("include", "exclude", "notify", "send", "allow", "require", "use", "keep", "skip") and thing:
        wish = f"notify the {thing}" if verb == "notify" else flag.label
        return f"{wish}." if flag.value else f"Don't {wish}."
    if state := _STATE.fullmatch(flag.label):
        negation = "" if flag.value else "not "
        return (
            f"Only those that are {negation}{state[1]}."
            if tool.risk == "read"
            else f"It should {negation}be {state[1]}."
        )
    feature, setting = re.sub(r" enabled$|^enable ", "", flag.label), "on" if flag.value else "off"
    return f"Only those with {feature} {setting}." if tool.risk == "read" else f"Turn {feature} {setting}."


def _be(detail: Detail) -> str:
    return "are" if re.fullmatch(r"(?:\w+ )?\w+[^su]s", detail.label) else "is"
