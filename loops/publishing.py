"""A run's dataset and models, packed as the folders that the Hub gets."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from data_cards.dossier import Dossier
from data_cards.hub.cards import Cards, Product, repos_of
from data_cards.hub.parquet import write_parts
from data_cards.hub.scan import Scan
from data_cards.hub.upload import Published, Repository, list_contents
from loops.config import Config
from loops.dossier import open_dossier
from loops.executors.slurm.queue import check_no_jobs
from loops.files import explaining_a_full_disk, write_lines, write_rows, writing_folder
from loops.folder import RunFolder
from loops.review.desk import Desk
from loops.student.serving import TOOLS_PRELUDE, serve_command
from toolchat.errors import InputError
from toolchat.formats.documents import dump_yaml
from toolchat.privacy.settings import PrivacySettings
from toolchat.progress import console

PERSONAL_DATA = "personal-data"
"""Among what is allowed."""
_KEYS_SHOWN = 5


@dataclass(frozen=True)
class Release:
    repo: str
    licence: str
    is_public: bool
    allowed: Sequence[str]
    is_dry: bool


def publish_run(config: Config, folder: RunFolder, release: Release) -> list[Published]:
    with explaining_a_full_disk(folder.root), folder.locked():
        check_no_jobs(folder)
        dossier = open_dossier(config, folder)
        if Desk(folder, config.review).report().verdicts != dossier.run.review.verdicts:
            remedy = f"Take them in with `toolhone run {folder.config} --out {folder.root}`."
            raise InputError(
                folder.root, "reviewers' verdicts have come in since its data was written", remedy
            )
        scan = Scan(config.privacy or PrivacySettings())
        with writing_folder(folder.hub) as root:
            products = _pack(dossier, folder, release, scan, root)
            scan.read_files(root)
            _check_keys(scan, release.allowed)
            for product in products:
                list_contents(root / product)
        _check_personal_data(scan, dossier, folder.hub / "personal_data.jsonl", release)

        repos = repos_of(release.repo)
        targets = [
            Published(
                repo=repos[each], kind="dataset" if each == "dataset" else "model", folder=folder.hub / each
            )
            for each in products
        ]
        if release.is_dry:
            return targets
        repositories = [Repository(target, release.is_public) for target in targets]
        for repository in repositories:  # Nothing goes up unless all of it may.
            repository.claim()
        return [repository.upload(dossier.last_round) for repository in repositories]


def _pack(dossier: Dossier, folder: RunFolder, release: Release, scan: Scan, root: Path) -> list[Product]:
    cards, data = Cards(dossier, release.repo, release.licence), root / "dataset"
    parts = write_parts(dossier, data)
    scan.read_parts(data, parts)
    write_lines(data / "toolhone.yaml", [dump_yaml(dossier.recipe.config)])
    (data / TOOLS_PRELUDE.name).write_bytes(TOOLS_PRELUDE.read_bytes())
    shutil.copytree(folder.model, root / "reward")
    texts: dict[Product, str] = {
        "dataset": cards.dataset(parts, scan.personal_counts),
        "reward": cards.reward(),
    }
    if dossier.run.best_student:
        shutil.copytree(folder.student, root / "student")
        texts["student"] = cards.student(serve_command(folder.student, repos_of(release.repo)["student"]))
        if (prompt := folder.data / "system_prompt.txt").exists():
            shutil.copy(prompt, root / "student")
    for product, text in texts.items():
        write_lines(root / product / "README.md", [text.rstrip()])
    return list(texts)


def _check_keys(scan: Scan, allowed: Sequence[str]) -> None:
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


def _check_personal_data(scan: Scan, dossier: Dossier, listing: Path, release: Release) -> None:
    """Made-up phone numbers look like real ones, so only imported text in public is a reason to stop."""
    if not scan.personal:
        return
    rows = ({"kind": kind, "text": text, "place": place} for (kind, text), place in scan.personal.items())
    write_rows(listing, rows)
    counts = ", ".join(f"{count:,} {kind}" for kind, count in scan.personal_counts.items())
    if release.is_public and dossier.recipe.has_imported_text and PERSONAL_DATA not in release.allowed:
        cause = f"the run has imported text, and these values may be real people's ({counts})"
        raise InputError(
            listing, cause, f"Read them, then add --allow {PERSONAL_DATA}, or leave out --public."
        )
    console.print(
        f"Values that look like personal data ({counts}) are listed in {listing}, which stays here."
    )
