"""Build each world beside this file, have a student play it, and keep both in the world's made.tar.xz.

python -P benchmarks/worlds/make.py --work FOLDER [NAME ...]

The catalogues and policies are model-written. What is in FOLDER already is not made again.
"""

import argparse
import tarfile
from pathlib import Path

import toolhone

HERE = Path(__file__).resolve().parent
STUDENT = (
    "{model: ibm-granite/granite-4.0-350m, max_tokens: 160, batch_size: 32, bf16: true, temperature: 0.9}"
)
TASKS = {"cycles": 60}
"""The world that is only measured on has more than the usual 40."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, required=True)
    parser.add_argument("names", nargs="*")
    options = parser.parse_args()
    for name in options.names or sorted(spec.parent.name for spec in HERE.glob("*/openapi.yaml")):
        make(HERE / name, options.work.resolve() / name)


def make(source: Path, work: Path) -> None:
    config, world, episodes = HERE / "toolhone.yaml", work / "world", work / "episodes.jsonl"
    settings = [f"tools={source / 'openapi.yaml'}", f"policy={source / 'policy.yaml'}"]
    if not episodes.exists():
        toolhone.build_world(config, world, overrides=settings)
        playing = [f"world={world}", "writer=null", f"student={STUDENT}"]
        toolhone.play_episodes(
            config, episodes, tasks=TASKS.get(source.name, 40), overrides=[*settings, *playing]
        )
    with tarfile.open(source / "made.tar.xz", "w:xz") as archive:
        for path in (world, episodes):
            archive.add(path, path.name, filter=without_owner)


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


if __name__ == "__main__":
    main()
