"""A preview of a run: its first stages on a few dialogues, in a folder that is thrown away."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from loops import preflight
from loops.executors.shard import run_shard
from loops.run.config import Config
from loops.run.folder import SETUP, RunFolder
from loops.run.round import Round
from loops.run.tables import CATALOGUE_NOTES, DIALOGUES, DRAFTS, TASKS, TOOL_INDEX, TOOLS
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
from toolchat.formats.prompts import with_tools_as_text
from toolchat.formats.replies import render_reply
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
    estimate: dict[str, Usage]
    """By model. What a judge is asked depends on the students, and is left out."""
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
        planned = (
            config.rounds * config.dialogues
            + config.held_out.validation_dialogues
            + config.held_out.test_dialogues
        )
        cases = _sample_cases(config, planner)
        return Preview(
            dialogues=list(round[DIALOGUES]),
            rejects=[reject for table in (TASKS, DRAFTS, DIALOGUES) for reject in round[table.rejects]],
            planned=planned,
            estimate=_estimate_usage(config, round, cases, planned),
            lengths=list(_prompt_lengths(config, cases)),
            advice=advice,
            policy=built.spec.settings.policy,
        )


def _preview_config(config: Config, count: int) -> Config:
    """Return the config for a few dialogues, all worded by the writer, with no live tools."""
    changes = {
        "dialogues": count,
        "shards": 1,
        # Records take a model many minutes. A preview has them only from a `world` that is built already.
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


def _estimate_usage(config: Config, round: Round, cases: list[Case], planned: int) -> dict[str, Usage]:
    """Return the whole run's requests, tokens and cost by model, scaled up from the preview.

    Writing and verifying are measured. A student is taken to reply at the reference's length.
    """
    writer, factor = config.writer, planned / round.config.dialogues
    share = writer.share if writer else 1
    tool_model = config.execution.model.model if config.execution.model else None
    parts = [
        marker.usage for stage in (index, describe) for marker in stage.STAGE.folder(round.setup).markers()
    ]
    for stage in (write.STAGE, verify.STAGE):
        used = stage.folder(round).markers()[0].usage
        parts.append(
            {
                model: usage.times(factor * (1 if model == tool_model else share))
                for model, usage in used.items()
            }
        )
    if writer and (markers := phrase.STAGE.folder(round).markers()) and (lines := _lines_written(round)):
        # A phrasebook grows with the tools, and not with the dialogues.
        wanted = min((len(list(round.setup[TOOLS])) + 1) * writer.wordings, lines * factor)
        parts.append(
            {model: usage.times(max(wanted / lines, 1)) for model, usage in markers[0].usage.items()}
        )
    sample = Usage(
        requests=len(cases),
        input_tokens=sum(estimate_tokens(_prompt_text(case)) for case in cases),
        output_tokens=sum(estimate_tokens(render_reply(case.reference)) for case in cases),
    )
    for student in (role for role in config.students if role.share):
        factor = planned / MEASURED_PLANS * student.share * student.samples
        parts.append({student.model: sample.at(student.price).times(factor)})
    if config.student and config.probes_with_episodes:  # An episode is taken to be as long as its dialogue.
        played = min(config.evolve.probe_tasks or config.dialogues * config.student.share, config.dialogues)
        factor = config.rounds * played * config.evolve.episodes / MEASURED_PLANS
        parts.append({config.student.model: sample.at(config.student.price).times(factor)})
    return total_by_model(parts)


def _lines_written(round: Round) -> int:
    metrics = phrase.STAGE.read_metrics(round)
    return sum(metrics.wordings.values()) if metrics else 0


def _sample_cases(config: Config, planner: Planner) -> list[Case]:
    """Return cases from a fixed number of plans, worded without a model, to measure lengths on."""
    plans = (planner.plan(config.seed, 1, number) for number in range(MEASURED_PLANS))
    drafts = write_dialogues(
        [row for row in plans if isinstance(row, Task)], WriterContext(config.agent_prompt)
    )
    return [case for draft in drafts if isinstance(draft, Draft) for case in draft.dialogue.cases()]


def _prompt_text(case: Case) -> str:
    return "\n".join(row["content"] for row in with_tools_as_text(case.prompt, case.tools))


def _prompt_lengths(config: Config, cases: list[Case]) -> Iterator[PromptLengths]:
    """Yield the input lengths for the reward model, and for each model that sees whole prompts."""
    if not cases:
        return
    if reward := config.reward:
        yield _measure_lengths(
            "reward model", reward.backbone, [*map(_reward_text, cases)], reward.max_length
        )
    prompts = list(map(_prompt_text, cases))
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
