"""The state of the world behind a recorded dialogue, which may be from elsewhere."""

from collections.abc import Sequence

from reward.grading.grounding.dates import today_in
from reward.grading.history import successful_calls
from synth.world.spec import TODAY
from synth.world.state import State
from synth.world.world import World
from toolchat.formats.fields import decode_if_json
from toolchat.records import Call, Dialogue, Tool


def state_behind(dialogue: Dialogue, world: World) -> State:
    """Return the state at a dialogue's start. Its records exist, as they were before it changed them."""
    system = " ".join(message.content for message in dialogue.messages if message.role == "system")
    provenance = dialogue.provenance
    state = world.start(today_in(system, "") or TODAY, provenance.twin_of or provenance.plan or dialogue.id)
    for call, result in reversed(list(successful_calls(dialogue.messages))):
        world.assume(state, undisguised(call, dialogue.tools, world), decode_if_json(result))
    return state


def undisguised(call: Call, offered: Sequence[Tool], world: World) -> Call:
    """Return a call in the catalogue's names. Name noise keeps the order of a tool's arguments."""
    tool = next((tool for tool in offered if tool.name == call.name), None)
    if not (tool and tool.disguises in world.tools):
        return call
    names = dict(zip(tool.properties, world.tools[tool.disguises].properties, strict=False))
    arguments = {names.get(name, name): value for name, value in call.arguments.items()}
    return Call(name=tool.disguises, arguments=arguments)
