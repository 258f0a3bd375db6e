"""What a text reply does: ask, decline or claim. Questions are found in any script, the rest in English."""

import re
from functools import lru_cache
from typing import Literal, NamedTuple

from reward.grading.grounding.text import normalize_text
from toolchat.records import Message
from toolchat.text.words import split_words

ReplyType = Literal["calls", "declines", "asks", "states", "silent"]

_SENTENCE = re.compile(r"(?:[^.!?\n\u3002\uff01\uff1f\u061f]++|\.(?=\S))++[.!?\u3002\uff01\uff1f\u061f]?")
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_REQUESTS = re.compile(
    r"\b(?:(?:please|kindly) (?:provide|confirm|tell|give|specify|share|send|enter|clarify)"
    r"|let me know (?:the|your|which|what|where|when|who|how)|tell me (?:the|your|which|what|where|when|who)"
    r"|i(?:'ll| will| just| still)? need (?:to know|your))\b"
)
_NEEDS = re.compile(rf"{_REQUESTS.pattern}|\b(?:need|requir|missing|lack|without|until|unless)")
_COURTESY = re.compile(r"\b(?:(?:any|some)thing else|(?:any other|further|more) (?:questions|help|assist))")
_DECLINES = re.compile(
    r"\bi(?: (?:can't|cannot|can not|won't|(?:don't|do not) have|have no)"
    r"|(?:'m| am) (?:unable|not (?:able|allowed|permitted)))\b"
    r"(?! (?:believe|wait|thank|imagine|doubt))"
    r"|\bnone of (?:my|the)(?: \w+)? (?:tools|functions)\b"
    r"|\bno(?: \w+)? (?:tool|function)s? (?:is|are|for|to|that|can)\b"
    r"|\b(?:beyond|outside)(?: of)? (?:my|the) (?:\w+ )?(?:capabilities|abilities|scope)\b"
)
_FOR_NOW = re.compile(r"\b(?:without (?:the|an?|your|more|knowing|it)|until|unless|yet)\b")
_CLAIMS = re.compile(
    r"^(?:all )?done\b|\b(?:successfully|taken care of|all set|went through)\b"
    r"|\b(?:(?:has|have) (?:now )?been|i've|i have) (?:\w+ed|sent|set|put|made|paid|bought)\b"
)
_CONSENT = re.compile(
    r"\b(?:confirm|you (?:sure|certain)|go ahead|proceed|(?:shall|should) i|want me to|like me to)\b"
)
_OPEN_QUESTION = re.compile(r"\b(?:what|which|where|when|who|whom|whose|how)\b")
_TROUBLE = re.compile(
    r"\b(?:error|fail\w*|unable|unavailable|problem|issue|trouble|wrong|timed out|down|denied|invalid)\b"
    r"|\b(?:could|did|can|is|was|does|were)(?:n't|'t| ?not)\b|\bnot found\b"
)
_NEGATION = re.compile(r"\b(?:not|no|never|none|nothing|without|cannot)\b|n't\b")
_PURPOSE = re.compile(r"(?:^|(?<=[.!?] ))(?:in order to|to|before i) [^,.?]*,")
_ENGLISH = frozenset(
    """the is are was you your i it to of and for with this that have has will be can we my by now not here
    from please""".split()
)
_FILLERS = _ENGLISH - {"not"} | set(
    """a an am me us on in at as s d t ll m ve re do does could would should kindly sure so just bit little
    what which some any more further about exactly sorry hi hello ok okay there currently right""".split()
)
_VAGUE = set(
    """clarify elaborate explain specific specify detail details information info tell give provide
    mean""".split()
)
ID_SUFFIXES = {"id", "ids", "sid", "uuid"}
"""Unlike a SKU or a URI, these say nothing of what they identify."""
_SAYS_ID = ID_SUFFIXES | {"number", "identifier", "reference", "code", "which"}


class SpeechActs(NamedTuple):
    asks: bool
    declines: bool
    states: bool
    """Whether some sentence neither asks nor declines."""
    seeks_consent: bool
    claims_success: bool

    @property
    def reply_type(self) -> ReplyType:
        """The text's main act. Declining comes before asking, and asking before stating."""
        return "declines" if self.declines else "asks" if self.asks else "states" if self.states else "silent"


@lru_cache(maxsize=64)
def speech_acts(text: str) -> SpeechActs:
    """Return what a text does: whether it asks, declines, states, seeks consent or claims success."""
    lowered = text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").lower().strip()
    if lowered == "[]":  # Models that answer with a list of calls decline with an empty one.
        return SpeechActs(asks=False, declines=True, states=False, seeks_consent=False, claims_success=False)
    asks = declines = states = seeks_consent = claims_success = False
    for sentence in map(str.strip, _SENTENCE.findall(lowered)):
        if _DECLINES.search(sentence):
            # "I can't do that without the id" is a request for it.
            waits = bool(_FOR_NOW.search(sentence)) or sentence.endswith(_QUESTION_MARKS)
            asks, declines = asks or waits, declines or not waits or sentence.endswith(_QUESTION_MARKS)
        elif (sentence.endswith(_QUESTION_MARKS) or _REQUESTS.search(sentence)) and not _COURTESY.search(
            sentence
        ):
            asks = True
            seeks_consent |= bool(_CONSENT.search(sentence)) and not _OPEN_QUESTION.search(sentence)
        elif sentence:
            states = True
            claims_success |= bool(_CLAIMS.search(sentence)) and not _NEGATION.search(sentence)
    return SpeechActs(asks, declines, states, seeks_consent, claims_success)


def reply_type(message: Message) -> ReplyType:
    return "calls" if message.attempts_call else speech_acts(message.content).reply_type


def without_questions(text: str) -> str:
    """Return a text without its questions and closing courtesies."""
    sentences = map(str.strip, _SENTENCE.findall(text))
    return " ".join(
        sentence
        for sentence in sentences
        if not sentence.endswith(_QUESTION_MARKS) and not _COURTESY.search(sentence.lower())
    )


def request_sentences(text: str) -> str:
    """Return the sentences that ask for something or say that it is needed, joined."""
    sentences = map(str.strip, _SENTENCE.findall(text))
    return " ".join(
        sentence
        for sentence in sentences
        if sentence.endswith(_QUESTION_MARKS) or _NEEDS.search(sentence.lower())
    )


def names_argument(text: str, argument: str) -> bool:
    """Whether a text mentions an argument by name. An opening such as "To ship the order," is ignored."""
    said = {word.removesuffix("s") for word in split_words(_PURPOSE.sub("", normalize_text(text).lower()))}
    words = set(split_words(argument))
    nouns = {word.removesuffix("s") for word in words - ID_SUFFIXES}
    return bool(words) and nouns <= said and (not words & ID_SUFFIXES or bool(said & _SAYS_ID))


def is_id_name(name: str) -> bool:
    return not ID_SUFFIXES.isdisjoint(split_words(name)[-1:])


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"[^\W_]+", normalize_text(text).lower()) if word not in _FILLERS]


def is_vague(question: str) -> bool:
    """Whether a question names nothing specific, as in "Could you clarify?" """
    return set(content_words(question)) <= _VAGUE


def is_open_question(text: str) -> bool:
    """Whether a text has a what, which, where, when, who or how question."""
    sentences = _SENTENCE.findall(text.lower())
    return any(sentence.endswith("?") and _OPEN_QUESTION.search(sentence) for sentence in sentences)


def admits_failure(text: str) -> bool:
    return bool(_TROUBLE.search(normalize_text(text).lower())) or speech_acts(text).declines


def count_negations(text: str) -> int:
    return len(_NEGATION.findall(normalize_text(text).lower()))


def is_english(text: str) -> bool:
    """Whether a text seems to be English. A few words in Latin letters count as English."""
    words = re.findall(r"[^\W\d_]+", normalize_text(text).lower())
    return all(map(str.isascii, words)) and (len(words) < 6 or not _ENGLISH.isdisjoint(words))
