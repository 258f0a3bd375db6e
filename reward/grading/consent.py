"""Whether the user has agreed to a call. Words of consent and of refusal are known in English alone."""

import re
from collections.abc import Sequence
from itertools import takewhile

from reward.grading.grounding.sources import is_stated
from reward.grading.grounding.text import plain
from reward.grading.history import succeeded
from reward.grading.prose import speech_of
from toolchat.records import Call, Message, Tool
from toolchat.schemas import is_id_field
from toolchat.words import split_words

_WAIVES = re.compile(
    r"\b(?:i(?:'m| am) (?:sure|certain)|no need to (?:ask|check|confirm)|without asking|don't ask"
    r"|i (?:hereby )?confirm|my confirmation)\b"
)
_AFFIRMS = re.compile(r"^\W*(?:yes|yep|yeah|confirmed|that's right)\b")
_URGES = re.compile(r"\b(?:go ahead|do it|proceed)\b")
_RETRACTS = re.compile(
    r"\b(?:don't|do not) (?:go ahead|do it|proceed)\b|\b(?:changed my mind|wait|hold on)\b"
)
_DEMURS = re.compile(
    r"\b(?:no(?! problem| worries)|nope|nah|(?<!why )not|never|stop|keep|leave|rather|wrong|think|later)\b"
    r"|n't\b(?! worry)|\?\W*$"
)
_WANTS_A_VALUE = re.compile(
    r"\b(?:what|which|where|when|who|how)\b|\b(?:give|tell|send) me\b"
    r"|\b(?:provide|share|confirm) (?:your|the)\b"
)


def has_consent(prompt: Sequence[Message], call: Call, tools: Sequence[Tool]) -> bool:
    """In reply to the assistant's question, or in advance. It holds for one request."""
    for at in reversed([at for at, message in enumerate(prompt) if message.role == "user"]):
        spoken = [*takewhile(lambda each: each.role == "assistant" and not each.calls, prompt[:at][::-1])]
        question = plain(" ".join(each.content for each in spoken)).lower()
        said, is_asked = plain(prompt[at].content).lower(), speech_of(question).asks
        is_yes_or_no = is_asked and not _WANTS_A_VALUE.search(question)
        is_waived = bool(_WAIVES.search(said))
        is_affirmed = is_waived or _AFFIRMS.match(said) or (is_yes_or_no and _URGES.search(said))
        if is_waived and not is_asked:  # "Wait, make that 5" corrects a request, and leaves its waiver.
            return not _is_spent(prompt, at, call, ())
        if _RETRACTS.search(said) or (is_yes_or_no and not is_affirmed and _DEMURS.search(said)):
            return False
        if is_affirmed or is_yes_or_no:
            others = [tool.name for tool in tools if tool.needs_consent and tool.name != call.name]
            return not (_is_spent(prompt, at, call, others) or _is_about_another(question, call.name, others))
        follows_report = bool(spoken) and prompt[at - len(spoken) - 1].role == "tool"
        if not is_asked and (follows_report or speech_of(question).declines):  # It opened the request.
            return False
    return False


def _is_spent(prompt: Sequence[Message], at: int, call: Call, others: Sequence[str]) -> bool:
    """One yes covers a second call only to the same tool, about something else that had been named."""
    used = [each for each in succeeded(prompt[at:]) if each.name in (call.name, *others)]
    named = "\n".join(each.content for each in prompt[: at + 1] if each.role in ("user", "assistant"))
    ids = [value for name, value in call.arguments.items() if is_id_field(name)]
    is_covered = ids and all(is_stated(each, named) for each in ids)
    return any(each.name != call.name or each == call or not is_covered for each in used)


def _is_about_another(question: str, name: str, others: Sequence[str]) -> bool:
    asked, own = set(split_words(question)), set(split_words(name))
    rivals = (set(split_words(other)) for other in others)
    return any(
        words <= asked and asked.isdisjoint(own - words - {*split_words(name)[1:]}) for words in rivals
    )
