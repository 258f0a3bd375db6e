"""The weights and seeds by which one round's failures steer the next round's plans."""

from toolchat.records import Action, Perturbation, Record


class Difficulty(Record):
    """How hard one request is, whatever its tools."""

    position: int = 1
    """Its position among its dialogue's requests, from 1."""
    calls: int = 1
    is_nested: bool = False
    arguments: int = 0

    def distance(self, other: "Difficulty") -> int:
        """Return how much two difficulties differ. Shape counts four times as much as argument count."""
        in_shape = abs(self.position - other.position) + abs(self.calls - other.calls)
        return 4 * (in_shape + (self.is_nested != other.is_nested)) + abs(self.arguments - other.arguments)


class Seed(Record):
    """A request that a model got wrong."""

    dialogue_id: str
    tool: str | None
    """None where the dialogue does not show which tool the user had in mind."""
    action: Action
    difficulty: Difficulty = Difficulty()
    perturbations: tuple[Perturbation, ...] = ()
    rule: str | None = None
    """The name of the policy rule that the request tested."""
    is_gradual: bool = False
    """Whether its user took several turns over it."""
    causes: tuple[str, ...] = ()
    """For a failed episode, the traits that its expansions keep."""
    own_tools: tuple[str, ...] = ()
    """The tools that they start from, if the fault seems to lie with a tool. With none, they take others."""
    route: str = ""
    """A digest of the tools and arguments by which it was solved, which they change where they can."""


class SamplingWeights(Record):
    """A weight that is not listed is 1."""

    tools: dict[str, float] = {}
    actions: dict[Action, float] = {}
    edges: dict[str, float] = {}
    perturbations: dict[str, float] = {}
    faults: dict[str, float] = {}
    seeds: tuple[Seed, ...] = ()
    expansions: int = 0
    """The first this many plans expand the seeds, round-robin."""
    traffic: dict[str, float] = {}
    """Each tool's weight from the logs. It multiplies `tools`."""
    routes: dict[str, str] = {}
    """For a tool, the cheaper one that has proved to do its job."""

    def strongest_feed(self, consumer: str) -> float:
        """Return the greatest weight of an edge that feeds this tool."""
        ending = feed_edge("", consumer)
        return max((weight for edge, weight in self.edges.items() if edge.endswith(ending)), default=1)


def look_alike_edge(wanted: str, other: str) -> str:
    """Return the key in `SamplingWeights.edges` for a tool and another that is mistaken for it."""
    return f"{wanted} ~ {other}"


def feed_edge(producer: str, consumer: str) -> str:
    """Return the key in `SamplingWeights.edges` for a tool whose result feeds another's argument."""
    return f"{producer} > {consumer}"
