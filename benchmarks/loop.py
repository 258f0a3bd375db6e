"""Does the loop pay? A student learns from evolved data and from fresh data, at equal training tokens.

python -P benchmarks/loop.py EXPERIMENT --data FOLDER --out OUT [--seed N ...] [--arm ARM] [KEY=VALUE ...]

evolution  task success, asks, refusals and confirmations, and people's dialogues, after three rounds
labels     label checking, with 15% of the labels corrupted
filter     the reward model's top half of a noisy pool, beside a schema filter's half
methods    each of the loop's other methods, beside its absence

Each seed has a world of its own. The other experiments use the first seed's runs. With the same OUT,
nothing that is finished is done again, so seeds and arms can run side by side, and be summed up afterwards.
loop_scores/ has the arms' published scores. With a copy of it as OUT, `evolution` only sums them up.
"""

import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path = [folder for folder in sys.path if Path(folder).resolve() != HERE]  # It would hide `reward`.
sys.path.append(str(HERE / "loop_experiments"))

import argparse
import time

from arms import ARMS, compare_arms
from label_checks import check_corrupted_labels
from methods import METHODS, measure_methods
from noisy_pool import filter_noisy_pool
from setting import Setting

WORLDS = ("library", "courier", "campus")
"""By seed. The loop was developed on `energy`, which `--world` can name."""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("experiment", choices=["evolution", "labels", "filter", "methods"])
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--seed", type=int, action="append", choices=range(len(WORLDS)))
    parser.add_argument("--world")
    parser.add_argument("--arm", choices=ARMS, action="append")
    parser.add_argument("--method", choices=METHODS, action="append")
    parser.add_argument(
        "--half", type=int, choices=[0, 1], default=1, help="of BFCL; 0 is the one that was read"
    )
    parser.add_argument("overrides", nargs="*")
    options, started = parser.parse_intermixed_args(), time.monotonic()
    settings = [
        Setting(options.world or WORLDS[seed], seed, options.out.resolve(), options.overrides)
        for seed in options.seed or range(len(WORLDS))
    ]
    match options.experiment:
        case "evolution":
            compare_arms(settings, options.arm or list(ARMS), options.data)
        case "labels":
            check_corrupted_labels(settings[0], options.data, options.half)
        case "filter":
            filter_noisy_pool(settings[0])
        case "methods":
            measure_methods(settings[0], options.method or list(METHODS))
    print(f"{(time.monotonic() - started) / 60:.1f} minutes")


if __name__ == "__main__":
    main()
