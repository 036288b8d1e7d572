"""Chooses the device and the target, from a caller's word or the environment's."""

import os
import threading
from collections.abc import Iterator, Mapping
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


_DEFAULTS = Settings()
settings = ContextVar("settings", default=_DEFAULTS)

_devices: dict[str, Device] = {}
_lock = threading.Lock()


@contextmanager
def using(
    device: DeviceLike = None,
    target: TargetLike = None,
    schedules: Mapping[str, str] | None = None,
) -> Iterator[None]:
    """Sets the default device and target of this thread, within a `with` block.

    `schedules` pins the schedules of ops in `tuff.ops`, by the op's name:
    `{"softmax": "row, team = 32"}`.
    """
    outer = settings.get()
    token = settings.set(
        Settings(
            outer.device if device is None else device,
            target or outer.target,
            {**outer.schedules, **(schedules or {})},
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


def open_device(device: DeviceLike) -> Device:
    """Returns a Vulkan device, which stays open for later callers."""
    selector = choose_device(device)
    with _lock:
        if selector not in _devices:
            _devices[selector] = Device(selector)
        return _devices[selector]
