import json
from collections import Counter

from synth.episodes.agenda import rows_of
from synth.task import PlannedCall, Task
from synth.wording.kinds import KINDS
from synth.world.reading import headline, main_rows
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.records import Tool

SHIPPING = {"order_id": "ORD-123", "carrier": "UPS"}


def lines_of(draft, role):
    messages = draft.dialogue.messages
    return [line for at, lines in draft.meant.items() if messages[at].role == role for line in lines]


def test_users_do_all_that_people_do_and_most_replies_to_them_are_not_calls(drafts, index, planner_for):
    planner = planner_for(index, changes_of_mind=1)
    undecided = (planner.plan(seed=0, round_number=1, number=number) for number in range(200))
    drafts = drafts + write_dialogues([task for task in undecided if isinstance(task, Task)], WriterContext())
    kinds = {line.kind for draft in drafts for line in lines_of(draft, "user")}
    assert kinds >= {
        *"request answer enquire another accept choose correct call_off change follow_up goodbye".split()
    }
    replies = Counter(
        case.action for draft in drafts for case in draft.dialogue.cases() if case.prompt[-1].role == "user"
    )
    assert replies["call"] < replies.total() / 2


def test_each_speaker_says_only_its_own_kinds_of_line(drafts):
    for role in ("user", "assistant"):
        assert {KINDS[line.kind].speaker for draft in drafts for line in lines_of(draft, role)} == {role}


def test_the_assistant_asks_only_for_what_is_missing_and_gets_it(drafts):
    asked = 0
    for draft in drafts:
        given = set()
        for at, lines in draft.meant.items():
            names = {slot.name for line in lines for slot in line.slots}
            if lines[-1].kind == "ask":
                assert names.isdisjoint(given)
                assert names <= {slot.name for line in draft.meant[at + 1] for slot in line.slots}
                asked += 1
            elif draft.dialogue.messages[at].role == "user":
                is_new = any(line.kind in ("request", "follow_up", "hint", "take_up") for line in lines)
                stated = {slot.name for line in lines for slot in line.slots if slot.value is not None}
                given = stated if is_new else given | stated
    assert asked > 20


def test_a_gradual_user_is_always_asked_before_a_consequential_call(plans, drafts):
    gradual, confirmed = {task.id for task in plans if task.is_gradual}, 0
    for draft in (draft for draft in drafts if draft.dialogue.provenance.plan in gradual):
        cases = draft.dialogue.cases()
        for before, case in zip([None, *cases], cases, strict=False):
            if (
                any(case.tool(call.name).needs_consent for call in case.reference.calls)
                and before.action != "call"
            ):
                assert (before.action, before.turn.wanted) == ("confirm", case.turn.wanted)
                assert draft.meant[len(before.prompt) + 1][0].kind == "agree"
                confirmed += 1
    assert confirmed > 5


def test_no_one_shape_gives_a_confirmation_or_an_offer_away(drafts):
    messages = [[line.kind for line in lines] for draft in drafts for lines in draft.meant.values()]
    confirmations = [kinds for kinds in messages if "confirm" in kinds]
    assert all({"please_confirm", "is_that_right"} & {*kinds} for kinds in confirmations)
    assert {kinds[-1] for kinds in confirmations} == {"confirm", "is_that_right"}
    assert {kinds[-1] for kinds in messages if "offer" in kinds} >= {"offer", "ask_opinion"}


def test_gradual_users_mostly_give_no_option_and_direct_ones_mostly_do(index, planner_for):
    def share_with_an_option(gradual):
        planner = planner_for(index, gradual=gradual, actions={"call": 1, "ask": 0.01})
        tasks = (planner.plan(seed=0, round_number=1, number=number) for number in range(150))
        goals = [(task.targets[0], task.needs[0].goals[0]) for task in tasks if isinstance(task, Task)]
        reads = [
            (tool, goal)
            for tool, goal in goals
            if goal.is_search and tool.properties.keys() - {*tool.required}
        ]
        return sum(bool(goal.stated.keys() - {*tool.required}) for tool, goal in reads) / len(reads)

    assert share_with_an_option(gradual=1) < 0.5 < share_with_an_option(gradual=0)


def test_the_report_of_an_update_says_what_was_changed(drafts):
    reports = [
        (line, draft.dialogue.messages[at - 2].calls[0])
        for draft in drafts
        for at, lines in draft.meant.items()
        for line in lines
        if line.kind == "done" and line.slots
    ]
    assert reports
    assert all(call.arguments[slot.name] == slot.value for line, call in reports for slot in line.slots)


def test_the_report_of_a_new_record_gives_its_id_and_no_other_report_does(drafts):
    told = 0
    for draft in drafts:
        messages = draft.dialogue.messages
        for at, lines in draft.meant.items():
            ids = [slot.value for line in lines[1:] for slot in line.slots if slot.name.endswith("_id")]
            if lines[0].kind == "done" and ids:
                earlier = " ".join(message.model_dump_json() for message in messages[: at - 1])
                assert str(ids[0]) in messages[at - 1].content and str(ids[0]) not in earlier
                told += 1
    assert told > 5


def test_a_first_offer_does_not_pass_for_the_only_result(drafts):
    partial = 0
    for draft in drafts:
        for at, lines in draft.meant.items():
            kinds, before = [line.kind for line in lines], draft.dialogue.messages[at - 1]
            if "offer" in kinds and before.role == "tool" and not draft.dialogue.provenance.perturbations:
                field = lines[kinds.index("offer")].slots[0].name
                options = {str(row.get(field)) for row in main_rows(json.loads(before.content))}
                hides_others = len(options) > 1 and "offer_next" not in kinds
                assert not hides_others or {"found", "ask_opinion", "listing"} & {*kinds}
                partial += hides_others
    assert partial > 5


def test_a_first_report_gives_the_status_before_an_email_address():
    row = {"title": "Blue jug", "email": "bo@example.com", "status": "fired", "price": 40}
    assert headline({}, row) == ["title", "status"]


def test_a_confirmation_says_the_defaults_that_the_call_relies_on(index_of, planner_for):
    options = {
        "size": {"type": "string", "enum": ["small", "large"], "default": "small"},
        "date": {"type": "string", "default": "2001-02-03"},
    }
    parameters = {"type": "object", "properties": {"potter_name": {"type": "string"}} | options}
    booking = Tool(
        name="book_kiln", risk="destructive", parameters=parameters | {"required": ["potter_name"]}
    )
    planner = planner_for(
        index_of([booking, Tool(name="list_glazes", parameters={"type": "object"})]),
        gradual=1,
        changes_of_mind=0,
    )
    tasks = (planner.plan(seed=0, round_number=1, number=number) for number in range(30))
    bare = next(
        task
        for task in tasks
        if isinstance(task, Task)
        and task.is_gradual
        and {*task.needs[0].goals[0].arguments} == {"potter_name"}
    )
    [draft] = write_dialogues([bare], WriterContext())
    confirmation = next(line for line in lines_of(draft, "assistant") if line.kind == "confirm")
    said = {slot.name: slot for slot in confirmation.slots}
    assert (said["size"].text, said["date"].text) == ("small", "today")


def test_a_user_who_turns_an_offer_down_with_a_new_value_gets_a_new_search(index, planner_for):
    planner = planner_for(index, gradual=1, follow_ups=1)
    tasks = (planner.plan(seed=0, round_number=1, number=number) for number in range(200))
    changes = [
        (lines[1].slots[0], draft.dialogue.messages[at + 1].calls)
        for draft in write_dialogues([task for task in tasks if isinstance(task, Task)], WriterContext())
        for at, lines in draft.meant.items()
        if [line.kind for line in lines[:2]] == ["another", "detail"]
    ]
    assert changes and all(call.arguments[slot.name] == slot.value for slot, [call] in changes)


def test_a_page_with_facts_of_its_own_is_not_taken_for_a_row():
    kilns = [{"name": "Anagama"}, {"name": "Raku"}]
    page = json.dumps({"studio_name": "North", "firings_count": 380, "kilns": kilns})
    step = PlannedCall(tool="list_kilns", arguments={}, result=page, rows_at="kilns")
    assert rows_of(step) == kilns != rows_of(step.model_copy(update={"rows_at": ""}))


def test_nobody_is_delighted_that_nothing_was_found(index, planner_for):
    planner = planner_for(index, no_matches=1, gradual=1, follow_ups=0)
    tasks = (planner.plan(seed=0, round_number=1, number=number) for number in range(80))
    replies = {
        draft.meant[at + 1][0].kind
        for draft in write_dialogues([task for task in tasks if isinstance(task, Task)], WriterContext())
        for at, lines in draft.meant.items()
        if lines[0].kind == "nothing_found" and at + 1 in draft.meant
    }
    assert "give_up" in replies and replies.isdisjoint({"thanks", "goodbye"})


def test_rows_are_offered_to_choose_from_only_where_they_are_options_or_a_look_up(plans):
    searches = [
        step
        for task in plans
        if task.is_gradual
        for need in task.needs
        for step in need.steps
        if step.is_search
    ]
    offered = {step.tool for step in searches if step.is_offered and not step.is_look_up}
    reported = {step.tool for step in searches if not step.is_offered}
    assert "search_flights" in offered and "list_customer_orders" in reported - offered
    assert all(step.is_offered for step in searches if step.is_look_up)
