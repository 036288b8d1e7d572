"""What a tensor holds: memory on a device, or the reason why it has none."""

from tuff._native import Buffer


class Storage:
    """A buffer in use. When the last tensor lets go, a call may fill it again."""

    __slots__ = ("__weakref__", "buffer", "is_shared")

    def __init__(self, buffer: Buffer) -> None:
        self.buffer = buffer
        # Whether a second tensor has had it, so that no result may overwrite it.
        self.is_shared = False


class Absent:
    """Stands in for elements that cannot be read."""

    __slots__ = ()
    adjective: str

    def explain(self) -> str:
        raise NotImplementedError


class Symbolic(Absent):
    __slots__ = ()
    adjective = "traced"


class Donated(Absent):
    adjective = "donated"

    def __init__(self, file: str, line: int) -> None:
        self._place = f"{file}:{line}"

    def explain(self) -> str:
        return (
            f"the tensor was donated to the call at {self._place}, and its elements "
            "are gone; use that call's result, or donate less"
        )
