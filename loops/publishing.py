"""A run's dataset and models, packed as the folders that the Hub gets."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from data_cards.hub.cards import Cards, Product, repos_of
from data_cards.hub.parquet import DatasetPart, write_parts
from data_cards.hub.scan import UploadScan
from data_cards.hub.upload import CONTENTS, Contents, HubRepository, Published
from loops.environment.folder import FOLDER, write_environment
from loops.environment.loading import stored_tasks_of
from loops.executors.slurm.queue import check_no_jobs
from loops.exports import export_edits
from loops.reporting import load_report_data
from loops.review.store import ReviewStore
from loops.run.config import Config
from loops.run.files import explaining_a_full_disk, file_digests, write_lines, write_rows
from loops.run.folder import RunFolder
from loops.run.imported_text import ImportedSource, imports_of, roles_by_treatment
from loops.run.stored_secrets import redactor_for
from loops.student.serving import serve_command
from toolchat.errors import InputError
from toolchat.formats.documents import dump_yaml
from toolchat.models.templates.source import PRELUDES
from toolchat.privacy.settings import PrivacySettings
from toolchat.progress import console
from toolchat.records import Split

PERSONAL_DATA = "personal-data"
"""Among what is allowed."""
_KEYS_SHOWN = 5
_LISTING = "personal_data.jsonl"


@dataclass(frozen=True)
class Release:
    repo: str
    licence: str
    is_public: bool
    allowed: Sequence[str]
    is_dry: bool
    has_evaluation_files: bool = False
    """Whether the user's own validation and test files are published."""


def publish_run(config: Config, folder: RunFolder, release: Release) -> list[Published]:
    """Pack and check a run's dataset and models in `RUN/hub`, and upload them unless it is a dry run."""
    export_edits(config, folder)
    with explaining_a_full_disk(folder.root), folder.locked():
        check_no_jobs(folder)
        report = load_report_data(config, folder)
        if ReviewStore(folder, config.review).report().verdicts != report.run.review.verdicts:
            remedy = f"Take them in with `toolhone run {folder.config} --out {folder.root}`."
            raise InputError(
                folder.root, "reviewers' verdicts have come in since its data was written", remedy
            )
        withheld = [] if release.has_evaluation_files else list(config.held_out.files)
        imports = [found for found in imports_of(config, folder) if found.split not in withheld]
        _check_imports(imports, config, folder, release)
        scan = UploadScan(config.privacy or PrivacySettings())
        with folder.outputs.writing_folder(folder.hub) as root:
            products = _write_hub_folders(
                Cards(report, release.repo, release.licence, withheld), imports, config, folder, scan, root
            )
            scan.read_files(root)
            _check_no_credentials(scan, release.allowed)
            is_scrubbed = not roles_by_treatment(imports)["raw"]
            for product in products:
                contents = Contents(files=file_digests(root / product), is_scrubbed=is_scrubbed)
                (root / product / CONTENTS).write_text(contents.model_dump_json(indent=1), encoding="utf-8")
            if finds := [value._asdict() | {"place": place} for value, place in scan.personal.items()]:
                write_rows(root / _LISTING, finds)
        _check_personal_data(scan, imports, folder.hub / _LISTING, release)
        if withheld:
            console.print(
                f"Left out your own {' and '.join(withheld)} dialogues, and the pairs made from them. "
                "--with-evaluation-files publishes them."
            )

        repos = repos_of(release.repo)
        targets = [
            Published(
                repo=repos[product],
                kind="dataset" if product == "dataset" else "model",
                folder=folder.hub / product,
            )
            for product in products
        ]
        if release.is_dry:
            return targets
        repositories = [HubRepository(target, release.is_public) for target in targets]
        for repository in repositories:  # Nothing goes up unless all of it may.
            repository.create_or_check()
            _check_history(repository, report.last_round, withheld, imports)
        return [repository.upload(report.last_round) for repository in repositories]


def _write_hub_folders(
    cards: Cards,
    imports: Sequence[ImportedSource],
    config: Config,
    folder: RunFolder,
    scan: UploadScan,
    root: Path,
) -> list[Product]:
    """Write a folder with its card for the dataset and for each model, and return their kinds."""
    report, data = cards.data, root / "dataset"
    parts = write_parts(report, data, cards.withheld)
    scan.read_parts(data, parts)
    write_lines(data / "toolhone.yaml", [dump_yaml(report.recipe.config)])
    (data / "tools.jinja").write_bytes((PRELUDES / "tools.jinja").read_bytes())
    simulation = stored_tasks_of(config, folder)
    tasks = len(simulation.tasks) if simulation else 0
    if simulation and tasks:
        write_environment(simulation, data / FOLDER, redactor_for(config, folder))
        scan.read_environment(data / FOLDER, is_made_up=not imports)
    texts: dict[Product, str] = {
        "dataset": cards.dataset(parts, scan.personal_counts, roles_by_treatment(imports), tasks)
    }
    if report.run.best_round:
        shutil.copytree(folder.model, root / "reward")
        texts["reward"] = cards.reward()
    if report.run.best_student:
        shutil.copytree(folder.student, root / "student")
        texts["student"] = cards.student(serve_command(folder.student, repos_of(cards.repo)["student"]))
        if (prompt := folder.data / "system_prompt.txt").exists():
            shutil.copy(prompt, root / "student")
    for product, text in texts.items():
        write_lines(root / product / "README.md", [text.rstrip()])
    return list(texts)


def _check_no_credentials(scan: UploadScan, allowed: Sequence[str]) -> None:
    """Raise if the scan has found a likely API key or password that the user has not allowed."""
    found = {key: place for key, place in scan.keys.items() if key.fingerprint not in allowed}
    if not found:
        return
    (first, place), *others = found.items()
    for key, its_place in others[:_KEYS_SHOWN]:
        console.print(f"{its_place}: a likely {key.kind}, with the fingerprint {key.fingerprint}.")
    cause = f"this holds a likely {first.kind} ({first.text[:4]}…), so nothing was published"
    remedy = (
        "Revoke it, take it out of its source, and run afresh. "
        f"If it is not real, add --allow {first.fingerprint}."
    )
    raise InputError(place, cause + (f". There are {len(others):,} more" if others else ""), remedy)


def _check_imports(
    imports: Sequence[ImportedSource], config: Config, folder: RunFolder, release: Release
) -> None:
    """Refuse text that was never scrubbed. The models have learnt it too, so it cannot be scrubbed now."""
    raw = roles_by_treatment(imports)["raw"]
    is_meant = config.privacy is None and not release.is_public
    if raw and not is_meant and PERSONAL_DATA not in release.allowed:
        cause = f"personal data was not replaced in its {' or its '.join(raw)}, so nothing was published"
        remedy = (
            f"Run again with `privacy` on, in a new --out. If they name nobody, add --allow {PERSONAL_DATA}."
        )
        raise InputError(folder.root, cause, remedy)


def _check_history(
    repository: HubRepository, last_round: int, withheld: Sequence[Split], imports: Sequence[ImportedSource]
) -> None:
    """Refuse to make a repository public if an earlier commit holds what this one keeps out."""
    withheld_files = {
        DatasetPart(config, split).path for config in ("sft", "preferences") for split in withheld
    }
    has_scrubbed = {found.treatment for found in imports} - {"public"} == {"scrubbed"}
    if not (withheld or has_scrubbed):
        return
    for revision, contents in repository.history_to_expose(last_round).items():
        if not withheld_files.isdisjoint(contents.files):
            cause = f"its revision {revision} holds evaluation dialogues, which would become public too"
            remedy = "Name another --repo, or add --with-evaluation-files."
            raise InputError(repository.target.repo, cause, remedy)
        if has_scrubbed and not contents.is_scrubbed:
            cause = f"its revision {revision} may come from unscrubbed text, and would become public too"
            raise InputError(repository.target.repo, cause, "Name another --repo.")


def _check_personal_data(
    scan: UploadScan, imports: Sequence[ImportedSource], listing: Path, release: Release
) -> None:
    """Report likely personal data, and raise if a public release with imported text has any.

    Made-up phone numbers look like real ones, so nothing less is a reason to stop.
    """
    if not scan.personal:
        return
    counts = ", ".join(f"{count:,} {kind}" for kind, count in scan.personal_counts.items())
    if release.is_public and imports and PERSONAL_DATA not in release.allowed:
        cause = f"the run has imported text, and these values may be real people's ({counts})"
        raise InputError(
            listing, cause, f"Read them, then add --allow {PERSONAL_DATA}, or leave out --public."
        )
    console.print(
        f"Values that look like personal data ({counts}) are listed in {listing}, which stays here."
    )
