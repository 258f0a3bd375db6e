"""Each of the loop's other methods beside its absence, on what it is meant to improve."""

import csv
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import yaml
from arms import last_round
from measuring import kept, kept_scores, shown_gain, trained_on, turn_scores
from setting import BENCHMARKS, CONFIG, Setting, dialogues_of

import toolhone
from loops.evaluation.measures import Score
from loops.evaluation.metrics import evaluate_model
from loops.evolution.ledger import perturbations_affecting
from loops.run.config_file import load_config
from loops.run.folder import RunFolder
from loops.run.round import Round
from loops.run.tables import DIALOGUES, TOOL_INDEX
from loops.settings.experience import SolveSettings
from loops.stages.feedback import SAMPLING_WEIGHTS
from loops.stages.index import tool_splits
from loops.stages.world import simulation_of
from loops.student.experience.few_shot_index import FewShotIndex, solved_example_of
from loops.student.experience.solving import Solution, Solver
from retrieval.search.index import ToolIndex
from reward.features.context import Context
from reward.grading import rules
from reward.grading.history import failure_kind
from reward.model.scorer import RewardModel
from synth.perturbations.table import PERTURBATIONS
from synth.task import Task
from synth.tasks.planning import Planner
from toolchat.records import Case, Dialogue, Grade, Message, Tool

TEST_DIALOGUES, TOKENS, ROUND_SEED = 100, 40_000, 4000
PERTURBED_TASKS = {"interface": 300, "intent": 80, "output": 80, "runtime": 80}
PROMPTED = ["student.model=ibm-granite/granite-4.0-350m", "dialogues=60", "plan.one_voice=false"]
"""The methods that train nothing need a student that can call tools as it comes."""
ONE_ROUND = ["rounds=1", "student.train=null", "evolve.probe_tasks=30", "experience={tools: 3, trials: 10}"]
SEARCH = Tool(
    name="search_web",
    description="Search the web.",
    parameters={"type": "object", "properties": {"query": {"type": "string"}}, "required": ["query"]},
    risk="read",
)


@dataclass(frozen=True)
class Bench:
    """What the methods share: one round in which the untrained student is probed, and the test's turns."""

    trained: Setting
    """For the methods that change what a student is trained on."""

    @cached_property
    def setting(self) -> Setting:
        return replace(self.trained, overrides=[*PROMPTED, *self.trained.overrides])

    @property
    def folder(self) -> Path:
        return self.setting.folder / "methods"

    def run(self, name: str, *changes: str) -> Round:
        folder = RunFolder(self.folder / name)
        toolhone.run(CONFIG, folder.root, self.setting.settings(*ONE_ROUND, *changes))
        return Round(load_config(folder.config), folder, 1)

    @cached_property
    def round(self) -> Round:
        return self.run("run")

    @cached_property
    def bank(self) -> FewShotIndex:
        return FewShotIndex.load(self.round.folder.experience)

    @cached_property
    def dialogues(self) -> list[Dialogue]:
        return self.setting.test(TEST_DIALOGUES).dialogues

    @cached_property
    def openings(self) -> list[Case]:
        return [dialogue.cases()[0] for dialogue in self.dialogues]

    def scores(self, name: str, measure: Callable[[], Sequence[Score]]) -> list[Score]:
        return kept_scores(self.folder / f"{name}.json", measure)

    def with_examples(self, name: str, bank: FewShotIndex | None) -> list[Score]:
        """Return the untrained student's scores on the openings, with this bank's examples in its prompts."""
        cases = self.openings
        prompts = bank.add_examples([(case.tools, case.prompt) for case in cases]) if bank else None

        def measure() -> Iterator[Score]:
            student, asked = self.setting.config.student, cases
            if prompts:
                asked = [
                    case.model_copy(update={"prompt": new}) for case, new in zip(cases, prompts, strict=True)
                ]
            cache = self.setting.folder / "turns.journal"
            attempts = evaluate_model(student, asked, self.setting.config.grading, cache=cache)
            for case, attempt in zip(cases, attempts, strict=True):  # Graded without the examples' values.
                yield _graded(case, attempt.reply and attempt.reply.message)

        return self.scores(name, lambda: list(measure()))


def measure_methods(setting: Setting, names: Sequence[str]) -> None:
    bench = Bench(setting)
    for name in names:
        for line in METHODS[name](bench):
            print(f"{name}, with against without. {line}", flush=True)


def examples(bench: Bench) -> Iterator[str]:
    shown, plain = bench.with_examples("planned", _planned_bank(bench)), bench.with_examples("plain", None)
    yield f"Right first turns: {shown_gain(shown, plain)}"


def exploring(bench: Bench) -> Iterator[str]:
    """The exploring run's bank, against the same without what was explored."""
    explored, planned = (
        bench.with_examples("explored", bench.bank),
        bench.with_examples("planned", _planned_bank(bench)),
    )
    count = sum(example.is_explored for example in bench.bank.examples)
    yield f"Right first turns, with {count} explored examples: {shown_gain(explored, planned)}"


def _planned_bank(bench: Bench) -> FewShotIndex:
    solved = filter(None, map(solved_example_of, bench.round[DIALOGUES]))
    return bench.bank.rebuilt_from(solved, bench.round.config.experience.per_tool)


def voting(bench: Bench) -> Iterator[str]:
    """Five samples, their votes and the reward model, against the greedy reply. Neither has examples."""
    model = RewardModel.load(bench.round.folder.model)
    solver = Solver(bench.setting.config.student, SolveSettings(), None, model)

    def measure() -> list[Score]:
        solutions = solver.solve([Context(case.tools, case.prompt) for case in bench.openings])
        return [_graded(case, _reply_of(each)) for case, each in zip(bench.openings, solutions, strict=True)]

    voted, plain = bench.scores("voted", measure), bench.with_examples("plain", None)
    yield f"Right first turns: {shown_gain(voted, plain)}"


def no_tool(bench: Bench) -> Iterator[str]:
    """Common knowledge is to be answered rightly, with no call. For a made-up place, a search is due."""
    with Path(__file__).with_name("knowledge_questions.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    contexts = [Context((SEARCH,), (Message(role="user", content=row["question"]),)) for row in rows]

    def measure(*, is_on: bool) -> Iterator[Score]:
        solver = Solver(bench.setting.config.student, SolveSettings(own_knowledge=is_on))
        for row, solution in zip(rows, solver.solve(contexts), strict=True):
            reply = _reply_of(solution) or Message(role="assistant")
            is_known = any(
                answer.lower() in reply.content.lower() for answer in (row["answer"] or "\0").split("|")
            )
            yield Score(row["question"], "", is_known if row["answer"] else bool(reply.calls))

    on, off = (
        bench.scores(f"no-tool-{flag}", lambda flag=flag: list(measure(is_on=flag))) for flag in (True, False)
    )
    yield f"Searches only where it must: {shown_gain(on, off)}"


def routes(bench: Bench) -> Iterator[str]:
    """Each read gets a twin that costs a fifth as much. Both are on offer, and either is right."""
    spec = yaml.safe_load((BENCHMARKS / "worlds" / bench.setting.name / "openapi.yaml").read_bytes())
    reads = {path: item["get"] for path, item in spec["paths"].items() if "get" in item}
    spec["paths"] |= {
        f"/v2{path}": {"get": read | {"operationId": f"{read['operationId']}_v2"}}
        for path, read in reads.items()
    }
    costs = {f"{read['operationId']}_v2": {"cost": 0.2} for read in reads.values()}
    files = {"tools": spec, "overlay": {"tools": costs}}
    bench.folder.mkdir(parents=True, exist_ok=True)
    for key, document in files.items():
        (bench.folder / f"{key}.yaml").write_text(yaml.safe_dump(document))
    paths = (f"{key}={json.dumps(str(bench.folder / f'{key}.yaml'))}" for key in files)
    round = bench.run("routed", *paths, "student=null", "experience={tools: 0}")
    tools, learnt = (
        ToolIndex.load(round.setup.path(TOOL_INDEX)).tools,
        FewShotIndex.load(round.folder.experience),
    )
    cases = [
        case.model_copy(update={"tools": tuple(_with_twins(case.tools, tools))})
        for case in bench.openings
        if case.reference.calls and f"{case.reference.calls[0].name}_v2" in tools
    ]

    def measure(bank: FewShotIndex) -> list[tuple[Score, float]]:
        solver = Solver(bench.setting.config.student, SolveSettings(samples=1, temperature=0), bank)
        replies = map(_reply_of, solver.solve([Context(case.tools, case.prompt) for case in cases]))
        return [
            (
                _graded(case, reply),
                sum(tools[call.name].cost for call in (reply.calls if reply else ()) if call.name in tools),
            )
            for case, reply in zip(cases, replies, strict=True)
        ]

    banks = {"routed": replace(learnt, shown=0), "unrouted": replace(learnt, shown=0, routes=())}
    found = [kept(bench.folder / f"{name}.json", partial(measure, bank)) for name, bank in banks.items()]
    means = (f"{fmean(cost for _, cost in own):.2f}" for own in found)
    yield f"Mean cost of a reply's calls: {' against '.join(means)}"
    yield f"Right replies: {shown_gain(*([Score(*score) for score, _ in own] for own in found))}"


def _with_twins(offered: Sequence[Tool], catalogue: dict[str, Tool]) -> Iterator[Tool]:
    for tool in offered:
        yield from (
            catalogue[name].as_offered() for name in (tool.name, f"{tool.name}_v2") if name in catalogue
        )


def edges(bench: Bench) -> Iterator[str]:
    """The evolved run's second student learns from a round under the ledger's weights, with edges or none."""
    setting, evolved = bench.trained, last_round(bench.trained, "evolved")
    round = Round(evolved.config, evolved.folder, 2)
    [weights] = round[SAMPLING_WEIGHTS.from_evolve]
    simulation, index = simulation_of(round, ()), ToolIndex.load(round.setup.path(TOOL_INDEX))
    tested = setting.test(TEST_DIALOGUES).dialogues
    cases = [case for dialogue in tested for case in dialogue.cases() if case.action == "call"]
    scores = []
    for name, own in (("edges", weights.edges), ("no-edges", {})):
        aim = weights.model_copy(update={"edges": own, "seeds": (), "expansions": 0})
        planner = Planner(
            index,
            tool_splits(round),
            "train",
            round.config.plan.model_copy(update={"forward": 0}),
            aim,
            perturb=round.config.perturb,
            world=simulation.world,
        )
        tasks = [task for number in range(80) if isinstance(task := planner.plan(0, 3, number), Task)]
        dialogues = list(filter(None, dialogues_of(simulation, tasks)))
        student = trained_on(setting, dialogues, bench.folder / name, TOKENS, round.student)
        scores.append(bench.scores(name, partial(turn_scores, setting, student, cases)))
    yield f"Right calls, with {len(weights.edges)} weighted edges: {shown_gain(*scores)}"


def perturbed(site: str, bench: Bench) -> Iterator[str]:
    """The fresh run's student learns from one more round, with half perturbed at one site, or with none."""
    setting = bench.trained
    start = last_round(setting, "fresh").student
    kinds = json.dumps({kind.name: int(kind.site == site) for kind in PERTURBATIONS})
    tested = setting.test(PERTURBED_TASKS[site], f"perturb={{share: 1, mixed: 0, kinds: {kinds}}}").dialogues
    cases = [case for dialogue in tested if (case := _telling_turn(dialogue))]
    scores = []
    for name, share in ((site, 0.5), ("unperturbed", 0)):
        simulation = setting.simulation(
            80, f"seed={ROUND_SEED}", f"perturb={{share: {share}, mixed: 0, kinds: {kinds}}}"
        )
        dialogues = list(filter(None, dialogues_of(simulation, simulation.tasks_of("train"))))
        student = trained_on(setting, dialogues, bench.folder / name, TOKENS, start)
        scores.append(bench.scores(f"{name}-on-{site}", partial(turn_scores, setting, student, cases)))
    yield f"Right turns under such perturbations: {shown_gain(*scores)}"


def _telling_turn(dialogue: Dialogue) -> Case | None:
    """Return the turn that a perturbation bears on most: the first, or the one after its result."""
    cases = [case for case in dialogue.cases() if perturbations_affecting(case, dialogue)]
    sites = {change.site for change in dialogue.provenance.perturbations}
    after_results = [case for case in cases if case.prompt[-1].role == "tool"]
    if "runtime" in sites:
        cases = [case for case in after_results if failure_kind(case.prompt[-1].content)]
    return next(iter(after_results[-1:] if "output" in sites else cases), None)


def _reply_of(solution: object) -> Message | None:
    return solution.reply if isinstance(solution, Solution) else None


def _graded(case: Case, reply: Message | None) -> Score:
    grade = rules.grade(case, reply, rules.BY_RULE_ALONE) if reply else None
    return Score(case.dialogue_id, case.id, isinstance(grade, Grade) and grade.correct)


METHODS: dict[str, Callable[[Bench], Iterator[str]]] = {
    "examples": examples,
    "exploring": exploring,
    "voting": voting,
    "no-tool": no_tool,
    "routes": routes,
    "edges": edges,
    **{site: partial(perturbed, site) for site in PERTURBED_TASKS},
}
