"""A world's folder: what a wrong edit is told, and what a rebuild keeps."""

import json
import shutil

import pytest

from synth.tasks.world_check import check_tasks
from synth.world.building import read_as_edited
from synth.world.folder import read_world
from synth.world.world import World
from tests.synth.world.samples import (
    CHOIR,
    GARDEN,
    SHOP,
    THIRTY_DAYS,
    WORKSHOP,
    build,
    call,
    edit,
    files_in,
    tools_of,
)
from toolchat.errors import InputError


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder, prose=THIRTY_DAYS)
    return folder


@pytest.fixture
def folder(built, tmp_path):
    return shutil.copytree(built, tmp_path / "world")


def rows_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def write_rows(path, rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def a_rule(**keys):
    rule = {"kind": "condition", "tool": "create_refund", "says": "No."} | keys
    return f"kept_by: rules, rules: [{json.dumps(rule)}]"


@pytest.mark.parametrize("catalogue", [WORKSHOP, CHOIR, GARDEN, SHOP], ids=lambda path: path.stem)
def test_a_folder_reads_back_as_it_was_built_and_a_rebuild_changes_nothing(catalogue, tmp_path):
    world = build(tmp_path, tools_of(catalogue), THIRTY_DAYS)
    files = files_in(tmp_path)
    assert read_world(tmp_path) == world
    assert build(tmp_path, tools_of(catalogue), THIRTY_DAYS) == world
    assert files_in(tmp_path) == files


REPAIR, GET, CANCEL = "entities/repair.yaml", "tools/get_repair.yaml", "tools/cancel_repair.yaml"
UNCHECKED = "kept_by: nothing"
WRONG_EDITS = [
    (REPAIR, "count:", "cuont:", "cuont", "Did you mean count?"),
    (REPAIR, "key: id\n", "", "key is missing", "Add it."),
    (REPAIR, "key: id", "key: idd", "key has idd", "Did you mean id?"),
    (REPAIR, "fields:", "fields: [", "line", "YAML"),
    (REPAIR, "link: bike", "link: bikes", "fields.bike_id.link", "Did you mean bike?"),
    (REPAIR, "[10, 400]", "[400, 10]", "fields.price.between", "Swap"),
    (REPAIR, "[10, 400]", "[10, lots]", "fields.price.between", ""),
    (REPAIR, "[10, 400]", "[10, .inf]", "fields.price.between", ""),
    (REPAIR, "between: [10, 400]", "", "fields.price has no source", "Give one of"),
    (REPAIR, "between: [10, 400]", "fake: emial", "fields.price.fake", "Did you mean email?"),
    (REPAIR, "between: [10, 400]", "pattern: '(['", "fields.price.pattern", "Correct it."),
    (REPAIR, "between: [10, 400]", "copy_of: bike_id.color", "fields.price.copy_of", "Did you mean colour?"),
    (REPAIR, "between: [10, 400]", "formula: record.prat", "fields.price.formula", "record.part?"),
    (REPAIR, "between: [10, 400]", "formula: record.part - 1", "fields.price.formula", "Correct"),
    (GET, "does: read", "does: fetch", "does", "read"),
    (GET, "entity: repair", "entity: repairs", "entity has repairs", "Did you mean repair?"),
    (GET, "repair_id:", "repair:", "arguments has repair", "Did you mean repair_id?"),
    (GET, "field: id", "field: number", "arguments.repair_id.field", "There are id"),
    (CANCEL, "!(repair.status", "!(repair.staus", "requires.0.that", "Did you mean repair.status?"),
    (CANCEL, "!(repair.status in", "(repair.status is in", "requires.0.that", "Write it in CEL"),
    (CANCEL, "repair.status:", "repair.state:", "sets has repair.state", "Did you mean repair.status?"),
    (CANCEL, "'\"cancelled\"'", "cancelled", "sets.repair.status", "quotes"),
    ("records/repair.jsonl", '"part"', '"prat"', "record 1 has prat", "Did you mean part?"),
    ("records/repair.jsonl", '"id"', '"ID"', "record 1 has no id", "Give it one"),
    ("records/repair.jsonl", '"bik_', '"nob_', "bike_id is nob_", "add that bike"),
    ("records/repair.jsonl", "}\n", "},\n", "line 1", "one JSON object to a line"),
    ("world.yaml", "format_version: 1", "format_version: 7", "format_version is 7", "Upgrade"),
    ("world.yaml", UNCHECKED, "kept_by: rules", "policy.0", "rule"),
    ("world.yaml", UNCHECKED, a_rule(that="repair.age < 30"), "that has repair.age", "repair."),
    ("world.yaml", UNCHECKED, a_rule(that="amount < 30"), "that has amount", "args"),
    ("world.yaml", UNCHECKED, a_rule(that="true", tool="refund"), "refund is not a tool", "create_refund"),
    ("world.yaml", UNCHECKED, "kept_by: model, tools: [create_refunds]", "policy.0.tools", "create_refund?"),
    ("world.yaml", UNCHECKED, a_rule(that="true").replace("by: rules", "by: nothing"), "policy.0", "kept_by"),
    ("world.yaml", UNCHECKED, a_rule(that="repair.status == 'pendng'"), "policy.0 has pendng", "pending?"),
    (CANCEL, "'\"cancelled\"'", "'\"canceled\"'", "sets.repair.status has canceled", "cancelled?"),
    (REPAIR, "brakes", "breaks", "fields.part.values has breaks", "brakes?"),
    ("records/repair.jsonl", '"status": "', '"status": "un', "the record", "?"),
    (
        "records/repair.jsonl",
        '"created_at": "',
        '"created_at": "25/06 ',
        "created_at cannot be",
        "2026-06-25",
    ),
    ("built/as_built.json", "{", "[", "damaged", "Delete it."),
]


@pytest.mark.parametrize(("file", "old", "new", "key", "remedy"), WRONG_EDITS)
def test_a_wrong_edit_is_named_by_file_key_and_remedy(folder, file, old, new, key, remedy):
    edit(folder / file, old, new)
    with pytest.raises(InputError) as raised:
        read_as_edited(folder)
    assert str(raised.value).startswith(str(folder / file))
    assert key in str(raised.value) and remedy in str(raised.value) and raised.value.remedy


def test_a_rebuild_stops_at_a_wrong_edit_and_writes_nothing(folder):
    edit(folder / REPAIR, "link: bike", "link: bikes")
    files = files_in(folder)
    with pytest.raises(InputError, match=r"repair\.yaml: fields\.bike_id\.link"):
        build(folder, tools_of(WORKSHOP)[:-1])
    assert files_in(folder) == files


def test_files_saved_on_windows_read_the_same(built, folder):
    for path in (*folder.rglob("*.yaml"), *folder.glob("records/*")):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert read_as_edited(folder) == read_as_edited(built)


def test_edits_and_comments_stay_when_the_spec_changes(folder):
    edit(folder / REPAIR, "[10, 400]}", "[50, 60]}  # our real prices")
    edit(
        folder / "tools/list_repairs.yaml",
        "does: search",
        "# As the app shows them.\ndoes: search\npage_size: 3",
    )
    edit(folder / "world.yaml", UNCHECKED, a_rule(that="days(repair.created_at, today) <= 30"))
    kept = {name: files_in(folder)[name] for name in (REPAIR, "tools/list_repairs.yaml", "world.yaml")}
    tools = [tool for tool in (*tools_of(WORKSHOP), *tools_of(CHOIR)) if tool.name != "update_repair"]
    for _ in range(2):
        world = World(build(folder, tools, THIRTY_DAYS))
        assert kept.items() <= files_in(folder).items()
    assert world.spec == read_world(folder)
    assert all(50 <= repair["price"] <= 60 for repair in world.spec.records["repair"])
    assert len(world.call(world.start(), call("list_repairs")).value["items"]) == 3
    assert [rule.that for rule in world.tools["create_refund"].rules] == [
        "days(repair.created_at, today) <= 30"
    ]
    assert world.models("singers_list") and not (folder / "tools/update_repair.yaml").exists()


def test_an_edit_that_has_no_place_any_more_is_set_aside_and_named(folder, capsys):
    edit(folder / "world.yaml", UNCHECKED, a_rule(that="repair.price < 99"))
    edit(folder / "tools/update_repair.yaml", "does: update", "does: update\nreason: ours")
    before = files_in(folder)
    tools = [tool for tool in tools_of(WORKSHOP) if tool.name not in ("update_repair", "delete_repair")]
    build(folder, tools, THIRTY_DAYS.replace(".", "!"))
    kept = {name.split("/", 2)[2]: text for name, text in files_in(folder).items() if "set_aside" in name}
    assert kept == {name: before[name] for name in ("world.yaml", "tools/update_repair.yaml")}
    assert capsys.readouterr().err.count("no longer applies") == 2


def test_an_edit_stays_in_a_tool_that_gains_an_argument(folder):
    edit(folder / "tools/list_repairs.yaml", "does: search", "does: search\npage_size: 3  # as the app")
    edit(folder / "tools/list_repairs.yaml", "rows: items", "# Not `data`.\nrows: 'items'\nreason: 'see #4'")
    tools = {tool.name: tool.model_copy(deep=True) for tool in tools_of(WORKSHOP)}
    tools["list_repairs"].parameters["properties"]["part"] = tools["create_repair"].properties["part"]
    world = World(build(folder, list(tools.values())))
    found = world.call(world.start(), call("list_repairs", part="saddle")).value["items"]
    assert [repair["part"] for repair in found] == ["saddle"] * 3
    text = (folder / "tools/list_repairs.yaml").read_text()
    assert (
        "# as the app\npage_size: 3" in text and "# Not `data`.\nrows: items" in text and text.count("#") == 3
    )


def test_added_changed_and_deleted_records_stay_and_nothing_links_to_the_deleted(folder):
    deleted, changed, *others = rows_in(folder / "records/bike.jsonl")
    added, changed = (
        changed | {"id": "bik_ours"},
        changed | {"colour": "red" if changed["colour"] == "green" else "green"},
    )
    write_rows(folder / "records/bike.jsonl", [changed, *others, added])
    for world in (read_as_edited(folder), build(folder), build(folder), read_world(folder)):
        assert world.records["bike"] == [changed, *others, added]
        assert all(repair["bike_id"] != deleted["id"] for repair in world.records["repair"])


def test_a_copy_is_brought_up_to_date_and_the_original_left_alone(folder, tmp_path):
    edit(folder / REPAIR, "[10, 400]}", "[50, 60]}  # our real prices")
    original = files_in(folder)
    world = build(tmp_path / "copy", [*tools_of(WORKSHOP), *tools_of(CHOIR)], source=folder)
    assert files_in(folder) == original
    assert read_world(tmp_path / "copy") == world and "singers_list" in world.behaviours
    assert files_in(tmp_path / "copy")[REPAIR] == original[REPAIR]


def test_the_records_of_real_results_come_first_and_their_links_lead_somewhere(tmp_path):
    real = {"id": "R-77", "bike_id": "B-5", "part": "gears", "price": 123, "status": "completed"}
    seen = [(call("get_repair", repair_id="R-77"), real | {"created_at": "2019-01-01"})]
    world = World(build(tmp_path, observations=seen))
    assert real.items() <= world.spec.records["repair"][0].items()
    assert real.items() <= world.call(world.start(), call("get_repair", repair_id="R-77")).value.items()
    assert world.spec.records["bike"][0]["id"] == "B-5"
    assert len(world.spec.records["repair"]) > 20


def test_a_tool_that_is_not_modelled_gets_no_tasks_and_is_named(folder):
    (folder / "tools/create_ticket.yaml").write_text("does: null\nreason: it pages a person\n")
    (folder / "tools/update_repair.yaml").unlink()
    report = check_tasks(World(read_as_edited(folder)))
    assert report.not_modelled == {
        "create_ticket": "it pages a person",
        "update_repair": "its file was deleted, and `world build` writes it again",
    }
    assert report.tasks == 5 * len(report.modelled) == 40
    assert (report.failed, report.without_tasks) == ([], {})
