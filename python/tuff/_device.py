"""Chooses the device and the target, from a caller's word or the environment's."""

import os
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from types import MappingProxyType
from typing import NamedTuple

from tuff._native import Device

type DeviceLike = str | int | None
type TargetLike = str | os.PathLike[str] | None

REFERENCE = "reference"


class Settings(NamedTuple):
    device: DeviceLike = None
    target: TargetLike = None
    schedules: Mapping[str, str] = MappingProxyType({})
    fuse: bool | None = None
    matmul_precision: str | None = None
    tuning: TargetLike = None
    tune: bool | float | None = None


class Options(NamedTuple):
    """Where a program runs, and how it is compiled."""

    device: str
    target: str | None
    fuse: bool
    precision: str = "highest"
    # The path of a tuning file, or "".
    tuning: str = ""
    # The seconds that tuning a program may take, 0 for no limit, or None for no tuning.
    budget: float | None = None


_DEFAULTS = Settings()
settings = ContextVar("settings", default=_DEFAULTS)

_devices: dict[str, Device] = {}
_lock = threading.Lock()


@contextmanager
def using(
    device: DeviceLike = None,
    target: TargetLike = None,
    schedules: Mapping[str, str] | None = None,
    fuse: bool | None = None,
    *,
    matmul_precision: str | None = None,
    tuning: TargetLike = None,
    tune: bool | float | None = None,
) -> Iterator[None]:
    """Sets the default device and target of this thread, within a `with` block.

    `schedules` pins the schedules of ops in `tuff.ops`, by the op's name:
    `{"softmax": "row, team = 32"}`. `fuse=False` launches each op of a program alone.
    `matmul_precision` is "highest", "high" or "medium", for f32 products.

    `tuning` names a tuning file to take schedules from. With `tune=True`, or a number
    of seconds for each program, what that file lacks is tuned and added first.
    """
    outer = settings.get()
    token = settings.set(
        Settings(
            outer.device if device is None else device,
            target or outer.target,
            {**outer.schedules, **(schedules or {})},
            outer.fuse if fuse is None else fuse,
            matmul_precision or outer.matmul_precision,
            tuning or outer.tuning,
            outer.tune if tune is None else tune,
        )
    )
    try:
        yield
    finally:
        settings.reset(token)


def choose_device(device: DeviceLike) -> str:
    """Returns "reference", or what selects a Vulkan device."""
    if device is None:
        device = settings.get().device
    if device is None:
        return os.environ.get("TUFF_DEVICE") or "auto"
    return str(device)


def choose_target(target: TargetLike) -> str | None:
    """Returns the target that is asked for, or None for the default ones."""
    target = target or settings.get().target or os.environ.get("TUFF_TARGET")
    return os.fspath(target) if target else None


def choose_options(
    device: DeviceLike, target: TargetLike = None, fuse: bool | None = None
) -> Options:
    if fuse is None:
        fuse = settings.get().fuse
    if fuse is None:
        fuse = os.environ.get("TUFF_FUSE") != "0"
    chosen = settings.get()
    tune = os.environ.get("TUFF_TUNE") == "1" if chosen.tune is None else chosen.tune
    return Options(
        choose_device(device),
        choose_target(target),
        bool(fuse),
        chosen.matmul_precision or os.environ.get("TUFF_MATMUL_PRECISION") or "highest",
        os.fspath(chosen.tuning or os.environ.get("TUFF_TUNING", "")),
        0.0 if tune is True else float(tune) if tune else None,
    )


def open_device(device: DeviceLike) -> Device:
    """Returns a Vulkan device, which stays open for later callers."""
    selector = choose_device(device)
    with _lock:
        if selector not in _devices:
            _devices[selector] = Device(selector)
        return _devices[selector]


@contextmanager
def opening_meanwhile(device: DeviceLike) -> Iterator[None]:
    """Opens a device on another thread. A failure is left for its first use to report."""
    selector = choose_device(device)
    with ThreadPoolExecutor(1) as pool:
        if selector != REFERENCE:
            pool.submit(open_device, selector)
        yield
