"""Methods that are made from others: the points of the searches."""

from dataclasses import dataclass
from itertools import product
from typing import Any

from wisecrack.errors import WisecrackError
from wisecrack.humor.settings import Method, Search
from wisecrack.training.settings import Adapter
from wisecrack.workflow.settings import Settings


@dataclass(frozen=True)
class Point:
    search: str
    values: dict[str, float]
    methods: dict[int, str]  # on the dev split, by seed
    stand_in: str  # with the run's own seed: what the searched method becomes if this point wins


class Variants:
    """`settings` holds them beside the user's methods. Equal ones are one, so no work is done twice."""

    def __init__(self, settings: Settings) -> None:
        self._given = settings
        self._methods, self._adapters = dict(settings.methods), dict(settings.adapters)
        searches = {name: settings.sweeps.searches[name] for name in settings.sweeps.run}
        # These must not stop a run that makes no search.
        self.faults = [
            f"config: sweeps.searches.{name} varies the training, but {search.method} has no adapter"
            for name, search in searches.items()
            if search.grid.keys() - {"beta"} and not settings.methods[search.method].adapter
        ]
        self.points = [
            self._point(name, search, dict(zip(search.grid, values, strict=True)))
            for name, search in searches.items()
            for values in product(*search.grid.values())
        ]
        self.settings = settings.model_copy(update={"methods": self._methods, "adapters": self._adapters})

    def _point(self, name: str, search: Search, values: dict[str, float]) -> Point:
        method = self._given.methods[search.method]
        trained = {key: value for key, value in values.items() if key != "beta"}

        def with_seed(seed: int) -> str:
            changes: dict[str, Any] = {"beta": values.get("beta", self._given.beta_of(method))}
            reseeded = {} if seed == self._given.seed else {"seed": seed}
            changes |= reseeded
            if method.adapter:
                adapter = self._adapters[method.adapter].model_copy(update=trained | reseeded)
                changes["adapter"] = _entered(self._adapters, _name(method.adapter, trained, seed), adapter)
            return self._method(
                search.method, _name(f"dev.{search.method}", values, seed), split="dev", **changes
            )

        seeds = self._given.sweeps.seeds or [self._given.seed]
        return Point(name, values, {seed: with_seed(seed) for seed in seeds}, with_seed(self._given.seed))

    def _method(self, base: str, name: str, **changes: Any) -> str:
        unlisted = {"optional": True, "title": None, "paper_label": None}
        return _entered(self._methods, name, self._given.methods[base].model_copy(update=changes | unlisted))


def _name(base: str, values: dict[str, float], seed: int) -> str:
    return ".".join(
        [base, *(f"{key}-{value:f}".rstrip("0").rstrip(".") for key, value in values.items()), f"seed-{seed}"]
    )


def _entered[Entry: (Method, Adapter)](entries: dict[str, Entry], name: str, entry: Entry) -> str:
    """The name of an equal entry, or else `name`, under which this one is then entered."""
    for known, other in entries.items():
        if other == entry:
            return known
    if name in entries:
        raise WisecrackError(f"config: the name {name} is needed for a search; choose another")
    entries[name] = entry
    return name
