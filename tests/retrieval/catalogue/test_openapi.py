import json
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from jsonschema import Draft202012Validator

from retrieval.catalogue.reading import read_catalogue
from toolchat.risk import infer_risk
from toolchat.schemas import is_valid

STRING = {"type": "string"}


def spec(paths, **schemas):
    return {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}


def posting(schema, **operation):
    body = {"required": True, "content": {"application/json": {"schema": schema}}}
    return {"post": {"requestBody": body} | operation}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def test_the_example_has_enough_of_everything(tools):
    assert len(tools) >= 60
    assert {tool.risk for tool in tools.values()} == {"read", "write", "destructive"}
    assert tools["place_order"].properties["items"]["items"]["required"] == ["product_id", "quantity"]
    for tool in tools.values():
        Draft202012Validator.check_schema(tool.parameters)
        assert "$ref" not in json.dumps(tool.parameters)


def test_an_id_in_both_path_and_body_is_reachable_twice(read):
    item = posting({"properties": {"id": {"type": "integer"}}})
    [tool] = read(
        spec({"/pets/{id}": item | {"parameters": [{"name": "id", "in": "path", "schema": STRING}]}})
    ).tools
    assert (tool.name, tool.required) == ("post_pets_id", ["id"])
    assert tool.properties == {"id": STRING, "body_id": {"type": "integer"}}


def test_an_array_body_is_an_argument(read):
    [tool] = read(spec({"/tags": posting({"type": "array", "items": STRING})})).tools
    assert is_valid({"body": ["a"]}, tool.parameters)
    assert not is_valid({}, tool.parameters)


def test_a_schema_that_contains_itself_is_finite_and_takes_a_tree(read):
    node = {
        "type": "object",
        "properties": {"name": STRING, "children": {"type": "array", "items": ref("Node")}},
    }
    [tool] = read(spec({"/trees": posting(ref("Node"))}, Node=node)).tools
    assert is_valid({"children": [{"name": "a", "children": [{"name": "b"}]}]}, tool.parameters)
    assert not is_valid({"children": [{"name": 1}]}, tool.parameters)


def test_all_of_is_merged_without_read_only_fields_and_with_nulls(read):
    base = {"required": ["id", "name"], "properties": {"id": STRING | {"readOnly": True}, "name": STRING}}
    extra = {"properties": {"size": STRING | {"enum": ["s"], "nullable": True}}}
    [tool] = read(spec({"/pets": posting({"allOf": [ref("Base"), extra]})}, Base=base)).tools
    assert (set(tool.properties), tool.required) == ({"name", "size"}, ["name"])
    assert is_valid({"name": "a", "size": None}, tool.parameters)


def test_quoted_numbers_and_flags_are_read_as_what_they_mean(read):
    schema = {"type": "integer", "maximum": "50", "default": "20", "example": "10"}
    parameter = {"name": "limit", "in": "query", "required": "false", "schema": schema}
    [tool] = read(spec({"/a": {"get": {"parameters": [parameter]}}})).tools
    assert tool.required == []
    assert tool.properties["limit"] == {"type": "integer", "maximum": 50, "default": 20, "examples": [10]}


@pytest.mark.parametrize(
    "broken",
    [posting(ref("Level0")), {"post": {"parameters": [{"in": "query"}]}}, {"post": None}, "nonsense"],
)
def test_one_bad_operation_costs_one_tool(read, broken):
    levels = {f"Level{n}": {"properties": dict.fromkeys("abcdefgh", ref(f"Level{n + 1}"))} for n in range(12)}
    catalogue = read(spec({"/bad": broken, "/good": {"get": {}}}, **levels, Level12=STRING))
    assert [tool.name for tool in catalogue.tools] == ["get_good"]
    assert [(note.kind, "/bad" in note.place) for note in catalogue.notes] == [("skipped", True)]


@pytest.mark.parametrize(
    ("flaw", "cause"),
    [
        (ref("Absent"), "does not exist"),
        ({"$ref": "other.yaml#/Pet"}, "other.yaml is not a file"),
        ({"type": "widget"}, "unknown type"),
        (STRING | {"pattern": "("}, "`pattern` that is not valid"),
        ({"type": "integer", "minimum": "low"}, "invalid `minimum`"),
        ({"oneOf": [STRING, {"type": "integer"}]}, "oneOf became anyOf"),
    ],
)
def test_a_flawed_argument_is_kept_and_listed(read, flaw, cause):
    catalogue = read(spec({"/a": posting({"properties": {"flawed": flaw, "sound": STRING}})}))
    assert list(catalogue.tools[0].properties) == ["flawed", "sound"]
    assert [(note.kind, note.place, cause in note.cause) for note in catalogue.notes] == [
        ("simplified", "POST /a", True)
    ]


def test_a_required_field_that_the_body_does_not_describe_is_kept_and_listed(read):
    catalogue = read(spec({"/a": posting({"properties": {"ids": STRING}, "required": ["uris"]})}))
    assert catalogue.tools[0].properties == {"ids": STRING, "uris": {}}
    assert ["is not described" in note.cause for note in catalogue.notes] == [True]


def test_version_3_1_has_its_own_nulls_and_its_webhooks_are_listed(read):
    document = spec({"/a": posting({"properties": {"note": {"type": ["string", "null"]}}})})
    catalogue = read(document | {"openapi": "3.1.0", "webhooks": {"newPet": {"post": {}}}})
    assert is_valid({"note": None}, catalogue.tools[0].parameters)
    assert [(note.kind, note.place) for note in catalogue.notes] == [("skipped", "newPet")]


def test_swagger_2_has_body_and_form_parameters(read):
    pet = {"type": "object", "required": ["name"], "properties": {"name": STRING}}
    body = {"name": "pet", "in": "body", "required": True, "schema": {"$ref": "#/definitions/Pet"}}
    form = [
        {"name": "photo", "in": "formData", "type": "file", "required": True},
        {"name": "size", "in": "formData", "type": "integer", "minimum": 0, "exclusiveMinimum": True},
    ]
    responses = {"200": {"schema": {"$ref": "#/definitions/Pet"}}}
    paths = {"/pets": {"post": {"parameters": [body], "responses": responses}, "put": {"parameters": form}}}
    posted, put = read({"swagger": "2.0", "paths": paths, "definitions": {"Pet": pet}}).tools
    assert (posted.parameters, posted.output["properties"]) == (pet, pet["properties"])
    assert put.properties == {"photo": STRING, "size": {"type": "integer", "exclusiveMinimum": 0}}
    assert (put.required, put.wire["photo"]) == (["photo"], "formData:photo")


def test_an_operations_parameter_replaces_its_paths(read):
    shared = [{"name": name, "in": "query", "schema": STRING} for name in ("a", "b")]
    own = [{"name": "b", "in": "query", "required": True, "schema": {"type": "integer"}}]
    [tool] = read(spec({"/x": {"parameters": shared, "get": {"parameters": own}}})).tools
    assert (tool.properties, tool.required) == ({"a": STRING, "b": {"type": "integer"}}, ["b"])


def test_a_form_body_gives_arguments_examples_and_a_parent(read):
    media = {"schema": {"properties": {"to": STRING}}, "examples": {"one": {"value": {"to": "Åse"}}}}
    operation = {"tags": ["mail"], "requestBody": {"content": {"application/x-www-form-urlencoded": media}}}
    [tool] = read(spec({"/send": {"post": operation}}) | {"info": {"title": "Post"}}).tools
    assert (tool.properties, tool.examples, tool.parent) == ({"to": STRING}, ({"to": "Åse"},), "Post/mail")


def test_references_cross_files_and_come_back(read, save):
    save(
        "parts/pet.yaml",
        "Pet:\n  properties:\n    owner: {$ref: 'people/owner.yaml'}\n    country: {enum: [NO, SE]}\n",
    )
    save(
        "parts/people/owner.yaml", "properties:\n  pet: {$ref: '../pet.yaml#/Pet'}\n  age: {type: integer}\n"
    )
    [tool] = read(spec({"/pets": posting({"$ref": "parts/pet.yaml#/Pet"})})).tools
    assert is_valid({"country": "NO", "owner": {"pet": {"owner": {"age": 3}}}}, tool.parameters)
    assert not is_valid({"owner": {"pet": {"owner": {"age": "old"}}}}, tool.parameters)
    assert "$ref" not in json.dumps(tool.parameters)


@pytest.fixture
def site(tmp_path):
    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            server.asked.append(self.path)

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_remote_reference_is_fetched_only_when_asked(read, save, site):
    save("size.json", {"type": "integer"})
    document = spec({"/a": posting({"properties": {"size": {"$ref": f"{site.url}/size.json"}}})})
    unasked = read(document)
    assert (site.asked, unasked.tools[0].properties) == ([], {"size": {}})
    assert "remote references are off" in unasked.notes[0].cause
    assert read(document, remote_refs=True).tools[0].properties == {"size": {"type": "integer"}}


def test_a_remote_spec_cannot_reach_a_local_file(save, site):
    private = save("private.json", {"description": "private"})
    save("spec.json", spec({"/a": posting({"properties": {"a": {"$ref": private.as_uri()}}})}))
    assert read_catalogue([f"{site.url}/spec.json"], remote_refs=True).tools[0].properties == {"a": {}}


def test_a_spec_saved_on_windows_reads_the_same(read, examples, tools):
    text = "\ufeff" + (examples / "catalogue.yaml").read_text().replace("\n", "\r\n")
    assert read(text, "spec.yaml").tools == list(tools.values())


@pytest.mark.parametrize(
    ("name", "method", "risk"),
    [
        ("cancelOrder", "post", "destructive"),
        ("create_refund_policy", None, "write"),
        ("get_refund", None, "read"),
        ("unfollow", "delete", "destructive"),
        ("frobnicate", None, "write"),
        ("skip-playback-to-next-track", "post", "write"),
        ("approve_check", None, "write"),
        ("check_in_rental", "post", "write"),
        ("check_inventory", "post", "read"),
        ("list_order", "put", "write"),
        ("documents_search", "post", "read"),
    ],
)
def test_risk_follows_the_method_then_the_first_verb(name, method, risk):
    assert infer_risk(name, method) == risk


def child_of(parent, **required):
    return {"allOf": [ref(parent), {"properties": required, "required": list(required)}]}


PET = {"type": "object", "properties": {"kind": STRING}, "required": ["kind"]}
FAMILY = {
    "Dog": child_of("Pet", tricks={"type": "integer"}),
    "Pup": child_of("Dog", weeks={"type": "integer"}),
}
FAMILY |= {"Cat": child_of("Pet", indoor={"type": "boolean"})}
CHOICES = {"oneOf": [ref("Dog"), ref("Pup"), ref("Cat")]}
MAPPING = {"propertyName": "kind", "mapping": {"dog": "Dog", "Pup": "Pup", "Cat": "#/components/schemas/Cat"}}


@pytest.mark.parametrize(
    ("parent", "dog"),
    [
        (PET | {"discriminator": "kind"}, "Dog"),
        (PET | {"discriminator": {"propertyName": "kind", "mapping": {"dog": "Dog"}}}, "dog"),
        (PET | CHOICES | {"discriminator": MAPPING}, "dog"),
    ],
)
def test_a_discriminator_chooses_which_subtypes_fields_are_due(read, parent, dog):
    body = {"properties": {"pet": {"allOf": [ref("Pet")], "description": "Any."}, "dog": ref("Dog")}}
    [tool] = read(spec({"/pets": posting(body)}, Pet=parent, **FAMILY)).tools
    for pet in (
        {"kind": dog, "tricks": 2},
        {"kind": "Pup", "tricks": 0, "weeks": 9},
        {"kind": "Cat", "indoor": True},
    ):
        assert is_valid({"pet": pet}, tool.parameters)
    for pet in ({"kind": dog, "indoor": True}, {"kind": "Pup", "tricks": 0}, {"kind": "Eel"}, {"tricks": 2}):
        assert not is_valid({"pet": pet}, tool.parameters)
    assert list(tool.properties["dog"]["properties"]) == ["kind", "tricks"]


def test_a_subtype_that_holds_its_parent_is_cut_short(read):
    schemas = {"Pet": PET | {"discriminator": "kind"}, "Dog": child_of("Pet", friend=ref("Pet"))}
    [tool] = read(spec({"/pets": posting({"properties": {"pet": ref("Pet")}})}, **schemas)).tools
    assert is_valid({"pet": {"kind": "Dog", "friend": {"kind": "Dog"}}}, tool.parameters)
    assert not is_valid({"pet": {"kind": "Dog"}}, tool.parameters)


def test_the_operations_of_version_3_2_are_tools(read):
    form = {
        "application/x-www-form-urlencoded": {"schema": {"properties": {"age": STRING}, "required": ["age"]}}
    }
    item = {
        "query": posting({"properties": {"breed": STRING}}, operationId="dogs_by_breed")["post"],
        "additionalOperations": {
            "COPY": {"parameters": [{"name": "q", "in": "querystring", "content": form}]}
        },
    }
    search, copy = read(spec({"/dogs": item}) | {"openapi": "3.2.0"}).tools
    assert (search.route, search.risk, list(search.properties)) == ("QUERY /dogs", "read", ["breed"])
    assert (copy.route, copy.risk, copy.wire, copy.required) == (
        "COPY /dogs",
        "write",
        {"age": "query:age"},
        ["age"],
    )
