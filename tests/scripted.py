"""Stand-ins for models: a server that follows a script, a writer, and readers that believe anything."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from toolchat.formats.openai import message_rows
from toolchat.formats.replies import render_reply


class ScriptedServer(ThreadingHTTPServer):
    """Speaks the chat protocol on loopback. `script` gives a text, or a status, body and headers."""

    request_queue_size = 128

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script, self.requests, self.keys = script, [], set()
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.add(self.headers["Authorization"])
        reply = self.server.script(request)
        if isinstance(reply, str):
            reply = 200, {"choices": [{"message": {"content": reply}, "finish_reason": "stop"}]}
        status, body, *headers = reply
        self.send_response(status)
        for name, value in (headers[0] if headers else {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass


def copy_the_drafts(request):
    """A scripted writer of whole dialogues, which says each message as its draft does."""
    outline = re.findall(
        r"^(\d+ (?:user|assistant)): (.*)$", request["messages"][-1]["content"], re.MULTILINE
    )
    return json.dumps({name: draft.replace('"', "") for name, draft in outline})


@contextmanager
def reading_credulously():
    """Has the readers find that every wording means what it should, without being loaded."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("synth.verification.meaning.similarities", lambda pairs: dict.fromkeys(pairs, 1))
        patch.setattr(
            "synth.verification.meaning.log_odds_of_entailment", lambda pairs: dict.fromkeys(pairs, 0)
        )
        yield


def knowing_the_solutions(simulation, tasks, seeds=(0,)):
    """A scripted agent that plays the solutions of these tasks. With no tools sent, its calls are text."""
    scripts = {}
    for task in tasks:
        for seed in seeds:
            system, *messages = simulation.solution(task, seed).messages
            today = system.content.rpartition("\n")[2]
            for at, message in enumerate(messages):
                if message.role == "assistant":
                    scripts[
                        (today, *(said.content for said in messages[:at] if said.role != "assistant"))
                    ] = message

    def is_in(parts, text):
        for part in parts:
            _, found, text = text.partition(part)
            if not found:
                return False
        return True

    def reply(request):
        text = "\n".join(message["content"] or "" for message in request["messages"])
        if not (fitting := [parts for parts in scripts if is_in(parts, text)]):
            return "Hello."
        message = scripts[max(fitting, key=len)]
        if "tools" not in request:
            return render_reply(message)
        return 200, {"choices": [{"message": message_rows([message])[0], "finish_reason": "stop"}]}

    return reply
