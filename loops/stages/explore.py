"""explore: try out the weakest tools, save the solved examples, and learn which equivalent tool to prefer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from loops.run.config import Config
from loops.run.files import writing_folder
from loops.run.round import Round
from loops.run.tables import DIALOGUES, FEW_SHOT_INDEX, TOOL_INDEX, Table
from loops.settings.experience import ExperienceSettings
from loops.stages.feedback import (
    LABEL_DECISIONS,
    PREVIOUS_FEW_SHOT_INDEX,
    PREVIOUS_STUDENT,
    SAMPLING_WEIGHTS,
    previous_few_shot_index,
    previous_student,
)
from loops.stages.index import tool_splits
from loops.stages.stage import Batch, Input, Shard, Stage, StageMetrics, earlier_rounds, trains_a_reward_model
from loops.stages.world import simulation_of, world_of
from loops.student.experience.exploration import Exploration, Explorer, sample_novel_plans
from loops.student.experience.few_shot_index import FewShotIndex, SolvedExample, solved_example_of
from loops.student.experience.routing import CALLS_PER_ROUND, Route, cheaper_equivalents, learn_route
from retrieval.search.index import ToolIndex
from reward.grading.checks import schema_violations
from reward.grading.consent.model import release_consent_model
from synth.execution.executor import open_executor
from synth.sampling_weights import SamplingWeights
from synth.task import Task
from synth.tasks.planning import Planner
from toolchat.identity import content_id
from toolchat.models.chat import ModelSettings
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Tool

_ONE_CALL = dict.fromkeys(
    ("parallel", "nested", "follow_ups", "gradual", "forward", "no_matches", "errors"), 0
)
"""Only a request that gives every value of one call can become an example."""
EXPLORATIONS = Table("explore", Exploration)


class ExploreMetrics(StageMetrics):
    experience: dict[str, int]


def explore(shard: Shard) -> Iterator[Batch[Exploration, ExploreMetrics]]:
    """Have a model try the weakest tools, and save the round's few-shot index."""
    round, config, settings = shard.round, shard.round.config, shard.round.config.experience
    assert settings
    index = ToolIndex.load(round.setup.path(TOOL_INDEX))
    one_call = config.plan.model_copy(update=_ONE_CALL)
    planner = Planner(index, tool_splits(round), "train", one_call, SamplingWeights(), world=world_of(round))
    few_shot = previous_few_shot_index(round) or FewShotIndex.empty(index.embedder, settings)
    few_shot = few_shot.rebuilt_from(_trusted_examples(round, few_shot, index.tools), settings.per_tool)

    weights = next(iter(round[SAMPLING_WEIGHTS.from_evolve])).tools
    weak = [name for name in weights if weights[name] >= 1 and name in planner.catalogue.callable]
    weak = sorted(weak, key=lambda name: (-weights[name], name))[: settings.tools]
    results: list[Exploration] = []
    found: list[SolvedExample] = []
    skipped = []
    model = config.teacher or (previous_student(round) if "student" in config.roles else None)
    if weak and model:
        tasks = _plan_trials(round, weak, planner, few_shot, settings)
        results, found = _run_trials(shard, tasks, model, few_shot, settings.tries)
    elif settings.tools:
        skipped = [f"exploring: {'there is no teacher or student' if weak else 'no tool was probed'}"]

    few_shot = few_shot.rebuilt_from([*few_shot.examples, *found], settings.per_tool)
    few_shot = replace(few_shot, routes=list(_learn_routes(shard, planner, few_shot, settings)))
    with writing_folder(round.path(FEW_SHOT_INDEX)) as folder:
        few_shot.save(folder)
    counts = {
        "solved": sum(result.is_solved for result in results),
        "examples": len(few_shot.examples),
        "routes": len(few_shot.preferred_tools),
    }
    yield Batch(len(results), results, ExploreMetrics(experience=counts), skipped=skipped)


def _trusted_examples(round: Round, few_shot: FewShotIndex, tools: Mapping[str, Tool]) -> list[SolvedExample]:
    """Return the old and the new solved examples, except those with a doubted label or an invalid call."""
    doubted = {
        decision.dialogue_id
        for decision in round[LABEL_DECISIONS]
        if decision.outcome not in ("prediction_wrong", "both_right")
    }
    candidates = [*few_shot.examples, *filter(None, map(solved_example_of, round[DIALOGUES]))]
    # A seed dialogue may bring a tool of its own, under the name of one of ours.
    return [
        example
        for example in candidates
        if example.dialogue_id not in doubted
        and not (
            example.call.name in tools and schema_violations(example.call.arguments, tools[example.call.name])
        )
    ]


def _plan_trials(
    round: Round, tools: list[str], planner: Planner, few_shot: FewShotIndex, settings: ExperienceSettings
) -> list[Task]:
    """Return plans for each tool whose calls differ from all that have been tried or saved."""
    earlier = (tried for source in earlier_rounds(round) for tried in source[EXPLORATIONS])
    remembered = [*(tried.call for tried in earlier), *(example.call for example in few_shot.examples)]
    seed = content_id(round.config.seed, round.number, "explore")
    return [
        plan
        for tool in tools
        for plan in sample_novel_plans(tool, settings.trials, planner, remembered, seed, round.number)
    ]


def _run_trials(
    shard: Shard, tasks: list[Task], model: ModelSettings, few_shot: FewShotIndex, tries: int
) -> tuple[list[Exploration], list[SolvedExample]]:
    """Have a model play the tasks, and return how each went, and the examples that no held-out row has."""
    round, simulation = shard.round, simulation_of(shard.round, tasks)
    explorer = Explorer(model, simulation, few_shot, tries, shard.response_cache)
    explored = explorer.explore(simulation.tasks_of("train"))
    release_consent_model()
    held_out = {message.content for dialogue in round.setup[DIALOGUES] for message in dialogue.messages}
    found = [example for _, example in explored if example and example.request not in held_out]
    return [exploration for exploration, _ in explored], found


def _learn_routes(
    shard: Shard, planner: Planner, few_shot: FewShotIndex, settings: ExperienceSettings
) -> Iterator[Route]:
    """Yield how well its cheaper equivalents do the job, for each tool that has any."""
    round, tools = shard.round, planner.catalogue.callable
    costly = {name: cheaper for name, tool in tools.items() if (cheaper := cheaper_equivalents(tool, tools))}
    if not costly:
        return
    earlier = {route.tool: route for route in few_shot.routes}
    privacy = ImportScrubber(round.config.privacy, round.config.agent_prompt)
    with open_executor(round.config.execution, shard.response_cache, privacy) as executor:
        for name, cheaper in costly.items():
            seed = content_id(round.config.seed, round.number, "route")
            plans = sample_novel_plans(name, CALLS_PER_ROUND, planner, (), seed, round.number)
            yield learn_route(
                tools[name], cheaper, plans, planner.world, executor, earlier.get(name), settings.adequate
            )


def _models(config: Config) -> list[ModelSettings | None]:
    explorer = config.teacher or config.roles.get("student")
    is_explored = explorer and config.experience and config.experience.tools
    return [config.execution.model, *([explorer, config.environment.voice] if is_explored else [])]


STAGE = Stage(
    explore,
    EXPLORATIONS,
    ExploreMetrics,
    artefacts=[FEW_SHOT_INDEX],
    inputs=[
        Input(DIALOGUES),
        Input(SAMPLING_WEIGHTS.from_evolve),
        Input(LABEL_DECISIONS),
        PREVIOUS_FEW_SHOT_INDEX,
        PREVIOUS_STUDENT,
    ],
    keys=("experience", "teacher", "execution", "seed"),
    is_wanted=lambda round: round.config.experience is not None and trains_a_reward_model(round),
    models=_models,
)
