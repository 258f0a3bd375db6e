import json
from dataclasses import replace
from itertools import cycle

import pytest

from loops.settings.experience import ExperienceSettings, SolveSettings
from loops.student.experience.exploration import Explorer, sample_novel_plans
from loops.student.experience.few_shot_index import FewShotIndex, SolvedExample, solved_example_of
from loops.student.experience.routing import Route, cheaper_equivalents, learn_route
from loops.student.experience.solving import Solver
from retrieval.search.embedding import Embedder
from reward.features.context import Context
from synth.environment.simulation import Simulation
from synth.execution.real import RealResult
from synth.seeds.examples import SeedExamples
from synth.settings import WriterSettings
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.errors import InputError
from toolchat.formats.replies import render_call, render_reply
from toolchat.models.chat import ModelSettings, RequestFailure
from toolchat.records import Call, Message

ASKED = (Message(role="user", content="Get the details of order ORD-123."),)


def getting(order, name="get_order"):
    return Call(name=name, arguments={"order_id": order})


@pytest.fixture(scope="module")
def few_shot(index):
    examples = [
        SolvedExample(dialogue_id="", request=request, call=call, writer="a-model")
        for request, call in [
            ("Pull up the details of order ORD-555 for me.", getting("ORD-555")),
            (ASKED[0].content, getting("ORD-123")),
            ("Cancel order ORD-777.", getting("ORD-777", "cancel_order")),
            ("Where did the llamas go, ORD-1?", getting("ORD-1")),
        ]
    ]
    return FewShotIndex.empty(index.embedder, ExperienceSettings()).rebuilt_from(examples, 5)


@pytest.fixture(scope="module")
def planner(index, planner_for):
    return planner_for(index, parallel=0, nested=0, follow_ups=0, no_matches=0, errors=0)


def test_a_saved_index_recalls_near_examples_of_offered_tools_but_never_the_requests_own(
    few_shot, embedder, tools, tmp_path
):
    real = FewShotIndex.empty(Embedder(embedder), ExperienceSettings())
    real.rebuilt_from(few_shot.examples, 5).save(tmp_path)
    [recalled] = FewShotIndex.load(tmp_path).nearest_examples([([tools["get_order"]], ASKED)])
    assert [example.call for example in recalled] == [getting("ORD-555")]
    assert few_shot.with_tool_examples(tools["cancel_order"]).examples[-1] == {"order_id": "ORD-777"}
    (tmp_path / "examples.jsonl").write_text(few_shot.examples[0].model_dump_json())
    with pytest.raises(InputError, match="damaged"):
        FewShotIndex.load(tmp_path)


def test_a_full_index_keeps_what_was_explored_and_then_new_sets_of_arguments(few_shot):
    explored = few_shot.examples[1].model_copy(update={"request": "Explored.", "is_explored": True})
    novel = explored.model_copy(
        update={"request": "Novel.", "is_explored": False, "call": Call(name="get_order", arguments={})}
    )
    kept = few_shot.rebuilt_from([*few_shot.examples, novel, explored], 3).by_tool["get_order"]
    assert [example.request for example in kept] == ["Explored.", few_shot.examples[0].request, "Novel."]


def test_only_a_request_that_stands_alone_becomes_an_example(dialogues):
    found = list(filter(None, map(solved_example_of, dialogues.values())))
    assert 5 < len(found) < len(dialogues)
    for example in found:
        first = dialogues[example.dialogue_id].cases()[0]
        assert (first.turn.wanted, example.words) == ((example.call,), first.reference.content)


def test_an_example_shows_the_look_up_that_a_policy_wants_first(ruled_drafts):
    found = list(filter(None, (solved_example_of(draft.dialogue) for draft in ruled_drafts)))
    assert ("get_order", "refund_order") in {
        (each.before[0].name, each.call.name) for each in found if each.before
    }


def test_the_writer_is_shown_a_solved_request_for_its_tool(few_shot, planner, serve):
    server = serve(lambda _: "Hello.")
    writer = WriterSettings(model="m", base_url=server.url, answers=False)
    plan = planner.plan_call("get_order", "plan", 1, 0)
    write_dialogues(
        [plan], WriterContext(writer=writer, seeds=SeedExamples(solved=few_shot.requests_by_tool()))
    )
    shown = server.requests[0]["messages"][-1]["content"]
    assert any(example.request in shown for example in few_shot.by_tool["get_order"])


def test_new_plans_use_arguments_that_earlier_ones_did_not(planner):
    def imagined(remembered):
        plan, *_ = sample_novel_plans("search_products", 4, planner, remembered, "seed", 1)
        return Call(name="search_products", arguments=plan.needs[0].steps[0].arguments)

    first = imagined([])
    assert imagined([first]).arguments.keys() != first.arguments.keys()


@pytest.mark.slow
def test_an_explorer_is_told_what_went_wrong_and_plays_again(few_shot, planner, serve):
    task = planner.plan_call("get_order", "plan", 1, 0)
    simulation = Simulation(planner.world, {task.id: task})
    replies = simulation.solution(task).replies

    def learner(request):
        turn = sum(message["role"] == "assistant" for message in request["messages"])
        is_advised = "other values than the user wants" in request["messages"][0]["content"]
        return render_reply(replies[turn]) if is_advised else stubborn(request)

    def stubborn(request):
        other = next(iter(planner.world.tables["order"].rows))
        return render_call(getting(other)) if len(request["messages"]) == 2 else "There you are."

    def explored(script):
        model = ModelSettings(model="m", base_url=serve(script).url)
        return Explorer(model, simulation, few_shot, 3).explore([task])[0]

    found, example = explored(learner)
    assert (found.is_solved, len(found.tries), example.call, example.is_explored) == (
        True,
        2,
        found.call,
        True,
    )
    failed, example = explored(stubborn)
    assert (failed.is_solved, len(failed.mistakes), example.call) == (False, 3, found.call)
    alike = (Message(role="user", content=f"{example.request} Thanks."),)
    [(system, _)] = few_shot.rebuilt_from([example], 1).add_examples([(task.tools, alike)])
    assert system.content.endswith(f"Mind: {failed.mistakes[0]}.")


def test_the_cheapest_tool_that_proves_adequate_is_preferred(tools, planner):
    costs = {"empty": 1, "flaky": 2, "thin": 3, "fine": 4, "also_fine": 5, "dear": 9}
    changes = {"equivalents": tuple(costs), "output": {"required": ["status"]}}
    family = {
        name: tools["get_order"].model_copy(update=changes | {"name": name, "cost": cost})
        for name, cost in costs.items()
    }
    flaky = cycle([{"error": "timed out"}, {"status": "ok"}])

    class Played:
        def run(self, jobs):
            own = {"empty": lambda: {}, "flaky": lambda: next(flaky), "thin": lambda: {"id": 1}}
            return [RealResult(own.get(job.tool.name, lambda: {"status": "ok"})(), "live") for job in jobs]

    tasks = [planner.plan_call("get_order", f"task-{number}", 1, number) for number in range(4)]
    arguments = (family["dear"], cheaper_equivalents(family["dear"], family), tasks, planner.world, Played())
    route = learn_route(*arguments, learn_route(*arguments, None, 0.9), 0.9)
    assert (route.preferred, route.tried, route.served["flaky"]) == ("fine", 8, 4)


@pytest.fixture
def solved(serve, tools):
    """The model gives these five samples with tools, and those five without."""

    def solved(samples, unaided=("Hmm?",) * 5, few_shot=None, offered=None):
        def script(request):
            sample = (samples if request.get("tools") else unaided)[request.get("seed", 0)]
            return render_call(sample) if isinstance(sample, Call) else sample

        server = serve(script)
        solver = Solver(ModelSettings(model="m", base_url=server.url, retries=0), SolveSettings(), few_shot)
        [solution] = solver.solve([Context(offered or [tools["get_order"], tools["ship_order"]], ASKED)])
        return solution, json.dumps(server.requests)

    return solved


def test_calls_that_differ_in_a_detail_still_outvote_words(solved, few_shot):
    solution, sent = solved(
        [getting("ORD-1"), "No.", getting("ORD-123"), "No.", getting("ORD-123")], few_shot=few_shot
    )
    assert (solution.reply.calls, solution.agreement) == ((getting("ORD-123"),), 0.4)
    assert "ORD-555" in sent
    assert not solved(["No.", "Never.", getting("ORD-1"), "No.", getting("ORD-1")])[0].reply.calls


def test_no_tool_is_needed_where_the_model_gives_one_answer_without_any(solved):
    unsure = [getting(f"ORD-{number}") for number in range(5)]
    known, _ = solved(unsure, ["It is a lamp."] * 4 + ["It is a desk."])
    assert (known.reply.content, known.basis, known.agreement) == ("It is a lamp.", "own_knowledge", 0.8)
    for answers in (
        ["It is a lamp."] * 3 + ["It is a desk."] * 2,
        ["I can't see orders."] * 5,
        ["All done."] * 5,
    ):
        assert solved(unsure, answers)[0].reply.calls
    assert solved([getting("ORD-123")] * 5, ["It is a lamp."] * 5)[0].reply.calls


def test_a_call_goes_to_the_preferred_tool_only_if_that_is_on_offer(solved, few_shot, tools):
    routed = replace(few_shot, routes=[Route(tool="get_order", tried=1, served={}, preferred="cheap")])
    both = [tools["get_order"], tools["get_order"].renamed("cheap")]
    names = [
        solved([getting("ORD-123")] * 5, few_shot=routed, offered=offered)[0].reply.calls[0].name
        for offered in (both, both[:1])
    ]
    assert names == ["cheap", "get_order"]


def test_a_row_whose_samples_all_fail_is_a_failure(solved):
    assert isinstance(solved([(500, {})] * 5, [(500, {})] * 5)[0], RequestFailure)
