"""The options that say where a job runs."""

import os
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from gpualign.engine.choice import devices
from gpualign.engine.choice.devices import APIS, HOW_TO_GET
from gpualign.engine.model.backend import STRATEGIES, Advance
from gpualign.engine.runtime.device import Device
from gpualign.errors import BackendError, InputError, check_choice

BACKENDS = ("auto", *APIS, "numpy")
#: Called with the pairs done so far, and the pairs in all.
Progress = Callable[[int, int], object]

_CLIENT_USES = ("submit", "cancel", "nthreads")


@dataclass(frozen=True)
class Placement:
    """Where and how a job runs. None of it changes the result."""

    backend: str = field(default_factory=lambda: os.environ.get("GPUALIGN_BACKEND") or "auto")
    device: int | str | None = field(
        default_factory=lambda: os.environ.get("GPUALIGN_DEVICE") or None
    )
    strategy: str = "auto"
    progress: Progress | None = None
    #: A Dask client, whose workers each use their own best device.
    client: Any = None

    def __post_init__(self) -> None:
        check_choice("backend", self.backend, BACKENDS)
        check_choice("strategy", self.strategy, STRATEGIES)
        if self.client is not None and not all(hasattr(self.client, name) for name in _CLIENT_USES):
            raise InputError(
                f"client must be a Dask client, not {type(self.client).__name__} {self.client!r}. "
                "Make one with distributed.Client(address_or_cluster)."
            )

    @classmethod
    def chosen(cls, options: Mapping[str, Any]) -> "Placement":
        """From those of a call's options that are its fields, and are not None."""
        return cls(
            **{f.name: options[f.name] for f in fields(cls) if options.get(f.name) is not None}
        )

    def counter(self, total: int) -> Advance:
        """Turns counts of newly finished pairs into calls of `progress`."""
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            if self.progress:
                self.progress(min(done, total), total)

        return advance

    def open(self, without: Collection[str] = ()) -> Device | None:
        """The device to use, or None for NumPy. One that was asked for must be there.

        `auto` passes over the back ends in `without`.
        """
        if self.backend == "numpy":
            return None
        named = self.backend != "auto"
        insist = named or self.device is not None
        faults = []
        for api in (self.backend,) if named else [api for api in APIS if api not in without]:
            try:
                return devices.registry.best(api, self.device, insist=insist)
            except BackendError as error:
                faults.append(f"The {api} back end is not available: {error}.")
        if insist:
            raise BackendError(" ".join([*faults, HOW_TO_GET.get(self.backend, "")]).strip())
        return None
