"""How often length, or making a call, points to the winner of an exported pair.

python benchmarks/pair_cues.py RUN/data/pairs.jsonl
"""

import json
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]


def text_length(message: Message) -> int:
    functions = (call["function"] for call in message.get("tool_calls", []))
    return len(message["content"]) + sum(len(each["name"]) + len(each["arguments"]) for each in functions)


CUES: dict[str, Callable[[Message], int]] = {
    "makes a call": lambda message: "tool_calls" in message,
    "is longer, in words, names and arguments": text_length,
    "is longer, as JSON": lambda message: len(json.dumps(message)),
}


def main() -> None:
    pairs = [json.loads(line) for line in Path(sys.argv[1]).read_bytes().splitlines()]
    for name, cue in CUES.items():
        sides = [(cue(pair["chosen"][0]), cue(pair["rejected"][0])) for pair in pairs]
        wins = [chosen > rejected for chosen, rejected in sides if chosen != rejected]
        print(f"the side that {name} wins {sum(wins) / len(wins):.1%} of {len(wins):,} pairs")
    for fault, count in Counter(pair["faults"][0] for pair in pairs).most_common():
        print(f"{count / len(pairs):>7.1%}  {fault}")


if __name__ == "__main__":
    main()
