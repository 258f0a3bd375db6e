"""explore: try the weakest tools out, bank what is verified, and learn which equivalent tool to prefer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from loops.evolution.label_decisions import LabelDecision
from loops.run.config import Config
from loops.run.files import writing_folder
from loops.settings.experience import ExperienceSettings
from loops.stages.carryover import bank_files, inherited_bank, inherited_student, student_files
from loops.stages.index import tool_splits
from loops.stages.stage import Output, Round, Shard, Stage
from loops.student.experience.exploration import Exploration, Explorer, as_solved_example, sample_novel_plans
from loops.student.experience.few_shot_index import FewShotIndex, SolvedExample, solved_example_of
from loops.student.experience.routing import CALLS_PER_ROUND, Route, cheaper_equivalents, learn_route
from retrieval.search.index import ToolIndex
from reward.grading.checks import schema_violations
from synth.drafts import Draft
from synth.plans import Plan
from synth.sampling_weights import SamplingWeights
from synth.tasks.planning import Planner
from synth.verification.overlap import NearDuplicateSet, wording_key
from synth.verification.tiers import Verifier
from synth.world.executor import open_executor
from synth.writers.writing import Studio, write_dialogues
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Dialogue, Reject, Tool

_ONE_CALL = {"parallel": 0, "nested": 0, "follow_ups": 0, "forward": 0}


def explore(shard: Shard) -> Iterator[Output]:
    round, config, settings = shard.round, shard.round.config, shard.round.config.experience
    assert settings
    index = ToolIndex.load(round.index)
    planner = Planner(
        index, tool_splits(round), "train", config.plan.model_copy(update=_ONE_CALL), SamplingWeights()
    )
    bank = inherited_bank(round) or FewShotIndex.empty(index.embedder, settings)
    bank = bank.rebuilt_from(_verified(round, bank, index.tools), settings.per_tool)

    weights = next(round["evolve"].rows(SamplingWeights, "steering.jsonl")).tools
    weak = [name for name in weights if weights[name] > 1 and name in planner.catalogue.callable]
    weak = sorted(weak, key=lambda name: (-weights[name], name))[: settings.tools]
    results: list[Exploration | Reject] = []
    found: list[SolvedExample] = []
    skipped = []
    model = config.teacher or (inherited_student(round) if "student" in config.roles else None)
    if weak and model:
        explorer = Explorer(model, index.tools, config.grading, settings.tries, shard.journal("explore"))
        results, found = _try_out(shard, _imagined(round, weak, planner, bank, settings), explorer, bank)
    elif settings.tools:
        skipped = [
            f"exploring: {'there is no teacher or student' if weak else 'no tool is weaker than the rest'}"
        ]

    bank = bank.rebuilt_from([*bank.examples, *found], settings.per_tool)
    bank = replace(bank, routes=list(_routes(shard, planner, bank, settings)))
    with writing_folder(round.bank) as folder:
        bank.save(folder)
    facts = {"solved": len(found), "examples": len(bank.examples), "routes": len(bank.preferred_tools)}
    yield Output(len(results), results, {"experience": facts}, artefacts=[round.bank], skipped=skipped)


def _verified(round: Round, bank: FewShotIndex, tools: Mapping[str, Tool]) -> list[SolvedExample]:
    """What the bank has, and what the round adds, unless label checking has cast doubt on it."""
    rulings = round["evolve"].rows(LabelDecision, "rulings.jsonl")
    doubted = {each.dialogue_id for each in rulings if each.outcome not in ("prediction_wrong", "both_right")}
    candidates = [*bank.examples, *filter(None, map(solved_example_of, round["verify"].rows(Dialogue)))]
    # A seed dialogue may bring a tool of its own, under the name of one of ours.
    return [
        each
        for each in candidates
        if each.dialogue_id not in doubted
        and not (each.call.name in tools and schema_violations(each.call.arguments, tools[each.call.name]))
    ]


def _imagined(
    round: Round, tools: list[str], planner: Planner, bank: FewShotIndex, settings: ExperienceSettings
) -> list[Plan]:
    earlier = (
        each for number in range(1, round.number) for each in round.at(number)["explore"].rows(Exploration)
    )
    remembered = [*(each.call for each in earlier), *(each.call for each in bank.examples)]
    seed = content_id(round.config.seed, round.number, "explore")
    return [
        plan
        for tool in tools
        for plan in sample_novel_plans(tool, settings.trials, planner, remembered, seed, round.number)
    ]


def _try_out(
    shard: Shard, plans: list[Plan], explorer: Explorer, bank: FewShotIndex
) -> tuple[list[Exploration | Reject], list[SolvedExample]]:
    config = shard.round.config
    writer = config.writer and config.writer.model_copy(update={"answers": False})
    written = write_dialogues(plans, Studio(config.agent_prompt, writer, journal=explorer.journal))
    held_out = NearDuplicateSet(
        config.verify.near_duplicate, map(wording_key, shard.round.setup["verify"].rows(Dialogue))
    )
    verified = Verifier(config.verify).verify([each for each in written if isinstance(each, Draft)], held_out)
    dialogues = [each for each in verified if isinstance(each, Dialogue)]
    days = {plan.id: plan.today for plan in plans}
    explored = explorer.explore(
        [(each.cases()[0], days[each.provenance.plan or ""]) for each in dialogues], bank
    )
    found = [
        as_solved_example(exploration, dialogue.provenance.writer)
        for dialogue, exploration in zip(dialogues, explored, strict=True)
        if exploration.is_solved and solved_example_of(dialogue)
    ]
    return [*explored, *(each for each in (*written, *verified) if isinstance(each, Reject))], found


def _routes(
    shard: Shard, planner: Planner, bank: FewShotIndex, settings: ExperienceSettings
) -> Iterator[Route]:
    round, tools = shard.round, planner.catalogue.callable
    if not (
        dear := {name: rivals for name, tool in tools.items() if (rivals := cheaper_equivalents(tool, tools))}
    ):
        return
    earlier = {route.tool: route for route in bank.routes}
    privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
    with open_executor(round.config.execution, shard.journal("explore"), privacy) as executor:
        for name, rivals in dear.items():
            seed = content_id(round.config.seed, round.number, "route")
            plans = sample_novel_plans(name, CALLS_PER_ROUND, planner, (), seed, round.number)
            calls = [(plan.needs[0].steps[0].arguments, plan.today) for plan in plans]
            yield learn_route(tools[name], rivals, calls, executor, earlier.get(name), settings.adequate)


def _inputs(round: Round) -> list[Path]:
    feedback = [
        path for table in ("steering", "rulings") for path in round["evolve"].shards(f"{table}.jsonl")
    ]
    return [*round["verify"].shards(), *feedback, *bank_files(round), *student_files(round)]


def _asks(config: Config) -> list[ModelSettings | None]:
    explorer = config.teacher or config.roles.get("student")
    is_explored = explorer and config.experience and config.experience.tools
    return [config.execution.model, *([config.writer, explorer] if is_explored else [])]


STAGE = Stage("explore", explore, _inputs, keys=("experience", "teacher", "execution", "seed"), asks=_asks)
