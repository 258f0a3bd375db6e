"""Convert a user's transcript into a training dialogue that uses the catalogue's tools."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from retrieval.catalogue.names import with_accepted_names
from retrieval.catalogue.policy import with_rules
from retrieval.catalogue.readers.lists import ListReader
from reward.grading.actions import turn_for_reference
from reward.grading.checks import violations
from synth.drafts import DialogueRejected, dialogue_id
from synth.seeds.actions import infer_turn
from toolchat.errors import Unreadable
from toolchat.records import Action, Call, Dialogue, Message, Provenance, Reject, Tool, Transcript
from toolchat.secrets.tools import without_credentials

SEED_WRITER, LOG_WRITER = "seed", "log"
IMPORTED = (SEED_WRITER, LOG_WRITER)
"""The writers of dialogues that are the user's own."""


class TranscriptImporter:
    def __init__(self, catalogue: Sequence[Tool], trained: Collection[str], system_prompt: str) -> None:
        self._system_prompt, trained = system_prompt, set(trained)
        self._by_name: dict[str, list[Tool]] = defaultdict(list)
        self._held_out: set[str] = set()
        self._rules = [rule for tool in catalogue for rule in tool.rules]
        for tool in catalogue:
            for name in {tool.name, tool.source_name}:
                self._by_name[name].append(tool)
                self._held_out |= {name} if tool.name not in trained else set()

    def to_dialogue(
        self, transcript: Transcript, place: str, actions: Sequence[Action | None] = ()
    ) -> Dialogue | Reject:
        """Return a transcript as a labelled dialogue, or a reject. `actions` has one for each reply."""
        try:
            transcript = with_accepted_names(self._with_catalogue_tools(transcript))
            _check_usable(transcript)
            return self._label_turns(transcript, actions)
        except DialogueRejected as rejected:
            return rejected.as_reject(place)
        except Unreadable as error:
            return Reject(id=place, reason="unreadable", detail=str(error))

    def _with_catalogue_tools(self, transcript: Transcript) -> Transcript:
        """Return the transcript with the catalogue's versions of its tools, and no held-out tool."""
        called = {call.name for message in transcript.messages for call in message.calls}
        if held_out := self._held_out & called:
            raise DialogueRejected("held_out_tool", min(held_out))
        offered = [tool for tool in transcript.tools if tool.name not in self._held_out]
        ours = {tool.name: same for tool in offered if (same := self._catalogue_match(tool))}
        tools = (ours.get(tool.name) or _clean_imported_tool(tool) for tool in offered)
        return Transcript(
            tools=with_rules({tool.name: tool.as_offered() for tool in tools}.values(), self._rules),
            messages=tuple(with_catalogue_names(message, ours) for message in transcript.messages),
        )

    def _catalogue_match(self, theirs: Tool) -> Tool | None:
        """Return the catalogue's tool with this name, if each has the arguments that the other requires."""
        match self._by_name.get(theirs.name):
            case [ours]:
                known = {_argument_name(name, ours) for name in theirs.properties}
                required = {_argument_name(name, ours) for name in theirs.required}
                if set(ours.required) <= known and required <= {*ours.properties, *ours.injected}:
                    return ours
        return None

    def _label_turns(self, transcript: Transcript, actions: Sequence[Action | None]) -> Dialogue:
        """Return a dialogue with an action for each assistant turn. Unclear turns get `weight: 0`."""
        messages, turns = list(transcript.messages), []
        if self._system_prompt and messages[0].role != "system":
            messages.insert(0, Message(role="system", content=self._system_prompt))
        tools = {tool.name: tool for tool in transcript.tools}
        for number, at in enumerate([at for at, message in enumerate(messages) if message.is_target]):
            turn = infer_turn(messages, at, tools)
            if actions and not (turn and actions[number] in (None, turn.action)):
                turn = turn_for_reference(messages[at], messages[:at], transcript.tools, actions[number])
            if turn:
                turns.append(turn)
            else:
                messages[at] = messages[at].model_copy(update={"weight": 0})
        if not turns:
            raise DialogueRejected("no_clear_turn", "there is no assistant turn whose action can be told")
        return Dialogue(
            id=dialogue_id(transcript.tools, messages),
            split="train",
            tools=transcript.tools,
            messages=tuple(messages),
            turns=tuple(turns),
            provenance=Provenance(round=1, origin="seeds", writer=SEED_WRITER, label_source="seed"),
        )


def _clean_imported_tool(tool: Tool) -> Tool:
    """Return a tool with its schema references resolved and its credentials removed."""
    return without_credentials(ListReader().self_contained(tool, lambda _: None))[0]


def with_catalogue_names(message: Message, ours: Mapping[str, Tool]) -> Message:
    """Return a message whose calls use the catalogue's names. `ours` is keyed by the message's names."""
    calls = list(message.calls)
    for at, call in enumerate(message.calls):
        if tool := ours.get(call.name):
            renamed = {_argument_name(name, tool): value for name, value in call.arguments.items()}
            shown = {name: value for name, value in renamed.items() if name not in tool.injected}
            calls[at] = Call(name=tool.name, arguments=shown)
    return message.model_copy(update={"calls": tuple(calls)})


def _argument_name(name: str, tool: Tool) -> str:
    """Return the catalogue's name for an argument that the tool's source calls `name`."""
    renamed = (ours for ours in tool.wire if tool.wire_name(ours) == name)
    return name if name in tool.properties else next(renamed, name)


def _check_usable(transcript: Transcript) -> None:
    """Raise `DialogueRejected` if a transcript has no tools, has media, or has an invalid call."""
    if not transcript.tools:
        raise DialogueRejected("no_tools", "no tool is on offer")
    declared = {tool.name: tool.properties.keys() for tool in transcript.tools}
    for message in transcript.messages:
        if message.parts:
            raise DialogueRejected("has_media", "a message holds an image, audio or a file")
        if message.malformed:
            raise DialogueRejected("bad_call", message.malformed[0].reason)
        # A mistake that bears no loss is there to be recovered from.
        for call in (call for call in message.calls if message.is_target or call.name not in declared):
            if broken := violations(call, transcript.tools):
                raise DialogueRejected(
                    "bad_call", f"{call.name}: {broken[0].kind} {broken[0].argument}".strip()
                )
            if undeclared := call.arguments.keys() - declared[call.name]:
                raise DialogueRejected("bad_call", f"{call.name}: unknown_argument {min(undeclared)}")
