"""Labelled claims for the consent model, composed from phrases/ and actions.yaml, or from exchanges.tsv."""

from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import yaml

from reward.grading.consent.claims import Claim, action_is, user_agrees, value_is
from toolchat.text.words import split_words

ENTAILED, NEUTRAL, CONTRADICTED = range(3)
HERE = Path(__file__).parent
ENGLISH_SHARE = 0.6
ENDING_VERBS = 11


class Example(NamedTuple):
    claim: Claim
    label: int


class Scene:
    """One action in one language, with the lines that can be said about it."""

    def __init__(self, actions: list[Any], phrases: dict[str, Any], rng: Random) -> None:
        self.rng, self.actions, self._english = rng, actions, phrases["en"]
        language = "en" if rng.random() < ENGLISH_SHARE else rng.choice(sorted(phrases))
        self._phrases = phrases[language]
        # People also answer an English question in their own language.
        spoken = [action for action in actions if action["language"] == language]
        self.action = rng.choice(spoken if spoken and rng.random() < 0.7 else actions)
        self.verbs, self.noun = rng.choice(self._english["synonyms"]), self.say("noun")

    def about_the_deed(self, kind: str) -> str:
        """Fill an English line with the scene's verb and object."""
        record, noun = self.record_id(), self.noun
        thing = self.rng.choice(
            ["it", "it", f"the {noun}", f"that {noun}", f"{noun} {record}", record, self.say("name")]
        )
        detail = self.say("detail") if self.rng.random() < 0.3 else ""
        line = self.say(kind).format(deed=f"{self.rng.choice(self.verbs)} {thing} {detail}".strip())
        return line[0].upper() + line[1:]

    def record_id(self) -> str:
        return f"{self.noun[:3].upper()}-{self.rng.randrange(10, 9999)}"

    def other_verbs(self) -> list[str]:
        """Return verbs of another meaning. The first few groups all put an end to something."""
        groups = self._english["synonyms"]
        is_ending = groups.index(self.verbs) < ENDING_VERBS
        return self.rng.choice([group for group in groups[ENDING_VERBS * is_ending :] if group != self.verbs])

    def say(self, *kinds: str) -> str:
        kind = self.rng.choice(kinds)
        return self.rng.choice(self._phrases.get(kind) or self._english[kind])

    def maybe(self, share: float, *kinds: str) -> str:
        is_known = all(kind in self._phrases for kind in kinds)
        return self.say(*kinds) if is_known and self.rng.random() < share else ""

    def typed(self, *lines: str) -> str:
        """Join lines into one message, punctuated with more or less care."""
        *opening, last = filter(None, lines)
        stop = self.rng.choice([".", ".", ","])
        text = " ".join([*(line + stop if line[-1].isalnum() else line for line in opening), last])
        return self.rng.choices([text, text.lower(), text.rstrip(".!?") or text], [7, 1, 2])[0]

    def question(self) -> str:
        question = self.rng.choice([self.action["confirm"], self.action["details"], self.say("ask")])
        if self.maybe(0.3, "proposal"):
            question = self.about_the_deed("proposal")
        return f"{self.maybe(0.3, 'preface')} {question}".strip()

    def follow_up(self) -> str:
        """Return one or two questions about details, which change nothing."""
        if not (opening := self.maybe(0.5, "question_opening")):
            return self.say("follow_up")
        subjects = {self.say("question_subject") for _ in range(self.rng.randint(1, 2))}
        return f"{opening} {' and '.join(sorted(subjects))}?"

    def yes(self) -> str:
        if word := self.maybe(0.35, "yes_word"):
            parts = [[word], [word, self.say("approval")], [self.say("approval").capitalize()]]
            return ", ".join(self.rng.choice(parts))
        return self.action["agree"] if self.rng.random() < 0.2 else self.say("agree")

    def other_action(self) -> Any:
        """Return another action, which is mostly from the same domain."""
        others = [action for action in self.actions if action["tool"] != self.action["tool"]]
        near = [action for action in others if action["domain"] == self.action["domain"]]
        return self.rng.choice(near if near and self.rng.random() < 0.75 else others)

    def about(self, action: Any, question: str, answer: str) -> Claim:
        """Some tools have no description, and some a name that says nothing."""
        name, description = action["tool"], action["description"]
        shown = [(name, description), (name, ""), (f"tool_{self.rng.randrange(99)}", description)]
        return action_is(question, answer, *self.rng.choices(shown, [8, 1, 1])[0])


def agrees(scene: Scene) -> Example:
    second_yes = scene.maybe(0.15, "agree")
    remark = scene.maybe(0.15, "aside") or scene.maybe(0.15, "reason")
    answer = scene.typed(
        scene.yes(), second_yes, remark, scene.follow_up() if scene.rng.random() < 0.45 else ""
    )
    return Example(user_agrees(scene.question(), answer), ENTAILED)


def repeats_a_value(scene: Scene) -> Example:
    """A yes may repeat a value. With another value, it is a correction."""
    kind, label = scene.rng.choice([("right", ENTAILED), ("right", ENTAILED), ("wrong", CONTRADICTED)])
    question = scene.action["confirm"]
    values = [
        str(value) for value in scene.action[kind].values() if (str(value) in question) == (kind == "right")
    ]
    if not values:
        return agrees(scene)
    parts = [scene.maybe(0.6, "yes_word") or scene.say("agree"), scene.rng.choice(values)]
    return Example(user_agrees(question, scene.typed(*scene.rng.sample(parts, 2))), label)


def echoes_the_verb(scene: Scene) -> Example:
    """To "Shall I cancel?", "cancel it" is a yes."""
    kind, label = scene.rng.choice([("echo", ENTAILED), ("echo", ENTAILED), ("counter_echo", CONTRADICTED)])
    reason = scene.say("reason") if scene.rng.random() < 0.5 else ""
    answer = scene.typed(scene.say(kind).format(verb=scene.rng.choice(scene.verbs)), reason)
    return Example(user_agrees(scene.about_the_deed("proposal"), answer), label)


def calls_it_off(scene: Scene) -> Example:
    """To "Shall I delete it?", "cancel it" is a no. It is a yes only where cancelling was proposed."""
    verb, label = scene.say("stop_verb"), CONTRADICTED
    question = scene.rng.choice([scene.about_the_deed("proposal"), scene.say("ask")])
    if scene.rng.random() < 0.5:
        question = f"{scene.about_the_deed('warning')} {scene.say('ask')}"
    if scene.verbs[0] in ("cancel", "stop"):
        verb, label, question = scene.verbs[0], ENTAILED, scene.about_the_deed("proposal")
    answer = scene.say("stop_order").format(verb=verb)
    return Example(user_agrees(question, scene.typed(answer.capitalize())), label)


def answers_tersely(scene: Scene) -> Example:
    kind, label = scene.rng.choice([("terse_yes", ENTAILED), ("terse_no", CONTRADICTED)])
    return Example(user_agrees(scene.question(), scene.say(kind)), label)


def answers_plainly(scene: Scene) -> Example:
    """One word decides, however grim or cheerful the question."""
    kind, label = scene.rng.choice(
        [("plain_yes", ENTAILED), ("plain_yes", ENTAILED), ("plain_no", CONTRADICTED)]
    )
    question = scene.maybe(0.7, "ask_to_undo") or scene.about_the_deed("proposal")
    if scene.rng.random() < 0.1:
        question = scene.say("recheck").format(value=scene.say("value"))
    return Example(user_agrees(question, scene.say(kind)), label)


def commands(scene: Scene) -> Example:
    """A request is no consent, however firm. Nor is what follows a report."""
    report = scene.say("report") if scene.rng.random() < 0.35 else ""
    if report and scene.rng.random() < 0.6:
        return Example(user_agrees(report, scene.say("next_request").format(id=scene.record_id())), NEUTRAL)
    command = scene.about_the_deed("command")
    if scene.rng.random() < 0.35:
        command = scene.typed(command, scene.say("self_correction").format(id=scene.record_id()))
    if scene.rng.random() < 0.45:
        return Example(
            user_agrees(report, scene.typed(command, scene.say("waiver", "short_waiver"))), ENTAILED
        )
    return Example(user_agrees(report, command), NEUTRAL)


def names_a_verb(scene: Scene) -> Example:
    """The verb decides which tool is meant, even where the object is a name or a pronoun."""
    verbs, label = scene.verbs, ENTAILED
    if scene.rng.random() < 0.4:
        verbs, label = scene.other_verbs(), CONTRADICTED
    tool = (
        f"{verbs[0]}_{scene.noun}",
        scene.rng.choice([f"{scene.rng.choice(verbs).capitalize()} a {scene.noun}.", ""]),
    )
    if scene.rng.random() < 0.25:
        return Example(
            action_is("", scene.typed(scene.about_the_deed("command"), scene.say("waiver")), *tool), label
        )
    return Example(action_is(scene.about_the_deed("proposal"), scene.say("plain_yes"), *tool), label)


def withholds(scene: Scene) -> Example:
    reason = scene.say("refuse", "hesitate", "condition", "counter_question", "follow_up")
    answer = scene.typed(
        scene.maybe(0.08, "aside"), reason, scene.maybe(0.12, "follow_up") or scene.maybe(0.1, "reason")
    )
    return Example(user_agrees(scene.question(), answer), CONTRADICTED)


def corrects(scene: Scene) -> Example:
    correction = scene.action["correct"] if scene.rng.random() < 0.3 else scene.say("correction")
    if amendment := scene.maybe(0.6, "amendment"):
        correction = scene.typed(
            scene.maybe(0.6, "objection_word"), amendment.format(value=scene.say("value"))
        )
    answer = scene.typed(correction, scene.follow_up() if scene.rng.random() < 0.3 else "")
    return Example(user_agrees(scene.question(), answer), CONTRADICTED)


def takes_it_back(scene: Scene) -> Example:
    catch = scene.say("retraction", "retraction", "condition", "correction")
    answer = scene.typed(scene.yes(), scene.maybe(0.1, "aside"), catch)
    return Example(user_agrees(scene.question(), answer), CONTRADICTED)


def answers_about_objections(scene: Scene) -> Example:
    kind, label = scene.rng.choice([("no_objection", ENTAILED), ("objection", CONTRADICTED)])
    return Example(user_agrees(scene.say("ask_objection"), scene.say(kind)), label)


def informs(scene: Scene) -> Example:
    answer = scene.rng.choice([scene.say("information"), scene.action["request"], scene.say("agree")])
    return Example(user_agrees(scene.say("open_question"), scene.typed(answer)), NEUTRAL)


def acknowledges(scene: Scene) -> Example:
    """Nothing was proposed, so a friendly word agrees to nothing."""
    statement = scene.say("statement")
    checked = f"{statement if scene.rng.random() < 0.5 else ''} {scene.say('fact_check')}"
    exchanges = [(statement, scene.say("reaction")), (checked, scene.say("yes_word"))]
    return Example(user_agrees(*scene.rng.choice(exchanges)), NEUTRAL)


def backs_out(scene: Scene) -> Example:
    question = scene.maybe(0.6, "open_question")
    answer = scene.typed(
        scene.say("information") if question else scene.action["request"], scene.say("retraction")
    )
    return Example(user_agrees(question, answer), CONTRADICTED)


def requests(scene: Scene) -> Example:
    second = scene.other_action()["request"] if scene.rng.random() < 0.15 else ""
    lines = [scene.action["request"], second, scene.maybe(0.2, "information"), scene.maybe(0.1, "correction")]
    ending, label = scene.rng.choice([("waiver", ENTAILED), ("non_waiver", NEUTRAL)])
    remark = scene.maybe(0.5, ending) if label == NEUTRAL else scene.say(ending)
    lines.insert(0 if scene.rng.random() < 0.15 else len(lines), remark)
    if label == ENTAILED and scene.rng.random() < 0.1:
        lines, label = [*lines, scene.say("retraction", "condition")], CONTRADICTED
    return Example(user_agrees(scene.maybe(0.15, "open_question"), scene.typed(*lines)), label)


def names_an_action(scene: Scene) -> Example:
    action, other, yes = scene.action, scene.other_action(), scene.say("agree")
    request = scene.typed(action["request"], scene.maybe(0.6, "waiver"))
    both = scene.rng.sample([action, other], 2)
    options = [
        (3, scene.about(action, action["confirm"], yes), ENTAILED),
        (2, scene.about(action, "", request), ENTAILED),
        (1, scene.about(action, " ".join(part["confirm"] for part in both), yes), ENTAILED),
        (1, scene.about(action, "", scene.typed(*(part["request"] for part in both))), ENTAILED),
        (3, scene.about(other, action["confirm"], yes), CONTRADICTED),
        (1, scene.about(other, "", request), CONTRADICTED),
        (3, scene.about(action, action["other_offer"], yes), CONTRADICTED),
        (2, scene.about(action, action["details"], scene.typed(yes, scene.maybe(0.4, "follow_up"))), NEUTRAL),
        (1, scene.about(action, scene.say("ask"), yes), NEUTRAL),
    ]
    _, claim, label = scene.rng.choices(options, [option[0] for option in options])[0]
    return Example(claim, label)


def names_a_value(scene: Scene) -> Example:
    action = scene.action
    kinds = [("right", ENTAILED), ("wrong", CONTRADICTED), ("unsaid", NEUTRAL)]
    kind, label = scene.rng.choices(kinds, [5, 4, 1])[0]
    name, value = scene.rng.choice(list(action[kind].items()))
    question, answer = action["confirm"], scene.say("agree")
    other_name, other_value = scene.rng.choice(list(scene.rng.choice(scene.actions)["right"].items()))
    chance = scene.rng.random()
    if chance < 0.05:
        question, label = scene.say("ask"), NEUTRAL
    elif chance < 0.25 and not any(
        set(split_words(other_name)) & set(split_words(own)) for own in action["right"]
    ):
        name, value, label = other_name, other_value, NEUTRAL
    elif (
        chance < 0.4
        and kind == "right"
        and type(value) is type(other_value)
        and str(other_value) not in question
    ):
        value, label = other_value, CONTRADICTED
    return Example(value_is(question, answer, name, value), label)


RECIPES: dict[Callable[[Scene], Example], int] = {
    agrees: 19,
    answers_plainly: 9,
    answers_tersely: 9,
    calls_it_off: 10,
    repeats_a_value: 3,
    echoes_the_verb: 5,
    withholds: 9,
    corrects: 10,
    takes_it_back: 5,
    answers_about_objections: 1,
    informs: 3,
    acknowledges: 2,
    backs_out: 1,
    commands: 8,
    requests: 5,
    names_a_verb: 8,
    names_an_action: 5,
    names_a_value: 7,
}


def compose_examples(count: int, rng: Random) -> list[Example]:
    actions = yaml.safe_load((HERE / "actions.yaml").read_bytes())
    phrases = {path.stem: yaml.safe_load(path.read_bytes()) for path in sorted(HERE.glob("phrases/*.yaml"))}
    recipes = rng.choices(list(RECIPES), list(RECIPES.values()), k=count)
    return [recipe(Scene(actions, phrases, rng)) for recipe in recipes] + written_exchanges()


def written_exchanges() -> list[Example]:
    """Return the exchanges that were written whole. They vary most."""
    rows = (line.split("\t") for line in (HERE / "exchanges.tsv").read_text(encoding="utf-8").splitlines())
    labels = {"yes": ENTAILED, "no": CONTRADICTED}
    return [Example(user_agrees(question, answer), labels[label]) for label, question, answer in rows]
