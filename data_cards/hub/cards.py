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
from data_cards.views import view_of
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
    """Passes into a card as it is."""


def _as_text(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    return _MARKUP.sub(r"\\\g<0>", re.sub(r"\s+", " ", str(value)))


def _fenced(text: str, language: str) -> _Markdown:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return _Markdown(f"{fence}{language}\n{text}\n{fence}")


_CARDS = Environment(
    loader=PackageLoader("data_cards"),
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_CARDS.filters |= {"n": "{:,}".format, "verbatim": _Markdown, "fenced": _fenced, "yaml": dump_yaml}


def repos_of(repo: str) -> dict[Product, str]:
    return {"dataset": repo, "reward": f"{repo}-reward", "student": f"{repo}-student"}


@dataclass
class Cards:
    dossier: ReportData
    repo: str
    licence: str
    withheld: Sequence[Split] = ()
    """The splits that are the user's own files, and are not published."""

    def __post_init__(self) -> None:
        self._view = view_of(self.dossier)

    def dataset(
        self, parts: Sequence[DatasetPart], found: dict[str, int], imports: dict[str, list[str]]
    ) -> str:
        """`found` counts the scan's finds by kind. `imports` lists the imported text by its treatment."""
        census: DatasetStats = self._view["census"]
        rows = sum(
            census.dialogues[split] + census.pairs[split] for split in SPLITS if split not in self.withheld
        )
        configs = [
            {
                "config_name": name,
                "data_files": [
                    {"split": each.split, "path": each.path} for each in parts if each.config == name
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
        student = self._on_hub("student") or ANY_CHAT_MODEL
        return self._render(
            "dataset",
            metadata.to_yaml(),
            found=found,
            sought=KINDS_SOUGHT,
            imports=imports,
            chat_model=student,
        )

    def reward(self) -> str:
        run = self.dossier.run
        result = self._result(
            "text-classification", "preferences", reward_model_estimates(run)[run.best_round or 1].share
        )
        metadata = self._model("reward", "reward backbone", [result], tags=[*_TAGS, "reward-model"])
        training = self.dossier.round(run.best_round or 1).training
        return self._render("reward", metadata, training=training)

    def student(self, serve_command: str) -> str:
        run = self.dossier.run
        exam = student_estimates(run, "correct").get(run.best_student or 0)
        results = [self._result("text-generation", "sft", exam.share)] if exam else []
        kinds = {"library_name": "transformers", "pipeline_tag": "text-generation"}
        metadata = self._model("student", "student", results, tags=_TAGS, **kinds)
        return self._render("student", metadata, serve_command=serve_command)

    def _model(self, product: Product, role: str, results: list[EvalResult], **more: Any) -> str:
        return ModelCardData(
            model_name=repos_of(self.repo)[product].partition("/")[2],
            license=self.licence,
            base_model=self._on_hub(role),
            datasets=[self.repo],
            eval_results=results if results and "test" not in self.withheld else None,
            **more,
        ).to_yaml()

    def _result(self, task: str, config: str, accuracy: float) -> EvalResult:
        return EvalResult(
            task, self.repo, self.repo, "accuracy", accuracy, dataset_config=config, dataset_split="test"
        )

    def _on_hub(self, role: str) -> str | None:
        """A folder or a served model has no page there."""
        recipe = self.dossier.recipe
        name, is_served = recipe.model(role) or "", (recipe.config.get(role) or {}).get("base_url")
        return name if _HUB_MODEL.fullmatch(name) and not is_served else None

    def _render(self, product: Product, metadata: str, **facts: Any) -> str:
        repos = {name: _Markdown(each) for name, each in repos_of(self.repo).items()}
        body = _CARDS.get_template(f"{product}.md.jinja").render(
            self._view, repos=repos, licence=self.licence, withheld=self.withheld, **facts
        )
        return f"---\n{metadata}\n---\n\n{body}"
