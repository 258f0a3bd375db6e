import json

from synth.settings import GrowSettings
from synth.tasks.tool_generation import grow_tools
from toolchat.models.chat import ModelSettings
from toolchat.records import Tool


def test_tools_are_grown_from_a_domain_and_checked(serve):
    def design(title, **changes):
        return json.dumps(
            {
                "title": title,
                "does": "Fire a kiln.",
                "properties": {"heat": {"type": "int"}},
                "required": ["heat"],
            }
            | changes
        )

    replies = iter(
        ["1. Kilns", design("fire_kiln"), design("fire_kiln"), design("cool", required=["x"]), "Sorry."]
    )
    writer = ModelSettings(model="m", base_url=serve(lambda _: next(replies)).url, concurrency=1)
    grown, *rest = grow_tools(GrowSettings(domain="a pottery", count=4), [], writer, 0, None)
    assert (type(grown), grown.parent, grown.properties) == (
        Tool,
        "grown/Kilns",
        {"heat": {"type": "integer"}},
    )
    assert [each.reason for each in rest] == ["not_grown"] * 3
