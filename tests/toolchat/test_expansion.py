"""Small inputs that multiply into more work than could ever be done get an answer."""

from functools import reduce

import pytest

from retrieval.catalogue.reading import read_catalogue
from reward.grading.checks import schema_violations
from synth.world.building import world_of_tools
from synth.world.value_specs import valid_spec
from toolchat.errors import InputError, Unreadable
from toolchat.formats.documents import parse_yaml
from toolchat.records import Call, Tool
from toolchat.schemas import leaves


def nested(wrap, innermost, depth=30):
    return reduce(lambda inner, _: wrap(inner), range(depth), innermost)


def doubling(join, innermost, depth):
    """Each definition refers to the next one twice."""
    levels = {str(level): join({"$ref": f"#/$defs/{level + 1}"}) for level in range(depth)}
    return {"properties": {"a": {"$ref": "#/$defs/0"}}, "$defs": levels | {str(depth): innermost}}


def as_list(items):
    return {"type": "array", "minItems": 5, "items": items}


def kinds_of_violations(value, parameters):
    return [found.kind for found in schema_violations({"a": value}, Tool(name="t", parameters=parameters))]


@pytest.mark.parametrize(("depth", "kind"), [(3, "wrong_type"), (40, "invalid_value")])
def test_alternatives_that_double_are_decided_and_explained_while_that_is_cheap(depth, kind):
    parameters = doubling(lambda next: {"anyOf": [next, next]}, {"type": "string"}, depth)
    assert (kinds_of_violations("x", parameters), kinds_of_violations(1, parameters)) == ([], [kind])


def test_a_deep_value_under_a_schema_that_contains_itself_twice_is_decided():
    tree = {"type": "array", "anyOf": [{"items": {"$ref": "#/properties/a"}}] * 2}
    assert kinds_of_violations(nested(lambda item: [item], 1, 60), {"properties": {"a": tree}})


def test_unevaluated_keywords_are_checked_unless_they_nest_without_measure():
    def closed(depth):
        innermost = {"properties": {"a": {"type": "string"}}}
        return nested(lambda part: {"allOf": [part], "unevaluatedProperties": False}, innermost, depth)

    assert not kinds_of_violations("x", closed(3))
    with pytest.raises(Unreadable, match="unevaluated"):
        kinds_of_violations("x", closed(35))


def test_a_long_text_counts_each_time_that_it_is_referred_to():
    text = "long " * 200_000
    parameters = doubling(lambda next: {"properties": {"l": next, "r": next}}, {"description": text}, 12)
    catalogue = read_catalogue([{"tools": [{"name": "big", "parameters": parameters}, {"name": "small"}]}])
    assert [tool.name for tool in catalogue.tools] == ["small"]
    assert "16 MB" in catalogue.notes[0].cause
    with pytest.raises(InputError, match="aliases expand"):
        parse_yaml(f"a: &a {text}\nb: [{'*a, ' * 5000}]", "spec.yaml")


def test_nested_lists_and_attempts_draw_a_bounded_number_of_values():
    impossible = {"type": "string", "minLength": 2, "maxLength": 1}
    for schema in (
        nested(as_list, {"type": "string"}),
        nested(lambda field: {"properties": {"a": field}, "required": ["a"]}, impossible),
    ):
        assert valid_spec("a", schema) is None

    output = {"properties": {"a": nested(as_list, {"type": "string"})}, "required": ["a"]}
    world = world_of_tools([Tool(name="get_thing", parameters={}, risk="read", output=output)])
    result = world.call(world.start(), Call(name="get_thing", arguments={}))
    assert 0 < len(list(leaves(result.value))) <= 1000
