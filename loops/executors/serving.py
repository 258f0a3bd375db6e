"""A server that another job starts for the writer's model, and whose address is known only then."""

import os
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import getproxies_environment

from loops.run.config import Config
from toolchat.errors import InputError, WorkError
from toolchat.formats.documents import read_text
from toolchat.models.chat import ModelSettings
from toolchat.models.outages import Outage
from toolchat.models.server import check_servers
from toolchat.models.spending import Price
from toolchat.progress import console

_POLL_SECONDS = 2


def is_served(role: ModelSettings | None, config: Config) -> bool:
    """Whether a model uses the server that a job starts: it is the writer's, with no address of its own."""
    return bool(
        role
        and config.writer
        and role.model == config.writer.model
        and not (role.base_url or role.distilabel or dict(role).get("train"))
    )


def with_address(config: Config, url: str) -> Config:
    """Return the config with every served model pointed at this URL."""

    def pointed(role: ModelSettings | None) -> ModelSettings | None:
        """Return a model's settings with the server's URL if it is served, and otherwise as they are."""
        if not (role and is_served(role, config)):
            return role
        return role.model_copy(update={"base_url": url, "price": role.price or Price(input=0, output=0)})

    roles = {key: pointed(getattr(config, key)) for key in ("writer", "teacher", "student", "judge")}
    execution = config.execution.model_copy(update={"model": pointed(config.execution.model)})
    extras = list(map(pointed, config.extra_students))
    environment = config.environment.model_copy(update={"voice": pointed(config.environment.voice)})
    sections = {"execution": execution, "environment": environment, "extra_students": extras}
    return config.model_copy(update=roles | sections)


@dataclass(frozen=True)
class AwaitedServer:
    address_file: Path
    minutes: float

    def connect(self, config: Config) -> Config:
        """Wait until the server answers, and return the config with its address.

        The time that its job spends in the queue does not count.
        """
        console.print(f"Waiting for the server that {self.address_file} names.")
        deadline = time.monotonic() + 60 * self.minutes
        while True:
            try:
                return self._connect_once(config)
            except (InputError, Outage) as error:
                if not self.address_file.exists():
                    deadline = time.monotonic() + 60 * self.minutes
                elif time.monotonic() > deadline:
                    remedy = "See the serve job's log, or raise serve.wait_minutes."
                    cause = f"No server answered in {self.minutes:g} minutes: {error.cause}"
                    raise WorkError(f"{cause}. {remedy}") from error
            time.sleep(_POLL_SECONDS)

    def is_up(self, config: Config) -> bool:
        """Whether the server answers now."""
        try:
            return bool(self._connect_once(config))
        except (InputError, Outage):
            return False

    def _connect_once(self, config: Config) -> Config:
        """Return the config with the server's address, or raise if it does not answer."""
        url = read_text(self.address_file).strip()
        _bypass_proxies(url)
        role = next(model for model in config.roles.values() if is_served(model, config))
        check_servers(role.model_copy(update={"base_url": url, "retries": 0}), "serve")
        return with_address(config, url)


def _bypass_proxies(url: str) -> None:
    """Add the URL's host to `no_proxy`, since the login node's proxy cannot reach another node."""
    hosts = [*getproxies_environment().get("no", "").split(","), urlsplit(url).hostname]
    os.environ["no_proxy"] = ",".join(dict.fromkeys(filter(None, hosts)))
