"""Tools mapped for a strict provider allow the same calls, and those calls map back unchanged."""

import re
from typing import get_args

from hypothesis import given
from hypothesis import strategies as st

from toolchat.models.tool_mapping import ToolFix, ToolMapping
from toolchat.records import Call, Message, Tool
from toolchat.schemas import is_valid

ALL_FIXES = set(get_args(ToolFix))
NAMES = st.text("a_2[.é", min_size=1, max_size=3) | st.sampled_from(["x" * 64, "x" * 65, "x" * 66, "$top"])
FIELDS = st.sampled_from(
    [
        ({"type": "integer"}, 3),
        ({"type": "array"}, [1, None]),
        ({"type": ["array", "null"], "items": {"type": "array"}}, [["a"]]),
        ({"type": "object", "properties": {"a[b]": {"type": "array"}}}, {"a[b]": []}),
    ]
)


@st.composite
def tools_with_calls(draw):
    """Tools whose arguments are spread over the top level and its branches, each with a valid call."""
    pairs = []
    for name in draw(st.lists(NAMES, min_size=1, max_size=3, unique=True)):
        fields = draw(st.dictionaries(NAMES, FIELDS, max_size=5))
        own, used, unused = (
            {"properties": {key: fields[key][0] for key in keys}, "required": keys}
            for keys in (list(fields)[start::3] for start in range(3))
        )
        branches = draw(
            st.sampled_from(
                [
                    {"allOf": [used]},
                    {"anyOf": [unused, used]},
                    {"oneOf": [{"$ref": "#/$defs/used"}, False], "$defs": {"used": used}},
                ]
            )
        )
        arguments = {key: fields[key][1] for key in own["required"] + used["required"]}
        pairs.append((Tool(name=name, parameters=own | branches), Call(name=name, arguments=arguments)))
    return pairs


def has_bare_array(node):
    if not isinstance(node, dict):
        return isinstance(node, list) and any(map(has_bare_array, node))
    return ("array" in node.get("type", "") and "items" not in node) or has_bare_array(list(node.values()))


@given(tools_with_calls(), st.sets(st.sampled_from(sorted(ALL_FIXES))))
def test_a_valid_call_stays_valid_and_comes_back_unchanged(pairs, fixes):
    tools, calls = zip(*pairs, strict=True)
    reply = Message(role="assistant", calls=calls)
    [sent] = (with_history := ToolMapping(tools, [reply], fixes)).messages
    assert with_history.restore(sent) == ToolMapping(tools, [], fixes).restore(sent) == reply
    for tool, call in zip(with_history.tools, sent.calls, strict=True):
        assert (tool.name, is_valid(call.arguments, tool.parameters)) == (call.name, True)


@given(tools_with_calls(), st.builds(Call, name=NAMES, arguments=st.dictionaries(NAMES, st.integers())))
def test_an_earlier_call_that_fits_no_tool_comes_back_unchanged(pairs, call):
    reply = Message(role="assistant", calls=(call,))
    mapping = ToolMapping([tool for tool, _ in pairs], [reply], ALL_FIXES)
    assert mapping.restore(mapping.messages[0]) == reply


@given(tools_with_calls())
def test_mapped_tools_hold_nothing_that_providers_refuse(pairs):
    tools = ToolMapping([tool for tool, _ in pairs], [], ALL_FIXES).tools
    assert len({tool.name for tool in tools}) == len(pairs)
    for tool in tools:
        assert all(
            re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII) for name in (tool.name, *tool.properties)
        )
        assert (tool.parameters["type"], has_bare_array(tool.parameters)) == ("object", False)
        assert tool.parameters.keys().isdisjoint({"anyOf", "oneOf", "allOf"})


def test_the_model_is_told_of_the_alternatives_that_were_merged():
    branches = [{"properties": {name: {}}, "required": [name]} for name in ("id", "user[email]")]
    [tool] = ToolMapping([Tool(name="find", parameters={"oneOf": branches})], [], ALL_FIXES).tools
    assert (
        tool.parameters["description"]
        == 'Give exactly one of these sets of arguments: ["id"], ["user_email"].'
    )
    assert (list(tool.properties), tool.required) == (["id", "user_email"], [])


def test_an_argument_that_is_written_both_ways_loses_neither_value():
    tool = Tool(name="list", parameters={"properties": {"page[size]": {}}})
    reply = Message(role="assistant", calls=(Call(name="list", arguments={"page_size": 1, "page[size]": 2}),))
    assert ToolMapping([tool], [], ALL_FIXES).restore(reply) == reply
