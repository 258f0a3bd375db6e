"""The lines that suit any catalogue, around a question, a confirmation or a report.

They vary how a message opens and ends. If every confirmation ended in a question mark, a student would learn
to act on that mark.
"""

from random import Random

from synth.lines import Line, Lines

_ACKNOWLEDGES, _ASKS_FIRST, _ASKS_LAST_TOO, _ASKS_AN_OPINION, _OFFERS_MORE = 0.3, 0.55, 0.15, 0.35, 0.45
_ACKNOWLEDGE, _PLEASE_CONFIRM, _IS_THAT_RIGHT, _ASK_OPINION = (
    Line(kind=kind) for kind in ("acknowledge", "please_confirm", "is_that_right", "ask_opinion")
)


def framed_question(question: Line, rng: Random) -> Lines:
    return (*_perhaps(_ACKNOWLEDGE, _ACKNOWLEDGES, rng), question)


def framed_confirmation(summary: Line, rng: Random) -> Lines:
    """Return the summary of a call, with a request for consent before it, after it, or both."""
    if rng.random() < _ASKS_FIRST:
        return (_PLEASE_CONFIRM, summary, *_perhaps(_IS_THAT_RIGHT, _ASKS_LAST_TOO, rng))
    return (*_perhaps(_ACKNOWLEDGE, _ACKNOWLEDGES, rng), summary, _IS_THAT_RIGHT)


def framed_offers(offers: Lines, rng: Random, *, hides_others: bool) -> Lines:
    """Return some offers, perhaps with a question. Without one, they would seem to be all that there is."""
    question = Line(kind="which") if offers[1:] else _ASK_OPINION
    return (*offers, *_perhaps(question, 1 if hides_others else _ASKS_AN_OPINION, rng))


def framed_report(report: Lines, rng: Random) -> Lines:
    """Return a report, perhaps with an offer of more help. A technical tool's has few wordings of its own."""
    is_bare = report[-1].kind == "done" and report[-1].is_technical
    return (*report, *_perhaps(Line(kind="anything_else"), _OFFERS_MORE, rng)) if is_bare else report


def _perhaps(line: Line, chance: float, rng: Random) -> Lines:
    return (line,) if rng.random() < chance else ()
