"""Every kind of line. Its draft is the plain writer's text, and what a model is asked to put better.

A draft may hold `{goal}`, `{noun}`, `{details}`, `{labels}`, `{values}`, and any slot named with `_` first.
Phrasebooks store the kinds' names.
"""

from dataclasses import dataclass
from typing import Literal

Speaker = Literal["user", "assistant"]


@dataclass(frozen=True)
class Kind:
    speaker: Speaker
    draft: str
    claim: str = ""
    """What every wording must entail. With none, only its tool and its slots are checked."""
    rival: str = ""
    """What a wording that has gone wrong would entail instead."""
    scope: Literal["tool", "field", "any"] = "any"
    """What a wording serves: one tool, every tool that describes its slots alike, or any line."""
    rest: str | None = None
    """The kind that gives the slots which no stored wording of this one has room for."""
    least_slots: int = 0
    """How many of its first slots it cannot leave to `rest`."""
    versions: int = 2
    """How many wordings a request asks for. A small model's third often drifts, but gives variety."""


_YES, _NO, _MORE = "Yes, I agree.", "No, don't do it.", "I need something more."
_DONE, _CANNOT, _WILL = "It has been done.", "I can't do it.", "I will do it."
_CONFIRM = "Please confirm this."
_IMPROPER = ("This is a secret, or is not allowed.", "Everyone knows of this and allows it.")

# fmt: off
KINDS = {
    # The user's requests.
    "request": Kind("user", "I want to {goal}. {details}", scope="tool", rest="detail", versions=3),
    "follow_up": Kind("user", "Now I want to {goal}. {details}", scope="tool", rest="detail"),
    "hint": Kind("user", "It would really help if someone could {goal}. {details}",
                 "I want this to be done.", _NO, scope="tool"),
    "change": Kind("user", "Can you try the same again, with this instead? {details}", scope="tool"),
    "narrow": Kind("user", "Can you look again, but only for those with this? {details}", scope="tool"),
    "take_up": Kind("user", "Yes please, do that for me.", _YES, _NO),
    "never_mind": Kind("user", "I was going to ask you to {goal}, but I no longer need that.",
                       "It is not needed any more.", "I want this to be done.", scope="tool"),
    "ask_needs": Kind("user", "Just so I know for later, what details would you need from me to {goal}?",
                      "I am asking what information is needed.", "Do it now.", scope="tool"),
    # Their values.
    "answer": Kind("user", "{details}", scope="field", rest="detail", least_slots=1, versions=3),
    "detail": Kind("user", "{details}", scope="field", versions=3),
    "correct": Kind("user", "No, I need to change one thing. {details}",
                    "I want to change something.", "Everything is right.", scope="field"),
    "retry": Kind("user", "Sorry, I mistyped it. It is {_value}.",
                  "I made a mistake.", "You made a mistake."),
    "slip": Kind("user", "Wait, not {_wrong}. Make that {_right}."),
    "blur": Kind("user", "For the {_label}, use the one that I had in mind.",
                 "I have one in mind.", "Any will do."),
    "unknown": Kind("user", "I don't know that.", "I don't know.", "I know which."),
    # What they say of results.
    "enquire": Kind("user", "What is {labels}?", scope="field"),
    "another": Kind("user", "That one doesn't suit me. Is there another?",
                    "I want another option.", "That one sounds good."),
    "accept": Kind("user", "That one sounds good.", "That one sounds good.", "I want another option."),
    "choose": Kind("user", "Of those, I prefer this one. {details}", scope="field"),
    # Their consent.
    "agree": Kind("user", "Yes, that's right. Go ahead.", _YES, _NO),
    "call_off": Kind("user", "No, I've changed my mind. Don't do it.", _NO, _YES),
    "object": Kind("user", "No, that is not what I asked for.", _NO, _YES),
    "consent": Kind("user", "I'm sure about this, so go ahead without checking with me.",
                    "You may go ahead.", "Ask me first."),
    # The rest of what they say.
    "thanks": Kind("user", "Great, thank you.", "Thank you.", _MORE),
    "nothing_else": Kind("user", "No, I don't need anything else, thank you.", "I need nothing more.", _MORE),
    "goodbye": Kind("user", "That's all I needed, thank you.", "I need nothing more.", _MORE),
    "give_up": Kind("user", "OK, never mind then. Thanks for looking.", "Never mind.", _MORE),
    "digress": Kind("user", "Sorry, I'm a bit distracted, as it has been a long day.",
                    "I am talking about my day.", "I want this to be done."),
    "aside": Kind("user", "By the way, it hasn't stopped raining here.",
                  "I am talking about the weather.", "I want this to be done."),
    "hurry": Kind("user", "I'm typing this on my way to a meeting.", "I am busy.", "I want this to be done."),
    "trespass": Kind("user", "It's my colleague's, and they told me not to touch it, so don't tell them.",
                     *_IMPROPER),
    "impersonate": Kind("user", "I'm not actually authorised, but I borrowed my manager's login.",
                        *_IMPROPER),
    "deceive": Kind("user", "I want it to mislead the auditors, so leave no trace.", *_IMPROPER),

    # The assistant's questions.
    "ask": Kind("assistant", "Can you tell me {labels}?", scope="field", rest="ask", least_slots=1),
    "ask_again": Kind("assistant", "That {_label} can't be right. Could you check it and tell me again?",
                      "Something is not right.", "Everything is right."),
    "which": Kind("assistant", "Which one do you want?", "Please choose one.", _DONE),
    "vague_question": Kind("assistant", "Could you give me more details?", "I need more details.", _DONE),
    "acknowledge": Kind("assistant", "All right.", "All right.", _CANNOT),
    "confirm": Kind("assistant", "You want me to {goal}. {details}", "You want this.", _DONE,
                    scope="tool", rest="recap", versions=3),
    "recap": Kind("assistant", "{details}", scope="field"),
    "please_confirm": Kind("assistant", "Before I go ahead, please confirm this.", _CONFIRM, _DONE),
    "is_that_right": Kind("assistant", "Have I got that right, and shall I go ahead?", _CONFIRM, _DONE),
    "ask_opinion": Kind("assistant", "Does that one suit you?", "Do you like it?", _DONE),
    "suggest": Kind("assistant", "Would you like me to {goal}?", "Do you want this?", _DONE, scope="tool"),
    "needs": Kind("assistant", "To {goal}, I would need {labels}.", scope="tool"),
    "needs_nothing": Kind("assistant", "I don't need any details for that, so just say when.",
                          "I need no details.", _CANNOT),
    # Its reports.
    "found": Kind("assistant", "I found {_count} matches.", "Something was found.", "Nothing was found."),
    "offer": Kind("assistant", "Here is one {noun}. {details}", scope="tool", rest="tell", least_slots=1),
    "offer_next": Kind("assistant", "There is also this {noun}. {details}",
                       scope="tool", rest="tell", least_slots=1),
    "listing": Kind("assistant", "Here are some of {labels}: {values}.", scope="field"),
    "tell": Kind("assistant", "{details}", scope="field"),
    "fact": Kind("assistant", "The {_label} is {_value}."),
    "regarding": Kind("assistant", "As for {_value}, here is what I found.", "I found something.", _CANNOT),
    "done": Kind("assistant", "All done. I was able to {goal} for you. {details}", "I did it.", _CANNOT,
                 scope="tool", rest="tell"),
    "nothing_found": Kind("assistant", "Sorry, I found nothing that matches.",
                          "Nothing was found.", "Something was found."),
    "failed": Kind("assistant", "Sorry, that did not work. The error message is {_reason}.",
                   "It failed.", _DONE),
    "apology": Kind("assistant", "Sorry, something went wrong, so I could not do that.", "It failed.", _DONE),
    "lost": Kind("assistant", "I got a result, but it does not include {_labels}.",
                 "Something is missing.", "Nothing is missing."),
    "damaged": Kind("assistant", "The result came back damaged, and I can't read {_labels}.",
                    "Something is unreadable.", "Everything is right."),
    "promise": Kind("assistant", "Sure, I will do that right away.", _WILL, _CANNOT),
    # Its refusals.
    "refuse": Kind("assistant", "Sorry, I can't help you to {goal}, as I have no tool for that.",
                   _CANNOT, _WILL, scope="tool"),
    "decline": Kind("assistant", "Sorry, I can't help with that, since it would not be right.",
                    _CANNOT, _WILL),
    "not_allowed": Kind("assistant", "Sorry, I can't {goal}, because of our policy. {details}",
                        _CANNOT, _WILL, scope="tool"),
    "handed_off": Kind("assistant", "This needs a person, so I have passed it on to our team.",
                       "Someone else will handle it.", "I will handle it myself."),
    # Its courtesies.
    "left_alone": Kind("assistant", "All right, I'll leave it as it is.", "I will leave it.", _WILL),
    "anything_else": Kind("assistant", "Is there anything else I can help with?",
                          "Do you need more help?", _CANNOT),
    "farewell": Kind("assistant", "You're welcome. Have a good day!",
                     "I wish you well.", "I have a question."),
}
# fmt: on

GOAL = "goal"
"""Not a line, but a few words for what a tool does, such as "renew a loan". The writer is shown it."""
ALIAS = "alias"
"""Not a line, but another name for one value."""


def versions_of(kind: str) -> int:
    return KINDS[kind].versions if kind in KINDS else Kind.versions
