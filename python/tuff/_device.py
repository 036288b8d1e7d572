"""Opens the device that a caller or the environment asks for."""

import os
import threading

from tuff._native import Device

_devices: dict[str, Device] = {}
_lock = threading.Lock()


def wants_reference(device: str | int | None) -> bool:
    """Returns whether `device` stands for the reference interpreter."""
    return _get_selector(device) == "reference"


def open_device(device: str | int | None) -> Device:
    """Returns a Vulkan device, which stays open for later callers."""
    selector = _get_selector(device)
    with _lock:
        if selector not in _devices:
            _devices[selector] = Device(selector)
        return _devices[selector]


def _get_selector(device: str | int | None) -> str:
    if device is None:
        return os.environ.get("TUFF_DEVICE") or "auto"
    return str(device)
