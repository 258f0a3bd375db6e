"""What this process has learned about each served model. All its stages and clients share it."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from toolchat.models.adaptations import Adaptation
from toolchat.progress import console
from toolchat.secrets.redaction import shown_url


@dataclass
class Endpoint:
    url: str
    model: str
    adaptations: tuple[Adaptation, ...] = ()
    takes_tools: bool | None = None
    """None until a probe has shown it."""
    whole_prompt_size: int = 0
    """The `truncation.prompt_size` of the longest prompt that it is known to have read whole."""
    probing: threading.Lock = field(default_factory=threading.Lock)
    """Held during a probe, so that threads which need the same answer ask for it once."""
    _learning: threading.Lock = field(default_factory=threading.Lock)

    @property
    def name(self) -> str:
        return f"{self.model} at {shown_url(self.url)}"

    def remember(self, adaptations: Iterable[Adaptation]) -> None:
        """Apply these to all later requests, and tell the user of each new one."""
        for adaptation in adaptations:
            with self._learning:
                if adaptation not in self.adaptations:
                    self.adaptations += (adaptation,)
                    console.print(f"{self.name} {adaptation.note}.")

    def send_tools_as_text(self, cause: str) -> None:
        self.takes_tools = False
        console.print(f"{self.name} {cause}, so tools are written into the prompt.")


@cache
def endpoint_at(url: str, model: str) -> Endpoint:
    """Return this process's one record of a served model."""
    return Endpoint(url, model)
