"""The client through which every model is asked. It lives as long as its stage or command does."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Self

from toolchat.errors import InputError
from toolchat.identity import content_id
from toolchat.models.chat import ChatModel, ChatResult, ModelSettings, Request, RequestFailure
from toolchat.models.cut_offs import CutOffWatch, WatchedModel
from toolchat.models.memory import release_memory
from toolchat.models.outages import ask_with_outage_checks, check_any_answered
from toolchat.models.response_cache import ResponseCache, cache_keys
from toolchat.models.spending import Budget, Meter, Speed, Usage
from toolchat.progress import console, track
from toolchat.secrets.placeholders import check_no_placeholder

_CONTROL_KEY = "control"
"""Control requests are cached only for what they cost."""

# Requests are also made inside distilabel steps, whose fields must be plain data. So the client is ambient.
_CURRENT: ContextVar["ModelClient | None"] = ContextVar("model_client", default=None)


class ModelClient:
    """Keeps weights, connections and response caches from one batch to the next. Threads may share it.

    In a `with` block, `complete_all` uses it. It holds one model's weights at a time, whatever the sampling
    settings, so that models that take turns need no more memory than the largest does.
    """

    def __init__(self, meter: Meter | None = None, default_cache: Path | None = None) -> None:
        self._meter, self._default_cache = meter, default_cache
        self.usage = Usage()
        """Of the requests that this client has sent."""
        self._caches: dict[Path, ResponseCache] = {}
        self._servers: dict[str, ChatModel] = {}
        self._watches: dict[str, CutOffWatch] = {}
        self._loaded: ChatModel | None = None
        self._lock, self._weights_lock = threading.Lock(), threading.RLock()

    @classmethod
    def resuming(cls, budget: Budget, cache: Path | None) -> Self:
        """Return the client of a command with one cache. What its earlier tries have spent counts too."""
        meter = Meter(budget, Usage())
        client = cls(meter, cache)
        if opened := client._open_cache(cache):
            meter.charge(opened.earlier_usage)
        return client

    def __enter__(self) -> Self:
        self._token = _CURRENT.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _CURRENT.reset(self._token)
        self.close()

    def complete(
        self, settings: ModelSettings, requests: Sequence[Request], cache: Path | None = None
    ) -> list[ChatResult]:
        """Return the result of each request, in order. The model is loaded only if the cache lacks one.

        With a meter, an outage or a spent budget is raised, so a failure is a refused request.
        With none there is no command to resume, and an outage comes back as failures too.
        """
        if not requests:
            return []
        keys, opened = cache_keys(settings, requests), self._open_cache(cache or self._default_cache)
        by_key = opened.look_up(keys) if opened else {}
        missing = {key: request for key, request in zip(keys, requests, strict=True) if key not in by_key}
        watch = self._watches.setdefault(content_id(settings), CutOffWatch(settings))
        for key, request in zip(keys, requests, strict=True):
            if key in by_key:
                watch.count(request, by_key[key])
        watch.check()
        if missing:
            by_key |= self._ask(settings, missing, opened, watch)
        results = [by_key[key] for key in keys]
        if self._meter:
            check_any_answered(settings, results)
        if failures := [result for result in results if isinstance(result, RequestFailure)]:
            count, reason = f"{len(failures):,} of {len(keys):,}", " ".join(failures[0].reason.split())
            console.print(f"{settings.model} gave no reply to {count} requests: {reason}")
        return results

    @contextmanager
    def as_current(self) -> Iterator[None]:
        """Have `complete_all` use this client within the block, and leave it open afterwards."""
        token = _CURRENT.set(self)
        try:
            yield
        finally:
            _CURRENT.reset(token)

    def unload_weights(self) -> None:
        """Free the model that is loaded in this process. The next request that needs it loads it again."""
        with self._weights_lock:
            if self._loaded:
                self._loaded.close()
                self._loaded = None
                release_memory()

    def close(self) -> None:
        """Free the weights, connections and cache files."""
        self.unload_weights()
        while self._servers:
            self._servers.popitem()[1].close()
        while self._caches:
            self._caches.popitem()[1].close()

    def _ask(
        self,
        settings: ModelSettings,
        requests: dict[str, Request],
        cache: ResponseCache | None,
        watch: CutOffWatch,
    ) -> dict[str, ChatResult]:
        """Send the requests, and return their results by key. Each is cached and charged as it arrives."""
        keys, batch, meter = list(requests), list(requests.values()), self._meter
        if meter:
            check_price(settings, meter.budget)
            if meter.exceeded:
                raise meter.stop()
        results: dict[str, ChatResult] = {}
        with self._backend(settings) as model, ExitStack() as cleanup:
            watched = WatchedModel(model, watch)
            finished = (
                ask_with_outage_checks(watched, batch, meter)
                if meter
                else watched.complete(batch, lambda _: True)
            )
            cleanup.enter_context(closing(finished))  # Left suspended, it would hold the engine's lock.
            speed = Speed()
            for position, result in track(finished, settings.model, len(keys), note=speed.describe):
                speed.add(result.usage)
                key = _CONTROL_KEY if position is None else keys[position]
                usage = result.usage.at(settings.price)
                results[key] = result.model_copy(update={"usage": usage})
                with self._lock:
                    self.usage += usage
                # A refusal that cost nothing is asked again, as limits can change.
                if cache and usage.requests:
                    cache.add(key, settings.model, results[key])
                if meter and usage.requests:
                    meter.charge(usage)
        if meter and not results.keys() >= requests.keys():
            raise meter.stop()
        return results

    @contextmanager
    def _backend(self, settings: ModelSettings) -> Iterator[ChatModel]:
        """Yield the model, connected or loaded. One that runs in this process serves one thread at a time."""
        if settings.base_url and not settings.distilabel:
            with self._lock:
                if (key := content_id(settings)) not in self._servers:
                    self._servers[key] = _open_backend(settings)
            yield self._servers[key]
            return
        with self._weights_lock:
            if self._loaded and _weights_of(self._loaded.settings) != _weights_of(settings):
                self.unload_weights()
            if not self._loaded or self._loaded.settings.extra_body != settings.extra_body:
                # Other template options need another template. The weights pass from the model it replaces.
                self._loaded = _open_backend(settings)
            self._loaded.settings = settings
            yield self._loaded

    def _open_cache(self, path: Path | None) -> ResponseCache | None:
        with self._lock:
            if path and path not in self._caches:
                self._caches[path] = ResponseCache(path)
            return self._caches[path] if path else None


def complete_all(
    settings: ModelSettings, requests: Sequence[Request], cache: Path | None
) -> list[ChatResult]:
    """Return the result of each request, from the open `ModelClient` or else from one made for this call."""
    if client := _CURRENT.get():
        return client.complete(settings, requests, cache)
    with ModelClient() as client:
        return client.complete(settings, requests, cache)


def usage_so_far() -> Usage:
    """Return what the open client's requests have used. With none open, nothing is counted."""
    client = _CURRENT.get()
    return client.usage if client else Usage()


def unload_chat_model() -> None:
    """Free the open client's weights. Call it before loading another network, to keep peak memory down."""
    if client := _CURRENT.get():
        client.unload_weights()


def check_price(settings: ModelSettings, budget: Budget) -> None:
    """Refuse a cost budget that this model's requests would not count towards."""
    if budget.cost is not None and (settings.base_url or settings.distilabel) and not settings.price:
        remedy = (
            "Give it one in the config, such as price: {input: 0.15, output: 0.6}, with zeros if it is free. "
            "Or use budget.tokens."
        )
        raise InputError("budget.cost", f"the model {settings.model} has no price", remedy)


def _weights_of(settings: ModelSettings) -> object:
    """Return the settings that decide which weights are loaded."""
    return settings.distilabel or (settings.source, settings.int8, settings.bf16)


def _open_backend(settings: ModelSettings) -> ChatModel:
    check_no_placeholder(settings.model_dump(), settings.model)
    if settings.distilabel:
        from toolchat.models.distilabel import DistilabelModel

        return DistilabelModel(settings)
    if settings.base_url:
        from toolchat.models.server import ServerModel

        return ServerModel(settings)
    from toolchat.models.local import LocalModel

    return LocalModel(settings)
