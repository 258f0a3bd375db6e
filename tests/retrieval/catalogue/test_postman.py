import json

from toolchat.schemas import is_valid

KEY = "sk_live_" + "4eC39HqLyjWDarjtT1zdp7dc"


def collection(*items):
    return {"info": {"name": "Kennel"}, "item": list(items)}


def test_a_request_in_a_folder_has_its_path_query_and_body_as_typed_arguments(read):
    url = {
        "path": ["dogs", ":dog", "walks"],
        "variable": [{"key": "dog", "value": "rex", "description": "Its name."}],
        "query": [{"key": "limit", "value": "5", "description": "(Required) How many.", "disabled": True}],
    }
    raw = '{"minutes": 30, // at least\n "walker": {{walker}}, "stops": [{"at": "https://park.test"}]}'
    request = {
        "method": "POST ",
        "url": url,
        "body": {"mode": "raw", "raw": raw},
        "description": {"content": "Books it."},
    }
    saved = [{"code": 201, "body": '{"walk_id": "w1"}'}]
    item = {"name": "Book a walk", "request": request, "response": saved}
    [tool] = read(collection({"name": "Dogs", "item": [{"name": "Walks", "item": [item]}]})).tools
    assert (tool.name, tool.route, tool.parent) == ("book_a_walk", "POST /dogs/{dog}/walks", "Kennel/Dogs")
    assert (tool.description, tool.required) == ("Book a walk. Books it.", ["dog", "limit"])
    call = {"dog": "rex", "limit": 5, "minutes": 10, "walker": 7, "stops": [{"at": "home"}]}
    assert is_valid(call, tool.parameters)
    assert not is_valid(call | {"minutes": "ten"}, tool.parameters)
    assert tool.output["properties"] == {"walk_id": {"type": "string"}}


def test_an_address_may_be_one_text_and_a_broken_request_costs_only_itself(read):
    items = [
        {"name": "", "request": "https://{{host}}/dogs/{{dog}}?breed=pug"},
        {"name": "Broken", "request": 7},
    ]
    catalogue = read({"collection": collection(*items)})
    [tool] = catalogue.tools
    assert (tool.name, tool.risk, list(tool.properties)) == ("get_dogs_dog", "read", ["breed", "dog"])
    assert [(note.kind, note.place) for note in catalogue.notes] == [("skipped", "Broken")]


def test_a_collections_keys_do_not_reach_its_tools(read):
    request = {
        "method": "POST",
        "url": f"https://kennel.test/dogs?api_key={KEY}",
        "header": [{"key": "X-Api-Key", "value": KEY}, {"key": "X-Branch", "value": KEY}],
        "body": {"mode": "urlencoded", "urlencoded": [{"key": "token", "value": KEY}]},
    }
    [tool] = read(collection({"name": "add_dog", "request": request})).tools
    assert "X-Api-Key" not in tool.properties
    assert KEY not in json.dumps(tool.model_dump())
