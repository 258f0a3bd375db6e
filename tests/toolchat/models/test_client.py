"""A client loads weights, opens connections and reads its cache once, however many batches it is given."""

import io
import re
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from rich.console import Console

from toolchat import progress
from toolchat.models import client as client_module
from toolchat.models import response_cache
from toolchat.models.chat import Completion, ModelSettings, Request
from toolchat.models.client import ModelClient, complete_all, unload_chat_model
from toolchat.models.response_cache import usage_in
from toolchat.models.spending import Budget, Meter, Usage
from toolchat.records import Message

SMALL, LARGE = ModelSettings(model="small"), ModelSettings(model="large")
RELEASED_LINE = (
    '\n{"key":"4a1af3c57d72bf81","model":"m","completion":{"message":{"role":"assistant","content":"Hi"},'
    '"cut_off":false,"log_prob":null,"usage":{"requests":1,"input_tokens":9,"output_tokens":1,"cost":0.0}}}'
)


def asking(*texts):
    return [Request(messages=(Message(role="user", content=str(text)),)) for text in texts]


def texts_of(results):
    return [result.message.content for result in results]


def recorded(monkeypatch, module, name):
    """Return the list that grows by one with each call to the module's function."""
    calls, function = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *arguments: calls.append(arguments) or function(*arguments))
    return calls


@pytest.fixture
def loads(monkeypatch):
    """The name of each model that is loaded in process. Loading fails while another is in memory."""
    names, in_memory = [], weakref.WeakSet()

    class Echo:
        def __init__(self, settings):
            assert not in_memory
            self.settings = settings
            names.append(settings.model)
            in_memory.add(self)

        def complete(self, requests, _may_start):
            for position, request in enumerate(requests):
                text = f"{request.messages[0].content} at {self.settings.temperature}"
                reply = Message(role="assistant", content=text)
                yield position, Completion(message=reply, usage=Usage(requests=1))

        def close(self):
            pass

    monkeypatch.setattr(client_module, "_open_backend", Echo)
    yield names
    assert not in_memory


def test_many_batches_load_the_weights_once_and_read_the_cache_once(loads, monkeypatch, tmp_path):
    reads = recorded(monkeypatch, response_cache, "_read_entries")
    with ModelClient.resuming(Budget(), tmp_path / "cache"):
        for number in range(5):
            results = complete_all(SMALL, asking(number, "né", 0), None)
            assert texts_of(results) == [f"{number} at 0.7", "né at 0.7", "0 at 0.7"]
        greedy = SMALL.model_copy(update={"temperature": 0.0})
        assert texts_of(complete_all(greedy, asking(0), None)) == ["0 at 0.0"]
    assert (loads, len(reads)) == (["small"], 1)
    assert usage_in(tmp_path / "cache")["small"].requests == 7


def test_a_cache_that_the_first_release_wrote_answers_with_no_model_loaded(loads, tmp_path):
    (cache := tmp_path / "00000.journal").write_text(RELEASED_LINE + RELEASED_LINE[:40])
    assert texts_of(complete_all(ModelSettings(model="m"), asking("Hello"), cache)) == ["Hi"]
    assert not loads


def test_models_that_take_turns_are_never_in_memory_together(loads):
    with ModelClient():
        for settings in (SMALL, LARGE, LARGE):
            complete_all(settings, asking("a"), None)
        unload_chat_model()
        complete_all(LARGE, asking("a"), None)
    assert loads == ["small", "large", "large"]


def test_connections_are_kept_between_batches(serve, monkeypatch):
    body = b'{"choices": [{"message": {"content": "ok"}}]}'
    server = serve(lambda _: (200, body, {"Content-Length": len(body)}))
    monkeypatch.setattr(server.RequestHandlerClass, "protocol_version", "HTTP/1.1")
    connections = recorded(monkeypatch, server, "process_request")
    settings = ModelSettings(model="m", base_url=server.url)
    with ModelClient():
        for number in range(5):
            complete_all(settings, asking(number), None)
    assert len(connections) == 1


def test_threads_that_ask_one_turn_at_a_time_share_the_cache_the_meter_and_the_concurrency(serve, tmp_path):
    slots = threading.Semaphore(3)

    def script(request):
        if not slots.acquire(blocking=False):
            return "too many at once"
        threading.Event().wait(0.005)
        slots.release()
        return request["messages"][-1]["content"]

    server, meter = serve(script), Meter(Budget(), Usage())
    settings = ModelSettings(model="m", base_url=server.url, concurrency=3)
    with ModelClient(meter, tmp_path / "cache") as client, ThreadPoolExecutor(8) as threads:
        for _ in range(2):
            results = threads.map(lambda number: client.complete(settings, asking(number))[0], range(40))
            assert texts_of(results) == [*map(str, range(40))]
    assert len(server.requests) == meter.spent.requests == usage_in(tmp_path / "cache")["m"].requests == 40


def test_a_terminal_shows_tokens_a_second_and_the_time_left(loads, monkeypatch):
    terminal = Console(file=io.StringIO(), force_terminal=True, width=100)
    monkeypatch.setattr(progress, "console", terminal)
    complete_all(SMALL, asking("a", "b"), None)
    assert re.search(r"tokens/s in, [\d.]+ out.*\d:\d\d:\d\d", terminal.file.getvalue())
