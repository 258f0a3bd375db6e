"""Requests as a gradual user makes them: a wish, its values over several turns, a look at the results."""

from collections.abc import Iterator, Sequence

from synth.task import Fact, PlannedCall, UserRequest, askable_arguments, slot_name
from synth.tasks.catalogue import PlannerCatalogue
from synth.tasks.choosing import can_vary
from synth.tasks.walking import ExecutedCall, Walk
from synth.world.reading import findings, flags, headline, records_at
from synth.world.records import key_text
from toolchat.records import Action, Json
from toolchat.text.words import spaced

_TECHNICAL = {"branch", "file_name", "host", "ip_address", "path", "slug", "url", "username", "uuid"}
_CHANCE_OF_A_BARE_WISH, _CHANCE_OF_HOLDING_BACK = 0.3, 0.4
_QUESTION_COUNTS = (0, 0, 0, 0, 1, 1, 2)
_FIELDS_ASKED = 4
_PICKED_ROWS = (0, 0, 0, 0, 0, 0, 1, 2)


def everyday_share(catalogue: PlannerCatalogue) -> float:
    """Return the share of tools that take everyday values, and so are the public's.

    Those that take keys, paths and branches are for developers and operators, who say everything at once."""

    def is_everyday(name: str) -> bool:
        tool = catalogue.tools[name]
        specs = (catalogue.values_of(tool, each) for each in catalogue.world.behaviours[name].arguments)
        is_technical = any(spec and spec.fake in _TECHNICAL for spec in specs)
        return not (is_technical or catalogue.internal_ids(tool))

    return sum(map(is_everyday, catalogue.callable)) / max(len(catalogue.callable), 1)


def told_gradually(requests: Sequence[UserRequest], walk: Walk) -> list[UserRequest]:
    """Return the requests with values held back, and with questions about the results."""
    requests = [*_with_browsing(requests[0], walk), *requests[1:]]
    paced, end = list[UserRequest](), 0
    for request in requests:
        end += len(request.steps)
        withheld = () if request.changes or request.mistaken else _held_back(request, walk, opens=not paced)
        needs_consent = any(
            walk.catalogue.tools[step.tool].needs_consent for step in (*request.goals, *request.prerequisites)
        )
        action: Action = "confirm" if needs_consent else "ask" if withheld else "call"
        goal, later = walk.calls[end - 1], [step for other in requests for step in other.steps][end:]
        picked = _picked_row(goal, end - 1, later, walk)
        steps = tuple(_paced(step, walk) for step in request.steps)
        has_questions = not (request.is_called_off or steps[-1].facts)
        changes = {
            "action": action,
            "withheld": withheld,
            "steps": steps,
            "picked": picked,
            "questions": tuple(_questions(goal, picked, walk)) if has_questions else (),
        }
        paced.append(request.model_copy(update=changes))
    return [
        request.model_copy(update={"picked": 0, "questions": ()})
        if following and following.changes
        else request
        for request, following in zip(paced, [*paced[1:], None], strict=True)
    ]


def _paced(step: PlannedCall, walk: Walk) -> PlannedCall:
    """Return a step whose rows are offered, if the user is to choose. Any other search is just reported."""
    is_offered = step.is_search and (step.is_look_up or walk.catalogue.finds_options(step))
    facts = step.facts if step.is_search and not is_offered else ()
    return step.model_copy(update={"is_offered": is_offered, "facts": facts})


def _with_browsing(request: UserRequest, walk: Walk) -> list[UserRequest]:
    """Return a request to book a thing as two: people first see what there is, and then decide."""
    search, *rest = request.steps
    is_booking = (
        len(rest) == 1
        and search.is_look_up
        and walk.catalogue.finds_options(search)
        and walk.calls[1].draft.behaviour.does == "create"
        and bool(search.stated)
    )
    if not is_booking:
        return [request]
    browsing = UserRequest(action="call", steps=(search.model_copy(update={"is_look_up": False}),))
    return [browsing, request.model_copy(update={"steps": tuple(rest)})]


def _held_back(request: UserRequest, walk: Walk, *, opens: bool) -> tuple[str, ...]:
    """Return the values that the opening message lacks. Nobody asks for an option, so one is held back only
    beside a required value, and then comes with the answer to that."""
    is_bare, withheld = walk.happens(_CHANCE_OF_A_BARE_WISH), list[str]()
    for step in request.steps:
        askable = askable_arguments(walk.catalogue.tools[step.tool], step.stated)
        kinds = walk.world.behaviours[step.tool].with_role(
            "chooses"
        )  # Even a vague wish says what it is for.
        values = (name for name in step.stated if name not in kinds)
        chosen = [name for name in values if is_bare or walk.happens(_CHANCE_OF_HOLDING_BACK)]
        if opens and askable[1:] and {*chosen}.isdisjoint(askable):  # Or this would be a direct user.
            chosen += [name for name in askable if name not in kinds][-1:]
        withheld += [slot_name(step, name) for name in chosen] if {*chosen} & {*askable} else []
    return tuple(withheld)


def _picked_row(goal: ExecutedCall, position: int, later: Sequence[PlannedCall], walk: Walk) -> int:
    """Return the position of the result's row that the user settles on: the one that a later call uses."""
    rows = _rows_of(goal)
    links = (link for step in later for link in step.links.values() if link.step == position)
    used = next((link.row for link in links if link.row in rows), None)
    return rows.index(used) if used else max(min(walk.rng.choice(_PICKED_ROWS), len(rows) - 1), 0)


def _questions(goal: ExecutedCall, picked: int, walk: Walk) -> Iterator[Fact]:
    """Yield what the user asks about a row, out of the fields that a first report leaves out."""
    rows, records, name = _rows_of(goal), goal.result.page.records, goal.draft.behaviour.shown_entity
    is_shown_alone = len(rows) == 1 or walk.catalogue.finds_options(goal.step)
    if not (name and is_shown_alone and rows and len(rows) == len(records)):
        return
    if goal.draft.behaviour.does in ("update", "delete"):
        return
    row, entity, arguments = rows[picked], walk.world.entities[name], goal.step.arguments
    for field in [] if goal.draft.behaviour.is_write else headline(arguments, row):
        walk.known_fields.append((field, row[field]))
    walk.known_fields += arguments.items()
    for link in (link for link in goal.step.links.values() if link.row):  # That row has been offered.
        searched = walk.calls[link.step].step.arguments
        walk.known_fields += [
            *searched.items(),
            *((field, link.row[field]) for field in headline(searched, link.row)),
        ]
    own = {argument.field for argument in goal.draft.behaviour.with_role("writes").values()}
    fields = [field for field in (*findings(arguments, row), *flags(row)) if field not in own]
    fields = [field for field in fields if can_vary(entity, field)]
    heard = [value for _, value in walk.known_fields if isinstance(value, str)]  # Perhaps by another name.
    fields = [field for field in fields if (field, row[field]) not in walk.known_fields]
    fields = [field for field in fields if row[field] not in heard][:_FIELDS_ASKED]
    key = key_text(records[picked][entity.key])
    for field in walk.rng.sample(fields, min(walk.rng.choice(_QUESTION_COUNTS), len(fields))):
        walk.known_fields.append((field, row[field]))
        source = entity.fields.get((entity.fields[field].copy_of or "").partition(".")[0])
        noun = spaced(source.link or "") if source else ""
        yield Fact(field=field, entity=name, keys=(key,), values=(row[field],), noun=noun)


def _rows_of(goal: ExecutedCall) -> list[Json]:
    return [] if goal.result.has_failed else records_at(goal.result.value, goal.draft.behaviour.rows)
