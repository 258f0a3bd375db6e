"""Each repository's README.md: the Hub's metadata, then the run's facts as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from huggingface_hub import DatasetCardData, EvalResult, ModelCardData
from jinja2 import Environment, PackageLoader, StrictUndefined

from data_cards.dataset_stats import DatasetStats
from data_cards.estimates import reward_model_estimates, student_estimates
from data_cards.hub.parquet import DatasetPart
from data_cards.hub.scan import KINDS_SOUGHT
from data_cards.report_data import SPLITS, ReportData
from data_cards.views import template_variables
from toolchat.formats.documents import dump_yaml
from toolchat.records import Split

Product = Literal["dataset", "reward", "student"]
ANY_CHAT_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
_TAGS = ["toolhone", "function-calling", "tool-use", "synthetic"]
_SIZES = {
    "n<1K": 1e3,
    "1K<n<10K": 1e4,
    "10K<n<100K": 1e5,
    "100K<n<1M": 1e6,
    "1M<n<10M": 1e7,
    "10M<n<100M": 1e8,
}
_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_HUB_MODEL = re.compile(r"\w[\w.-]*/\w[\w.-]*")


class _Markdown(str):
    """Text that is already Markdown, and is not escaped."""


def _escape_markdown(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(value)))


def _code_block(text: str, language: str) -> _Markdown:
    """Return the text as a fenced code block, with a fence longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return _Markdown(f"{fence}{language}\n{text}\n{fence}")


_CARDS = Environment(
    loader=PackageLoader("data_cards.hub", "."),
    finalize=_escape_markdown,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_CARDS.filters |= {"n": "{:,}".format, "verbatim": _Markdown, "fenced": _code_block, "yaml": dump_yaml}


def repos_of(repo: str) -> dict[Product, str]:
    """Return the Hub ids of the dataset, the reward model and the student, given the dataset's."""
    return {"dataset": repo, "reward": f"{repo}-reward", "student": f"{repo}-student"}


@dataclass
class Cards:
    data: ReportData
    repo: str
    licence: str
    withheld: Sequence[Split] = ()
    """The splits that are the user's own files, and are not published."""

    def __post_init__(self) -> None:
        self._variables = template_variables(self.data)

    def dataset(
        self, parts: Sequence[DatasetPart], found: dict[str, int], imports: dict[str, list[str]], tasks: int
    ) -> str:
        """Return the dataset's card.

        `found` counts the personal data that the scan found, by kind. `imports` lists the imported text by
        how it was treated. `tasks` counts those of its environment.
        """
        stats: DatasetStats = self._variables["stats"]
        rows = sum(
            stats.dialogues[split] + stats.pairs[split] for split in SPLITS if split not in self.withheld
        )
        configs = [
            {
                "config_name": name,
                "data_files": [
                    {"split": part.split, "path": part.path} for part in parts if part.config == name
                ],
                **({"default": True} if name == "sft" else {}),
            }
            for name in dict.fromkeys(part.config for part in parts)
        ]
        metadata = DatasetCardData(
            pretty_name=self.repo.partition("/")[2],
            license=self.licence,
            task_categories=["text-generation"],
            size_categories=[next((name for name, bound in _SIZES.items() if rows < bound), "100M<n<1B")],
            tags=[*_TAGS, "trl"],
            configs=configs,
        )
        student = self._hub_id_of("student") or ANY_CHAT_MODEL
        return self._render(
            "dataset",
            metadata.to_yaml(),
            found=found,
            sought=KINDS_SOUGHT,
            imports=imports,
            chat_model=student,
            tasks=tasks,
        )

    def reward(self) -> str:
        run = self.data.run
        result = self._eval_result(
            "text-classification", "preferences", reward_model_estimates(run)[run.best_round or 1].share
        )
        metadata = self._model_metadata("reward", "reward backbone", [result], tags=[*_TAGS, "reward-model"])
        training = self.data.round(run.best_round or 1).training
        return self._render("reward", metadata, training=training)

    def student(self, serve_command: str) -> str:
        run = self.data.run
        accuracy = student_estimates(run, "correct").get(run.best_student or 0)
        results = [self._eval_result("text-generation", "sft", accuracy.share)] if accuracy else []
        usage = {"library_name": "transformers", "pipeline_tag": "text-generation"}
        metadata = self._model_metadata("student", "student", results, tags=_TAGS, **usage)
        return self._render("student", metadata, serve_command=serve_command)

    def _model_metadata(self, product: Product, role: str, results: list[EvalResult], **more: Any) -> str:
        return ModelCardData(
            model_name=repos_of(self.repo)[product].partition("/")[2],
            license=self.licence,
            base_model=self._hub_id_of(role),
            datasets=[self.repo],
            eval_results=results if results and "test" not in self.withheld else None,
            **more,
        ).to_yaml()

    def _eval_result(self, task: str, config: str, accuracy: float) -> EvalResult:
        return EvalResult(
            task, self.repo, self.repo, "accuracy", accuracy, dataset_config=config, dataset_split="test"
        )

    def _hub_id_of(self, role: str) -> str | None:
        """Return the Hub id of the model with this role, or None for a local folder or a served model."""
        recipe = self.data.recipe
        name, is_served = recipe.model(role) or "", (recipe.config.get(role) or {}).get("base_url")
        return name if _HUB_MODEL.fullmatch(name) and not is_served else None

    def _render(self, product: Product, metadata: str, **variables: Any) -> str:
        """Return a whole card: the YAML header, then the product's template filled in."""
        repos = {name: _Markdown(repo) for name, repo in repos_of(self.repo).items()}
        body = _CARDS.get_template(f"{product}.md.jinja").render(
            self._variables, repos=repos, licence=self.licence, withheld=self.withheld, **variables
        )
        return f"---\n{metadata}\n---\n\n{body}"
