"""Kill runs with KILL, TERM and INT at seeded moments in every stage, resume them, and compare their data.

    python -P benchmarks/chaos.py --out /tmp/chaos           # 30 moments, over two runs
    python -P benchmarks/chaos.py --out /tmp/chaos --short   # 3 moments in one small run, as the tests do

The language models are a scripted server, which sees every request that is repeated. The embedder, the reward
network and the student are real, the last two with small random weights. It reads /proc, and so needs Linux.
"""

import argparse
import hashlib
import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from pathlib import Path
from random import Random
from typing import NamedTuple

from loops.executors.slurm.steps import JobStep, steps_of
from loops.run.config import Config
from loops.run.folder import RunFolder
from toolchat.identity import seeded

CATALOGUE = Path(__file__).parents[1] / "examples" / "catalogue.yaml"
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
SHARDS, WORKERS, CONCURRENCY = 4, 2, 2
MAX_SECONDS_TO_STOP = 12
SHORT_STEPS = ("01-write", "01-sample", "01-train")


class Moment(NamedTuple):
    step: str
    fraction: float
    """Of the step's requests or, if it makes none, of its time."""
    signal: signal.Signals


class Extent(NamedTuple):
    """Of a step, undisturbed."""

    seconds: float
    requests: int


class Blow(NamedTuple):
    signal: signal.Signals
    step: str
    """Where the run was."""
    seconds: float
    """Until its last process had gone."""
    orphans: int
    requests: int
    """That the server had seen by then."""


class Server(ThreadingHTTPServer):
    """Each reply depends on its request alone."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests: list[str] = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """Its clients get killed."""


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        request = json.loads(body)
        if request["max_tokens"] > 1:  # The others only check that the server is there.
            self.server.requests.append(body)
        said = request["messages"][-1]["content"] or ""
        drafts = re.findall(r"^(\d+ (?:user|assistant)): (.*)$", said.replace('"', ""), re.MULTILINE)
        replies = {
            "writer": [json.dumps(dict(drafts))],
            "student": ["Which one do you mean?", "I cannot do that.", "Done."],
            "judge": ["Verdict: both", "Verdict: neither"],
        }
        reply = {"message": {"content": seeded(body).choice(replies[request["model"]])}}
        time.sleep(0.02)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [reply]}).encode())

    def log_message(self, *_: object) -> None:
        pass


class Trial:
    """One run folder, and the launches that fill it."""

    def __init__(self, root: Path, settings: dict, server: Server) -> None:
        self.root, self.server, self.config = root, server, root.with_suffix(".yaml")
        self.config.write_text(json.dumps(settings))
        self.steps = {step.name: step for step in steps_of(Config.model_validate(settings), RunFolder(root))}
        self.requests = server.requests = []

    def finish(self) -> dict[str, Extent]:
        process, extents = self._launch(), {}
        for name, step in self.steps.items():
            self._await(lambda step=step: self._has_begun(step), process)
            started, seen = time.monotonic(), len(self.requests)
            self._await(lambda step=step: is_done(step), process)
            extents[name] = Extent(time.monotonic() - started, len(self.requests) - seen)
        if process.wait():
            sys.exit(f"The run failed. See {self.root}.log.")
        return extents

    def set_up_alone(self) -> None:
        process = self._launch("--set", "workers=1")
        self._await(lambda: self._has_begun(self.steps["01-plan"]), process)
        process.kill()
        process.wait()

    def strike(self, moment: Moment, extent: Extent) -> Blow:
        process, step = self._launch(), self.steps[moment.step]
        self._await(lambda: self._has_begun(step), process)
        if extent.requests:
            due = len(self.requests) + moment.fraction * extent.requests
            self._await(lambda: len(self.requests) > due or is_done(step), process)
        else:
            time.sleep(moment.fraction * extent.seconds)
        ahead = list(self.steps)[list(self.steps).index(moment.step) :]
        at = next((name for name in ahead if not is_done(self.steps[name])), "the end")
        # Ctrl-C reaches the whole process group. The others reach one process, whose children must follow.
        (os.killpg if moment.signal == signal.SIGINT else os.kill)(process.pid, moment.signal)
        struck = time.monotonic()
        while (
            process.poll() is None or self._processes()
        ) and time.monotonic() < struck + MAX_SECONDS_TO_STOP:
            time.sleep(0.02)
        for pid in (orphans := self._processes()):
            os.kill(pid, signal.SIGKILL)
        return Blow(moment.signal, at, time.monotonic() - struck, len(orphans), len(self.requests))

    def products(self) -> dict[str, str]:
        patterns = (
            "data/*",
            "model/*",
            "student/*.safetensors",
            "experience/*",
            "review/*.jsonl",
            "ledger.txt",
        )
        files = (file for pattern in patterns for file in self.root.glob(pattern))
        return {
            str(file.relative_to(self.root)): hashlib.sha256(file.read_bytes()).hexdigest() for file in files
        }

    def _launch(self, *options: str) -> subprocess.Popen:
        command = [sys.executable, "-P", "-m", "toolhone", "run", self.config, "--out", self.root, *options]
        with self.root.with_suffix(".log").open("a") as log:
            environment = os.environ | {"CHAOS_RUN": str(self.root)}
            return subprocess.Popen(command, stdout=log, stderr=log, env=environment, start_new_session=True)

    def _has_begun(self, step: JobStep) -> bool:
        if step.stage:
            return step.stage.folder(step.round).path.exists()
        return is_done(list(self.steps.values())[list(self.steps).index(step.name) - 1])

    def _await(self, condition, process: subprocess.Popen) -> None:
        while not condition():
            if process.poll() is not None and not condition():
                sys.exit(f"The run ended early. See {self.root}.log.")
            time.sleep(0.002)

    def _processes(self) -> list[int]:
        """All that this run has started, whoever their parents are by now."""
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                found += [int(path.parent.name)] * (f"CHAOS_RUN={self.root}\0".encode() in path.read_bytes())
        return found


def is_done(step: JobStep) -> bool:
    return len(step.marked()) == len(step.shards)


def settings_for(out: Path, server: Server, *, is_short: bool) -> dict:
    served = {"base_url": f"http://127.0.0.1:{server.server_port}/v1", "concurrency": CONCURRENCY}
    settings = {
        "tools": [str(CATALOGUE.resolve())],
        "rounds": 1,
        "dialogues": 32,
        "workers": WORKERS,
        "held_out": {"validation_dialogues": 6, "test_dialogues": 6},
        "writer": {"model": "writer", "answers": False, "values": not is_short, **served},
        "student": {"model": "student", **served},
        "judge": {"model": "judge", **served},
        "grading": {"entailment_model": None},
        "reward": {"backbone": tiny_model(out, "encoder"), "max_length": 128, "checkpoint_steps": 3},
        "experience": None,
        "evolve": {"probe_tasks": 0},
    }
    settings["reward"] |= {"engine": "torch"} if is_short else {"ranks": 2, "zero_stage": 2, "epochs": 3}
    if is_short:
        return settings
    calls = [{"name": "get_order", "arguments": {"order_id": f"ORD-{number}"}} for number in range(100, 108)]
    seeds = (
        [
            {"role": "user", "content": f"Where has {call['arguments']['order_id']} got to?"},
            {"role": "assistant", "function_call": call},
        ]
        for call in calls
    )
    (out / "seeds.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in seeds))
    lessons = {"token_budget": 20_000, "batch_size": 1, "checkpoint_steps": 4}
    return settings | {
        "rounds": 2,
        "split": "conversations",
        "seed_dialogues": [str(out / "seeds.jsonl")],
        "student": {
            "model": tiny_model(out, "decoder"),
            "share": 0.05,
            "max_tokens": 4,
            "cut_off_limit": None,
            "train": lessons,
        },
        "extra_students": [settings["student"]],
        "experience": {"tools": 1, "tries": 1},
        "evolve": {"probe_tasks": 6, "episodes": 2},
    }


def tiny_model(out: Path, kind: str) -> str:
    from transformers import AutoConfig, AutoModel, AutoModelForCausalLM, AutoTokenizer, set_seed

    name, family, own = {
        "encoder": ("cross-encoder/ms-marco-MiniLM-L6-v2", AutoModel, {}),
        "decoder": (
            "HuggingFaceTB/SmolLM2-135M-Instruct",
            AutoModelForCausalLM,
            {"num_key_value_heads": 2, "head_dim": 16},
        ),
    }[kind]
    set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    family.from_config(AutoConfig.from_pretrained(name, **sizes, **own)).float().save_pretrained(out / kind)
    AutoTokenizer.from_pretrained(name).save_pretrained(out / kind)
    return str(out / kind)


def draw_moments(steps: dict[str, JobStep], count: int, rng: Random) -> list[Moment]:
    """Each kind of step takes its turn, in one of its rounds, and a repeated kind gets another signal."""
    kinds = list(dict.fromkeys(step.kind for step in steps.values()))
    rng.shuffle(kinds)
    return [
        Moment(
            rng.choice([name for name, step in steps.items() if step.kind == kind]),
            rng.uniform(0, 0.7),
            SIGNALS[(kinds.index(kind) + at // len(kinds)) % len(SIGNALS)],
        )
        for at, kind in zip(range(count), cycle(kinds))
    ]


def repeats(trial: Trial, blows: list[Blow], undisturbed: Trial) -> list[int]:
    """For each blow, the requests before it that were paid for again."""
    extra, counts = Counter(trial.requests) - Counter(undisturbed.requests), []
    for start, blow in zip([0, *(each.requests for each in blows)], blows, strict=False):
        own = (
            Counter(trial.requests[start : blow.requests]) & Counter(trial.requests[blow.requests :]) & extra
        )
        counts.append(own.total())
        extra -= own
    counts[-1] += extra.total()
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, required=True, help="a new or empty folder")
    parser.add_argument("--moments", type=int, default=30)
    parser.add_argument("--runs", type=int, default=2, help="each is resumed after each of its moments")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--short", action="store_true")
    options = parser.parse_args()
    out, server, rng = options.out.resolve(), Server(), Random(options.seed)
    out.mkdir(parents=True, exist_ok=True)
    if any(out.iterdir()):
        parser.error(f"{out} is not empty")
    settings = settings_for(out, server, is_short=options.short)

    whole = undisturbed = Trial(out / "one-shard", settings, server)
    extents, problems = whole.finish(), []
    settings["shards"] = SHARDS
    if not options.short:
        undisturbed = Trial(out / "undisturbed", settings, server)
        extents = undisturbed.finish()
        problems += [] if undisturbed.products() == whole.products() else [f"{SHARDS} shards differ from one"]

    if options.short:
        moments = [
            Moment(step, rng.uniform(0, 0.7), each) for step, each in zip(SHORT_STEPS, SIGNALS, strict=True)
        ]
    else:
        moments = draw_moments(undisturbed.steps, options.moments, rng)
    moments.sort(key=lambda moment: list(extents).index(moment.step))
    runs, struck = 1 if options.short else min(options.runs, len(moments)), set()
    print("| run | signal | step | seconds to stop | orphans | requests repeated | same data |")
    for number in range(runs):
        trial = Trial(out / f"run-{number}", settings, server)
        if options.short:  # Starting workers for the setup's few rows would take a third of the time.
            trial.set_up_alone()
        blows = [trial.strike(moment, extents[moment.step]) for moment in moments[number::runs]]
        trial.finish()
        is_same = trial.products() == whole.products()
        problems += [] if is_same else [f"run {number} has other data"]
        for blow, repeated in zip(blows, repeats(trial, blows, undisturbed), strict=True):
            cells = (
                number,
                blow.signal.name,
                blow.step,
                f"{blow.seconds:.1f}",
                blow.orphans,
                repeated,
                is_same,
            )
            print(f"| {' | '.join(map(str, cells))} |", flush=True)
            struck.add(blow.step.partition("-")[2])
            if blow.orphans or repeated > WORKERS * CONCURRENCY:
                problems.append(
                    f"{blow.signal.name} at {blow.step} left an orphan, or lost finished requests"
                )
    if missed := {moment.step.partition("-")[2] for moment in moments} - struck:
        problems.append(f"no signal arrived during {', '.join(sorted(missed))}")
    print(
        f"An undisturbed run makes {len(undisturbed.requests):,} requests, {WORKERS * CONCURRENCY} at a time."
    )
    sys.exit("; ".join(problems) or 0)


if __name__ == "__main__":
    main()
