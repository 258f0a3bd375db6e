"""What a person wants when they need a tool, as a short imperative: "cancel an order"."""

import re
from functools import lru_cache
from random import Random

import inflection

from toolchat.records import Tool
from toolchat.text.words import VERBS, sentences, split_words

MAX_WORDS = 12
_LOOK_UP = ("get", "look up", "pull up", "check", "fetch")
_SYNONYMS = {
    **dict.fromkeys(("get", "fetch", "retrieve", "read", "return", "show", "view"), _LOOK_UP),
    **dict.fromkeys(("update", "modify", "edit"), ("update", "edit", "change")),
    "list": ("list", "list", "pull up", "look through"),
    "create": ("create", "create", "set up"),
    "delete": ("delete", "delete", "remove", "get rid of"),
    "cancel": ("cancel", "cancel", "call off"),
    "book": ("book", "reserve"),
}
_PLAIN_SPEECH = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        # How the API finds the thing is no part of what a person wants.
        (r"(?:[;:,]| - ).*|[.!]$", ""),
        (r" (?:used to|(?:specified|identified) by|based on|using|representing|associated with)\b.*", ""),
        (r" (?:that belongs? to|belonging to|owned by an?)\b.*", ""),
        (r" (?:by|with) (?:its|their|the (?:new|given|specified|following|provided))\b.*", ""),
        (r" (?:from|for|within|to|on) (?:an|the|your) (?:\w+ )?account\b.*", ""),
        (r" specified$| (?:requested|specified|given|specific|single)(?= )", ""),
        # Nor are instances, resources and collections.
        (
            r"^(?:get|fetch|retrieve|read) (?:an? (?:list|collection) of|multiple|all)(?: all| the)?",
            "list the",
        ),
        (r"\ban? instance of(?: an?\b)?|\bone(?! or)\b|\bthis\b", "a"),
        (r"\bone or more\b", "some"),
        (r"(?<=\w)(?<!s) resources\b", "s"),
        (r" (?:resources?|instance|(?<!caller )s?id)\b", ""),
        # The speaker is the API's user.
        (r"\b(?:the )?(?:current|authenticated) (?:\w+ )?user's|(?<!')\byour\b", "my"),
        (r"\b(?:the )?(?:current|authenticated) (?:\w+ )?user\b", "me"),
        (r"^add me as a follower of", "follow"),
        (r"^remove me as a follower of", "unfollow"),
    )
]
_OWN = re.compile(r"\b(?:the |a )?(?:user's|users')", re.IGNORECASE)
_ALTERNATIVES = re.compile(r", [^,]*,|, [\w -]+ (?:or|and) |\bor \w+s an?\b")
_DANGLING = re.compile(r"\b(?:and|or|to|of|for|the|an?)$|^\w+ and of\b")
_DETERMINERS = {"a", "an", "the", "my", "some", "all", "to", "for", "up", "back", "in", "out", "on", "off"}


def goal(tool: Tool, rng: Random) -> str:
    verb, _, rest = plain_goal(tool).partition(" ")
    takes_object = rest.split(" ")[0] in ("a", "an", "the", "my")
    # "remove a track from a playlist" and "get rid of a track from a playlist" are not equally English.
    is_simple = takes_object and not re.search(r" (?:from|to|into|and) ", rest)
    return f"{rng.choice(_SYNONYMS.get(verb, (verb,))) if is_simple else verb} {rest}".strip()


def plain_goal(tool: Tool) -> str:
    names_a_user = any("user" in split_words(name) for name in tool.required)
    return _plain_goal(tool.name, tool.description, tool.route or "", names_a_user)


def with_article(noun: str) -> str:
    return f"{'an' if re.match(r'(?!us|uni|one)[aeiouAEIOU]|S[MK]|IP', noun) else 'a'} {noun}"


@lru_cache(maxsize=2**16)
def _plain_goal(name: str, description: str, route: str, names_a_user: bool) -> str:
    opening = sentences(description.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))[:2]
    # After a Title Case summary, the second sentence says the same in better English.
    for sentence in opening[::-1] if opening and _is_title(opening[0]) else opening[:1]:
        if phrase := _from_sentence(sentence, set(split_words(name))):
            return phrase if names_a_user else _OWN.sub("my", phrase)
    return _from_name(name, route)


def _is_title(sentence: str) -> bool:
    later_words = sentence.split()[1:]
    return not {"a", "an"} & set(later_words) and all(
        word[0].isupper() for word in later_words if len(word) > 4
    )


def _from_sentence(sentence: str, name_words: set[str]) -> str | None:
    """None if the sentence does not open with a verb, or cannot be cut down to one plain wish."""
    sentence = re.sub(r" ?\([^)]*\)?", "", sentence)
    first, *rest = sentence.split() or [""]
    stems = (first, first.removesuffix("s"), first.removesuffix("es"), first.split("/")[-1])
    verb = next((stem.lower() for stem in stems if stem.lower() in VERBS), None)
    if verb is None or _ALTERNATIVES.search(sentence):
        return None
    is_title = _is_title(sentence)
    phrase = " ".join([verb, *(_in_plain_letters(word, name_words, is_title) for word in rest)])
    for pattern, replacement in _PLAIN_SPEECH:
        phrase = pattern.sub(replacement, phrase)
    phrase = re.sub(r"\ban? (\w+)", lambda found: with_article(found[1]), phrase)
    phrase = re.sub(r"(\ban? (?:\w+ )?\w+[^su'\W])s(?=$| with )", r"\1", phrase)
    verb, *rest = phrase.split()
    if not 1 <= len(rest) <= MAX_WORDS or _DANGLING.search(phrase):
        return None
    if rest[0] not in _DETERMINERS and (is_title or verb == "list"):
        rest.insert(0, "the")
    return " ".join([verb, *rest])


def _in_plain_letters(word: str, name_words: set[str], is_title: bool) -> str:
    """A type's name, such as `UsageTrigger`, `usage-trigger` or `Message`, as ordinary words."""
    parts = split_words(word)
    is_type_name = parts and all({part, inflection.singularize(part)} & name_words for part in parts)
    if is_type_name and re.fullmatch(r"[A-Za-z-]*[a-z][A-Za-z-]*\.?", word):
        return " ".join(parts)
    return word.lower() if is_title and word[1:].islower() else word


def _from_name(name: str, route: str) -> str:
    words = split_words(name) or [name]
    verb = next((word for word in words if word in VERBS), None)
    if verb is None:
        return f"use {' '.join(words)}"
    words.remove(verb)
    if not words:
        return verb
    # The route shows which word is the noun: /PhoneNumbers/{Country}/Local is "phone numbers (local)".
    owners = split_words(" ".join(re.findall(r"\{(.*?)\}", route)))
    nouns = [at for at, word in enumerate(words) if f"{word}s" in split_words(route) and word not in owners]
    head = nouns[-1] if nouns else len(words) - 1
    noun, qualifier = " ".join(words[: head + 1]), " ".join(words[head + 1 :])
    if verb == "list" or inflection.singularize(noun) != noun:
        noun = f"the {inflection.pluralize(noun)}"
    else:
        noun = with_article(noun)
    return f"{verb} {noun} ({qualifier})" if qualifier else f"{verb} {noun}"
