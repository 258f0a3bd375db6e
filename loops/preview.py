"""A preview of a run: its first stages on a few dialogues, in a folder that is thrown away."""

import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from loops import preflight
from loops.executors.shard import run_shard
from loops.forecast import Sample, StepForecast, forecast_run, planned_dialogues, prompt_text
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import CATALOGUE_NOTES, DIALOGUES, DRAFTS, TASKS, TOOL_INDEX
from loops.stages import describe, index, phrase, plan, seed, verify, world, write
from loops.stages.stage import AnyStage
from retrieval.search.index import ToolIndex
from reward.features.context import Context
from reward.model.view import conversation_passages, reply_passages, tool_passages
from synth.drafts import Draft
from synth.sampling_weights import SamplingWeights
from synth.task import Task
from synth.tasks.planning import Planner
from synth.tasks.spec_warnings import suggest_spec_fixes
from synth.world.spec import PolicySentence
from synth.writers.writing import WriterContext, write_dialogues
from toolchat.models.chat import estimate_tokens
from toolchat.models.spending import Usage, total_by_model
from toolchat.progress import console
from toolchat.records import Case, Dialogue, Record, Reject

MEASURED_PLANS = 60


class PromptLengths(Record):
    """Of the prompts that one model would get, in tokens."""

    role: str
    median: int
    longest: int
    limit: int | None
    """None for a server, whose limit is its own."""
    over: float


class Preview(Record):
    dialogues: list[Dialogue]
    rejects: list[Reject]
    planned: int
    """The dialogues of the whole run, held-out ones included."""
    steps: list[StepForecast]
    estimate: dict[str, Usage]
    """The steps' usage, by model."""
    lengths: list[PromptLengths]
    advice: dict[str, list[str]]
    """For each thing that an overlay should do, the tools that need it."""
    policy: list[PolicySentence] = []
    """How each sentence of the system prompt is kept."""


def make_preview(config: Config, count: int) -> Preview:
    """Run the first stages on `count` dialogues, and return them with estimates for the whole run."""
    preflight.check_sources(config)
    preflight.check_models(config)
    with tempfile.TemporaryDirectory() as name:
        round = Round(_preview_config(config, count), RunFolder(Path(name)), 1)
        _run_stages(round.at(SETUP), index.STAGE, seed.STAGE, describe.STAGE, world.STAGE)
        _run_stages(round, plan.STAGE, phrase.STAGE, write.STAGE, verify.STAGE)
        tools = ToolIndex.load(round.setup.path(TOOL_INDEX))
        built = world.world_of(round)
        planner = Planner(
            tools,
            {"train": tools.names},
            "train",
            config.plan,
            SamplingWeights(),
            perturb=config.perturb,
            world=built,
        )
        advice: dict[str, list[str]] = defaultdict(list)
        for tool in tools.tools.values():
            for remedy in suggest_spec_fixes(tool, planner.catalogue):
                advice[remedy].append(tool.name)
        notes = round.setup[CATALOGUE_NOTES]
        if compacted := [
            note.place for note in notes if "tokens" in note.cause and note.place in tools.tools
        ]:
            advice["choose what to keep of a tool that was compacted"] = list(dict.fromkeys(compacted))
        sample = _plain_sample(config, planner)
        with console.status("timing the models"):
            steps = forecast_run(config, round, sample)
        return Preview(
            dialogues=list(round[DIALOGUES]),
            rejects=[reject for table in (TASKS, DRAFTS, DIALOGUES) for reject in round[table.rejects]],
            planned=planned_dialogues(config),
            steps=steps,
            estimate=total_by_model({step.model: step.usage} for step in steps if step.model),
            lengths=list(_prompt_lengths(config, sample.cases)),
            advice=advice,
            policy=built.spec.settings.policy,
        )


def _preview_config(config: Config, count: int) -> Config:
    """Return the config for a few dialogues, all worded by the writer, with no live tools."""
    changes = {
        "dialogues": count,
        "shards": 1,
        # Records take a model many minutes, so a preview has them only if `world` is built already.
        "writer": config.writer
        and config.writer.model_copy(update={"share": float(config.writer.share > 0), "values": False}),
        "seeds": config.seeds.model_copy(update={"per_round": 0}),
        "execution": config.execution.model_copy(update={"live": []}),
        "verify": config.verify.model_copy(update={"audit": 0}),
    }
    return config.model_copy(update=changes)


def _run_stages(round: Round, *stages: AnyStage) -> None:
    for stage in (stage for stage in stages if stage.is_wanted(round)):
        with console.status(stage.name):
            run_shard(stage.shards(round)[0])


def _plain_sample(config: Config, planner: Planner) -> Sample:
    """Return a fixed number of plans, worded without a model, to measure lengths and times on."""
    started = time.monotonic()
    plans = (planner.plan(config.seed, 1, number) for number in range(MEASURED_PLANS))
    drafts = write_dialogues(
        [row for row in plans if isinstance(row, Task)], WriterContext(config.agent_prompt)
    )
    cases = [case for draft in drafts if isinstance(draft, Draft) for case in draft.dialogue.cases()]
    return Sample(MEASURED_PLANS, cases, time.monotonic() - started)


def _prompt_lengths(config: Config, cases: list[Case]) -> Iterator[PromptLengths]:
    """Yield the input lengths for the reward model, and for each model that sees whole prompts."""
    if not cases:
        return
    if reward := config.reward:
        yield _measure_lengths(
            "reward model", reward.backbone, [*map(_reward_text, cases)], reward.max_length
        )
    prompts = list(map(prompt_text, cases))
    for key, role in config.roles.items():
        if key not in ("writer", "execution.model", "environment.voice"):  # Those never see a whole prompt.
            is_local = not (role.base_url or role.distilabel)
            yield _measure_lengths(
                key, role.model if is_local else None, prompts, role.max_prompt_tokens if is_local else None
            )


def _measure_lengths(role: str, tokenizer: str | None, texts: list[str], limit: int | None) -> PromptLengths:
    counts = list(map(estimate_tokens, texts))
    if tokenizer:
        from transformers import AutoTokenizer

        counts = list(map(len, AutoTokenizer.from_pretrained(tokenizer)(texts, verbose=False).input_ids))
    over = sum(count > limit for count in counts) / len(counts) if limit else 0
    return PromptLengths(role=role, median=round(median(counts)), longest=max(counts), limit=limit, over=over)


def _reward_text(case: Case) -> str:
    """Return the text that the reward model reads for a case's reference."""
    context, reply = Context(case.tools, case.prompt), case.reference
    passages = (
        *conversation_passages(context),
        *reply_passages(context, reply),
        *tool_passages(context, reply),
    )
    return "\n".join(passage.text for passage in passages)
