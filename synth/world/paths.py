"""Where a world's files lie in its folder."""

from pathlib import Path

SETTINGS_FILE = "world.yaml"
CATALOGUE_FILE = "built/catalogue.jsonl"
BUILT_FILE = "built/as_built.json"
ANSWERS_FILE = "built/answers.jsonl"
PHRASEBOOK_FILE = "phrasebook.jsonl"
EXCLUDED_FILE = "excluded.jsonl"
SET_ASIDE_FOLDER = "set_aside"


def is_world(folder: Path) -> bool:
    return (folder / SETTINGS_FILE).is_file()


def world_paths(folder: Path) -> list[Path]:
    """Return the files that say what a world holds and does. Its phrasebook and exclusions grow apart."""
    patterns = (SETTINGS_FILE, "entities/*.yaml", "records/*.jsonl", "tools/*.yaml", "built/*")
    return [path for pattern in patterns for path in visible_files(folder, pattern)]


def visible_files(folder: Path, pattern: str) -> list[Path]:
    """Return the files that match, without the hidden ones that editors and file managers leave."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))
