"""A language model puts a draft's requests and answers in its own words."""

from collections.abc import Sequence
from pathlib import Path

from synth.drafts import Draft, Utterance, with_messages, with_provenance
from synth.prompts import assistant_background, few_shot_prompt
from synth.seeds.examples import Example, SeedExamples
from synth.settings import WriterSettings
from synth.task import Task
from toolchat.identity import seeded
from toolchat.models.chat import ChatResult, Request, RequestFailure
from toolchat.models.client import complete_all
from toolchat.records import Reject

_INSTRUCTIONS = {
    "request": "You reword requests so that they sound like a person typing to an assistant. Keep the "
    "action, and keep every id, number, date and quoted text exactly. Add no details. Never answer the "
    "request.",
    "answer": "You reword an assistant's reports so that they sound natural. Keep every fact, number and "
    "quoted text exactly. Add no details.",
    "fixed": "You translate one line of a conversation. Keep its exact meaning, and every id, number, date "
    "and quoted text. Never answer it.",
}
_EXAMPLES = {
    "request": (
        (
            "Renew loan LN-5521. The number of weeks is 3.",
            "Could you renew loan LN-5521 for another 3 weeks?",
        ),
        ("Can you list the recipes with cuisine Thai? Just the first 5.", "Show me 5 Thai recipes."),
        ("I want to water this plant.", "Please water this plant for me."),
        (
            'Please label parcel 88A-17. The text is "Leave at the gate" and the colour is yellow.',
            'I need a yellow label on parcel 88A-17 that says "Leave at the gate".',
        ),
        (
            "Help me book a telescope. The date is 4 May 2026 and the site is Tenerife.",
            "Book me a telescope at Tenerife on 4 May 2026.",
        ),
    ),
    "answer": (
        ("I checked: the status is overdue and the fine is 4.5.", "It's overdue, with a fine of 4.5."),
        ("Done. The status is watered.", "All done, it has been watered."),
        (
            'I found 2 results: name "Thai curry"; name "Thai soup".',
            'There are 2: "Thai curry" and "Thai soup".',
        ),
    ),
}
_EXAMPLE_WORDS = frozenset(
    "loan weeks recipes thai water watered plant yellow parcel gate telescope tenerife curry soup".split()
)


def reword(
    drafts: Sequence[tuple[Task, Draft]],
    writer: WriterSettings,
    loans: SeedExamples,
    cache: Path | None,
    system_prompt: str = "",
) -> list[Draft | Reject]:
    prepared, requests = [], []
    for plan, draft in drafts:
        rng = seeded(plan.seed, "style")
        [language] = rng.choices(list(writer.languages), list(writer.languages.values()))
        lines = [line for line in draft.lines if line.kind == "request" or writer.answers]
        if language != "English":
            taken = {line.position for line in lines}
            lines += [
                Utterance(position=at, kind="fixed", template_text=message.content)
                for at, message in enumerate(draft.dialogue.messages)
                if message.role in ("user", "assistant") and not message.calls and at not in taken
            ]
        # One set a round, so that all prompts open alike and that opening is computed once.
        lent, tone = loans.sample_examples(seeded(plan.round, "examples")), rng.choice(writer.tones)
        lent += loans.sample_solved(plan.targets[0].name, rng)
        requests += [
            _request(line, system_prompt, tone, language, lent, rng.randrange(2**31)) for line in lines
        ]
        words = tuple(sorted(_EXAMPLE_WORDS.union(*(each.value_words for each in lent))))
        changes = {"lines": tuple(lines), "example_words": words, "language": language}
        prepared.append((plan, draft.model_copy(update=changes)))
    outcomes = iter(complete_all(writer, requests, cache))
    return [
        _with_words(plan, draft, [next(outcomes) for _ in draft.lines], writer.model)
        for plan, draft in prepared
    ]


def _request(
    line: Utterance, system_prompt: str, tone: str, language: str, lent: Sequence[Example], seed: int
) -> Request:
    manner = f" Be {tone}." if tone and line.kind == "request" else ""
    instructions = assistant_background(system_prompt) + _INSTRUCTIONS[line.kind] + manner
    if language != "English":
        # Shown examples in English, a model answers in English.
        cue = f"Translate into {language}:\n{line.template_text}"
        return Request(messages=few_shot_prompt(cue, instructions), seed=seed)
    # The seeds' examples come last, where a model heeds them most.
    borrowed = [(each.brief, each.request) for each in lent if line.kind == "request"]
    examples = [(f"Reword: {stiff}", natural) for stiff, natural in (*_EXAMPLES[line.kind], *borrowed)]
    return Request(
        messages=few_shot_prompt(f"Reword: {line.template_text}", instructions, examples), seed=seed
    )


def _with_words(plan: Task, draft: Draft, outcomes: Sequence[ChatResult], writer: str) -> Draft | Reject:
    messages = list(draft.dialogue.messages)
    for line, outcome in zip(draft.lines, outcomes, strict=True):
        if isinstance(outcome, RequestFailure):
            return Reject(id=plan.id, reason="writer_failed", detail=outcome.reason)
        if outcome.cut_off:
            return Reject(id=plan.id, reason="cut_off", detail=outcome.message.content)
        messages[line.position] = messages[line.position].model_copy(
            update={"content": outcome.message.content}
        )
    dialogue = with_provenance(
        with_messages(draft.dialogue, messages), writer=writer, label_source="model_worded_plan"
    )
    return draft.model_copy(update={"dialogue": dialogue}) if draft.lines else draft
