"""Tasks in words. Each is played by its solution, and then worded by the writer that the config names."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from synth.drafts import TEMPLATE_WRITER, DialogueRejected, Draft, with_provenance
from synth.episodes.planned import play_solution
from synth.execution.executor import open_executor
from synth.lines import Line
from synth.pausing import Pausing, run_in_step
from synth.perturbations.table import Perturber
from synth.seeds.examples import SeedExamples
from synth.settings import ExecutionSettings, WriterSettings
from synth.task import Task
from synth.verification.meaning import MEANING_CHECK
from synth.wording.kinds import KINDS
from synth.wording.negatives import negative_lines
from synth.wording.phrasebook import ANY_FACT, Phrasebook, Voice
from synth.wording.spoken import ENGLISH, Speech
from synth.writers.demand import LineUses
from synth.writers.need_first import NeedFirst
from synth.writers.phrasing import extend_phrasebook
from synth.writers.real_values import with_real_results
from synth.writers.whole import Style, write_whole
from toolchat.identity import seeded
from toolchat.privacy.imports import ImportScrubber
from toolchat.records import Reject

_DIALOGUES_A_LINE = 12
"""Where dialogues are written whole, a line for wrong replies is asked for once this many need it."""


@dataclass(frozen=True)
class WriterContext:
    """All that writing draws on. With the defaults, the plain writer words everything."""

    system_prompt: str = ""
    writer: WriterSettings | None = None
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    editions: Mapping[str, int] = field(default_factory=dict)
    """Of the phrasebook, by task. One that is not listed gets the latest."""
    execution: ExecutionSettings = field(default_factory=ExecutionSettings)
    seeds: SeedExamples = field(default_factory=SeedExamples)
    personas: Sequence[str] = ("",)
    need_first: NeedFirst | None = None
    cache: Path | None = None
    privacy: ImportScrubber = field(default_factory=ImportScrubber)

    def style_of(self, task: Task) -> Style:
        """Return how a task's dialogue sounds. Twins sound alike."""
        rng, writer = seeded(task.seed, "style"), self.writer
        if not (writer and _goes_to_model(task, writer.share)):
            return Style(ENGLISH, "")
        [language] = rng.choices(list(writer.languages), list(writer.languages.values()))
        tone, persona = rng.choice(writer.tones), rng.choice(self.personas)
        examples = self.seeds.sample_requests(task.targets[0].name, rng)
        return Style(language, tone, persona, examples, task.has_one_voice)

    def phrasebook_for(self, task: Task) -> Phrasebook:
        return self._by_edition.get(self.editions.get(task.id, -1), self.phrasebook)

    @cached_property
    def _by_edition(self) -> dict[int, Phrasebook]:
        return {edition: self.phrasebook.as_of(edition) for edition in set(self.editions.values())}


def write_dialogues(tasks: Sequence[Task], context: WriterContext) -> list[Draft | Reject]:
    """Return one result for each task, in order."""
    taught = {at: task for at, task in enumerate(tasks) if task.situation and context.need_first}
    planned = {at: task for at, task in enumerate(tasks) if at not in taught}
    with open_executor(context.execution, context.cache, context.privacy) as executor:
        executed = run_in_step([_executed(task) for task in planned.values()], executor.run)
        results: dict[int, Draft | Reject] = {}
        if context.need_first:
            styled = [(task, context.style_of(task)) for task in taught.values()]
            results |= zip(
                taught,
                context.need_first.write(styled, context.system_prompt, executor, context.cache),
                strict=True,
            )
    ready = {at: task for at, task in zip(planned, executed, strict=True) if isinstance(task, Task)}
    results |= {at: task for at, task in zip(planned, executed, strict=True) if isinstance(task, Reject)}
    results |= zip(ready, _write_planned(list(ready.values()), context), strict=True)
    return [results[at] for at in range(len(tasks))]


def phrase_and_write(tasks: Sequence[Task], context: WriterContext) -> list[Draft | Reject]:
    """Write these tasks' dialogues, once the writer has added the lines that they need to the phrasebook."""
    if (writer := context.writer) and not writer.writes_whole:
        tools = {tool.name: tool for task in tasks for tool in task.targets}
        for _ in extend_phrasebook(
            context.phrasebook, lines_said(tasks, context), tools, writer, context.cache
        ):
            pass
    return write_dialogues(tasks, context)


def lines_said(tasks: Iterable[Task], context: WriterContext) -> LineUses:
    """Return the lines that these tasks' dialogues and wrong replies will take from the phrasebook."""
    uses, writer = LineUses(), context.writer
    assert writer
    for task in (task for task in tasks if _goes_to_model(task, writer.share)):
        language = context.style_of(task).language
        is_played = not (writer.writes_whole or task.situation)
        if is_played:
            draft = play_solution(task, "", Perturber(task.perturbations, task.seed), language)
            for at in _positions_to_word(draft, writer):
                for line in draft.meant[at]:
                    uses.add_spoken(line, language)
            uses.add_spoken(ANY_FACT, language, count=0)
        speech = Speech(seeded(task.seed), task.today, language)
        for goal in task.needs[0].goals[:1]:
            for line in negative_lines(task.target(goal), goal.call, speech):
                uses.add_spoken(line, language, count=0 if is_played else 1)
    return uses.thinned(_DIALOGUES_A_LINE) if writer.writes_whole else uses


def _executed(task: Task) -> Pausing[Task | Reject]:
    try:
        return (yield from with_real_results(task))
    except DialogueRejected as rejected:
        return rejected.as_reject(task.id)


def _write_planned(tasks: Sequence[Task], context: WriterContext) -> list[Draft | Reject]:
    writer, styles = context.writer, [context.style_of(task) for task in tasks]
    perturbers = [Perturber(task.perturbations, task.seed) for task in tasks]
    drafts = [
        play_solution(task, context.system_prompt, perturb, style.language)
        for task, perturb, style in zip(tasks, perturbers, styles, strict=True)
    ]
    whole = [
        at
        for at, task in enumerate(tasks)
        if writer and writer.writes_whole and _goes_to_model(task, writer.share)
    ]
    worded: dict[int, Draft | Reject] = {}
    if writer and whole:
        written = write_whole(
            [(drafts[at], styles[at]) for at in whole], writer, context.system_prompt, context.cache
        )
        for at, texts in zip(whole, written, strict=True):
            worded[at] = (
                texts
                if isinstance(texts, Reject)
                else _by_model(
                    drafts[at],
                    {position: texts[position] for position in _positions_to_word(drafts[at], writer)},
                    writer.model,
                    styles[at],
                )
            )
    for at in (at for at in range(len(tasks)) if at not in worded):
        worded[at] = _from_phrasebook(drafts[at], tasks[at], styles[at], context)
    return [_perturbed(worded[at], perturb) for at, perturb in enumerate(perturbers)]


def _from_phrasebook(draft: Draft, task: Task, style: Style, context: WriterContext) -> Draft | Reject:
    """Return a draft in the phrasebook's words. With no writer, one that it lacks a line for stays plain."""
    writer, lent = (
        context.writer,
        _lent_request(draft, task, context.seeds) if style.language == ENGLISH else {},
    )
    plain = draft.with_texts(lent, writer=TEMPLATE_WRITER, label_source="seed_worded_plan") if lent else draft
    if not (_goes_to_model(task, writer.share) if writer else context.phrasebook.wordings):
        return plain

    def is_fixed(line: Line) -> bool:
        return task.has_one_voice and KINDS[line.kind].speaker == "assistant"

    voice = Voice(
        context.phrasebook_for(task), seeded(task.seed, "words"), style.language, style.tone, is_fixed
    )
    texts = {at: voice.say(draft.meant[at]) for at in _positions_to_word(draft, writer)}
    if lacking := [at for at, text in texts.items() if text is None]:
        return (
            Reject(id=task.id, reason="no_wording", detail=draft.dialogue.messages[lacking[0]].content)
            if writer
            else plain
        )
    return _by_model(
        draft,
        {at: text or "" for at, text in texts.items()} | lent,
        voice.used[0].model,
        style,
        MEANING_CHECK,
    )


def _by_model(draft: Draft, texts: dict[int, str], model: str, style: Style, *checks: str) -> Draft:
    return draft.with_texts(
        texts, writer=model, label_source="model_worded_plan", language=style.language, checks=checks
    )


def _lent_request(draft: Draft, task: Task, seeds: SeedExamples) -> dict[int, str]:
    """Sometimes return a seed's request for the first message, where that is one plain request."""
    at, [line, *others] = next(iter(draft.meant.items()))
    is_plain = line.kind == "request" and all(
        slot.name in task.targets[0].properties and slot.value is not None for slot in line.slots
    )
    if (
        not is_plain
        or task.perturbations
        or any(other.kind != "enquire" for other in others)
        or len(task.needs[0].steps) > 1
    ):
        return {}
    lent = seeds.sample_request(
        task.targets[0], {slot.name: slot.value for slot in line.slots}, seeded(task.seed, "template")
    )
    return {at: lent} if lent else {}


def _positions_to_word(draft: Draft, writer: WriterSettings | None) -> list[int]:
    messages = draft.dialogue.messages
    return [at for at in draft.meant if not writer or writer.answers or messages[at - 1].role != "tool"]


def _perturbed(draft: Draft | Reject, perturb: Perturber) -> Draft | Reject:
    """Return a draft with the perturbations that change its tools, which come after all wording."""
    if isinstance(draft, Reject):
        return draft
    dialogue = with_provenance(perturb(draft.dialogue), perturbations=tuple(perturb.applied))
    return draft.model_copy(update={"dialogue": dialogue})


def _goes_to_model(task: Task, share: float) -> bool:
    """Evenly spread, so that the share is exact, and in twos, so that twins have one writer."""
    couple = task.number // 2
    return int((couple + 1) * share) > int(couple * share)
