"""Store a folder of labels, and a run of two rounds that it has fed, as this version writes them.

python -P tests/stored/labels/make.py tests/stored/labels/2.tar.xz

A scripted server plays every model, so the folders hold replies that must not be paid for again.
"""

import json
import re
import sys
import tarfile
import threading
from contextlib import chdir
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

import toolhone

CONFIG = """\
tools: catalogue.yaml
split: conversations
rounds: 2
dialogues: 8
shards: 2
workers: 1
held_out: {validation_dialogues: 4, test_dialogues: 4}
writer: {model: writer, base_url: $URL, share: 0.5, answers: false}
student: {model: student, base_url: $URL}
teacher: {model: teacher, base_url: $URL}
plan: {forward: 0}
verify: {audit: 0, solver: false}
privacy: {names_model: null}
grading: {entailment_model: null}
reward: {backbone: backbone, max_length: 128, engine: torch, precision: fp32}
"""


def order_call(order_id):
    function = {"name": "get_order", "arguments": json.dumps({"order_id": order_id})}
    return {"role": "assistant", "tool_calls": [{"id": "1", "type": "function", "function": function}]}


def script(request):
    """The writer changes one word, and the others look up the order that the user names, if there is one."""
    text = request["messages"][-1]["content"]
    if request["model"] == "writer":
        message = {"content": text.replace("Reword: ", "Hello! ")}
    else:
        message = (
            order_call(found[0]) if (found := re.search(r"ORD-\d+", text)) else {"content": "Which one?"}
        )
    return 200, {"choices": [{"message": message, "finish_reason": "stop"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        status, body = script(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def logs():
    """Yield three right replies, and two that look up another order."""
    turns = {
        "Get the details of order ORD-101.": "ORD-101",
        "What is in ORD-202? I have lost my receipt.": "ORD-202",
        "Could you pull up ORD-303 for me?": "ORD-303",
        "Show me everything about order ORD-404, please.": "ORD-999",
        "I would like to check on my order ORD-505.": "ORD-550",
    }
    for request, called in turns.items():
        yield {"messages": [{"role": "user", "content": request}, order_call(called)]}


def main(out: Path) -> None:
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    with TemporaryDirectory() as folder, chdir(folder):
        with tarfile.open(out.parents[1] / "1.tar.xz") as archive:
            shared = [entry for entry in archive if entry.name.startswith(("./backbone", "./catalogue"))]
            archive.extractall(members=shared)
        Path("toolhone.yaml").write_text(CONFIG.replace("$URL", url))
        Path("logs.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in logs()))
        assert toolhone.label("logs.jsonl", "labels", config="toolhone.yaml").logged == {
            "right": 3,
            "wrong": 2,
        }
        toolhone.run("toolhone.yaml", "run", ["logs=labels"])
        for path in (Path("toolhone.yaml"), Path("run/config.yaml"), *Path("run").rglob("*.done")):
            path.write_text(path.read_text().replace(str(Path.cwd()), "$FOLDER").replace(url, "$URL"))
        with tarfile.open(out, "x:xz") as archive:
            archive.add(".", filter=lambda entry: None if "tfevents" in entry.name else entry)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
