"""Commands that list and test devices."""

import platform
from collections.abc import Iterator
from typing import Annotated

import typer

import gpualign as ga
from gpualign.cli.application import command, say
from gpualign.cli.output import ProgressBar, put_table
from gpualign.engine import (
    APIS,
    BACKENDS,
    HOW_TO_GET,
    DeviceInfo,
    list_devices,
    open_device,
    renew_cache,
    self_test,
)
from gpualign.errors import BackendError, check_choice
from gpualign.formats.tables.sheets import columns_of


def _found(apis: tuple[str, ...]) -> Iterator[tuple[DeviceInfo, str | None]]:
    """Each device and its fault, tried afresh with nothing from the cache, which may be damaged."""
    renew_cache()
    for api in apis:
        try:
            yield from ((info, info.fault(fresh=True)) for info in list_devices(api, fresh=True))
        except BackendError as error:
            say(f"No {api}: {error}. {HOW_TO_GET[api]}")


@command()
def devices() -> None:
    """List the back ends and devices, in the order in which auto prefers them."""
    rows: list[tuple[object, ...]] = [
        (
            info.label,
            info.name,
            "GPU" if info.gpu else "CPU",
            info.units,
            f"{info.memory / 2**30:.0f} GiB",
            info.driver,
            fault or "works",
        )
        for info, fault in _found(APIS)
    ]
    rows.append(("numpy", platform.machine(), "CPU", "", "", "", "works"))
    put_table(columns_of(["device", "name", "kind", "units", "memory", "driver", "status"], rows))


@command()
def selftest(
    *,
    backend: Annotated[str, typer.Option(help="Only cuda or opencl.")] = "auto",
    device: Annotated[
        str | None, typer.Option(help="Only this one, by number, label or name.")
    ] = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Only the variants of the default schemes.")
    ] = False,
) -> None:
    """Compare every kernel variant on each device with NumPy. Paste the table into a bug report."""
    check_choice("backend", backend, BACKENDS)
    say(f"gpualign {ga.__version__}, Python {platform.python_version()}, {platform.platform()}")
    rows: list[tuple[object, ...]] = []
    for info, fault in _found(tuple(api for api in APIS if backend in (api, "auto"))):
        if device is not None and not info.answers_to(device):
            continue
        say(f"{info.label} is {info.name}, {info.driver}")
        if fault:
            rows.append((info.label, "known answers", "", "", f"FAILED: {fault}"))
            continue
        opened = open_device(info.api, info.index)
        for result in self_test(opened, ProgressBar("checks"), quick=quick):
            status = f"FAILED: {'; '.join(result.failures)}" if result.failures else "ok"
            rate = round(result.cells_a_second / 1e6)
            rows.append((info.label, result.name, result.variants, rate, status))
    if not rows:
        raise BackendError(
            "There is no such device to test. NumPy needs no test: it is the reference."
        )
    put_table(
        columns_of(["device", "kernel", "variants", "million cells a second", "status"], rows)
    )
    if any(row[-1] != "ok" for row in rows):
        raise typer.Exit(1)
