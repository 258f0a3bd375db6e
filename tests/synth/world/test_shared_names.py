"""Records that tools know by a name, which several of them may have."""

from synth.world.spec import Argument, Behaviour, Entity, ValueSpec, WorldSpec
from synth.world.world import World
from tests.synth.world.samples import call
from toolchat.records import Tool


def test_a_shared_name_means_the_record_that_was_just_shown():
    def tool(name, argument):
        return Tool(name=name, parameters={"type": "object", "properties": {argument: {"type": "string"}}})

    def behaviour(does, field):
        return Behaviour(does=does, entity="hall", arguments={field: Argument(role="equals", field=field)})

    fields = dict.fromkeys(("id", "name", "town"), ValueSpec(fake="title"))
    halls = [{"id": town.lower(), "name": "Corn Exchange", "town": town} for town in ("Ely", "Rye")]
    world = World(
        WorldSpec(
            {"find": tool("find", "town"), "read": tool("read", "name")},
            {"hall": Entity(key="id", label="name", count=0, fields=fields)},
            {"find": behaviour("search", "town"), "read": behaviour("read", "name")},
            records={"hall": halls},
        )
    )
    state = world.start()
    for town in ("Ely", "Rye", "Ely"):
        world.call(state, call("find", town=town))
        assert world.call(state, call("read", name="Corn Exchange")).value["town"] == town
