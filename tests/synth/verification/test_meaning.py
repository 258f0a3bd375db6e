import pytest

from synth.lines import Line, Slot
from synth.verification.meaning import contrasts_of, first_problems

pytestmark = pytest.mark.slow


def city(label, text):
    return Slot(name=label, label=label, value=text, text=text, form="text")


SENDING = Line(
    kind="request",
    tool="send_parcel",
    purpose="Send a parcel to an address",
    rivals={"track_parcel": "Track a parcel", "cancel_delivery": "Cancel a delivery"},
    slots=(city("origin", "Oslo"), city("destination", "Lima")),
)
FRAGILE = Line(kind="detail", slots=(Slot(name="fragile", label="fragile", meaning="yes", rivals=("no",)),))
VIEWING = Line(
    kind="follow_up",
    tool="schedule_test_drive",
    purpose="Schedule a test drive on a given day",
    rivals={"find_car": "Find a car"},
    slots=(Slot(name="that_car", label="car", meaning="that car"),),
)
READINGS = [
    (VIEWING, "Can I book a drive in that car?", True),
    (SENDING, "I need to ship a parcel from Oslo to Lima.", True),
    (SENDING, "Ich möchte ein Paket von Oslo nach Lima schicken.", True),
    (SENDING, "I need to ship a parcel from Lima to Oslo.", False),
    (SENDING, "Please cancel my delivery from Oslo to Lima.", False),
    (SENDING.with_slots(), "Could we sort this out?", False),
    (FRAGILE, "It's fragile, so please be careful.", True),
    (FRAGILE, "It isn't fragile.", False),
    (FRAGILE, "It is a big one.", False),
    (Line(kind="agree"), "Sounds right to me.", True),
    (Line(kind="agree"), "No, hold off.", False),
]


def test_the_real_reader_tells_a_faithful_wording_from_one_that_says_something_else():
    problems = first_problems([contrasts_of(line, text) for line, text, _ in READINGS])
    assert [(text, not problem) for (_, text, _), problem in zip(READINGS, problems, strict=True)] == [
        (text, is_faithful) for _, text, is_faithful in READINGS
    ]
