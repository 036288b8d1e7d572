"""Sorts a call's arguments into tensors, Python's numbers and static values."""

import copy
import inspect
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tuff._arrays import Array, to_array
from tuff._dtypes import get_element
from tuff._extents import Extent
from tuff._native import Error
from tuff._program import Parameter
from tuff._tensor import Tensor
from tuff._trace import Trace
from tuff._trees import Structure, flatten, name_leaves, unflatten

# Arguments, by position or by name.
type Selection = int | str | Iterable[int | str]
# For an argument: an axis, several, or the name of each.
type Axes = int | Sequence[int] | Mapping[int, str]


class Role(NamedTuple):
    """What the options of `jit` say about one argument."""

    is_static: bool = False
    is_donated: bool = False
    # Each dynamic axis and its name.
    axes: tuple[tuple[int, str], ...] = ()


_PLAIN = Role()


def as_list(selection: Selection) -> list[int | str]:
    return [selection] if isinstance(selection, int | str) else list(selection)


class Roles:
    """Finds an argument's role, whether it is passed by position or by name."""

    def __init__(
        self,
        function: Callable[..., Any],
        static: Sequence[int | str],
        donated: Sequence[int | str],
        dynamic: Mapping[Any, Axes],
    ) -> None:
        try:
            parameters = list(inspect.signature(function).parameters.values())
        except (TypeError, ValueError):
            parameters = list(inspect.signature(lambda *a, **k: 0).parameters.values())
        self._parameters = parameters
        self._positional = [p.name for p in parameters if p.kind < p.VAR_POSITIONAL]
        self._roles: dict[int | str, Role] = {}
        for argument in static:
            self._update(argument, is_static=True)
        for argument in donated:
            self._update(argument, is_donated=True)
        for argument, axes in dynamic.items():
            self._update(argument, axes=_name_axes(self.name(argument), axes))

    def get(self, argument: int | str) -> Role:
        return self._roles.get(argument, _PLAIN)

    def without_donation(self) -> "Roles":
        roles = copy.copy(self)
        roles._roles = {k: r._replace(is_donated=False) for k, r in self._roles.items()}
        return roles

    def name(self, argument: int | str) -> str:
        if isinstance(argument, str):
            return argument
        known = argument in range(len(self._positional))
        return self._positional[argument] if known else f"arg{argument}"

    def _update(self, argument: int | str, **fields: Any) -> None:
        kinds = {p.kind for p in self._parameters}
        if isinstance(argument, str):
            names = {p.name for p in self._parameters}
            exists = argument in names or inspect.Parameter.VAR_KEYWORD in kinds
        else:
            endless = inspect.Parameter.VAR_POSITIONAL in kinds
            exists = argument >= 0 and (endless or argument < len(self._positional))
        if not exists:
            raise Error(f"the function has no argument {argument!r}")
        name, role = self.name(argument), self.get(argument)._replace(**fields)
        if role.is_static and (role.is_donated or role.axes):
            raise Error(f"{name} is static, so it can be neither donated nor dynamic")
        self._roles[argument] = role
        if name in self._positional:
            self._roles[name] = self._roles[self._positional.index(name)] = role


def _name_axes(argument: str, axes: Axes) -> tuple[tuple[int, str], ...]:
    try:
        if isinstance(axes, Mapping):
            named = {operator.index(axis): name for axis, name in axes.items()}
        else:
            listed = map(operator.index, [axes] if isinstance(axes, int) else axes)
            named = {a: f"{argument}_{a}".replace("-", "minus") for a in listed}
    except TypeError:
        raise Error(
            f"expects axes or {{axis: name}} for {argument}, not {axes!r}"
        ) from None
    for name in named.values():
        if not (isinstance(name, str) and name.isascii() and name.isidentifier()):
            raise Error(f"expects an ASCII identifier to name an axis, not {name!r}")
    return tuple(named.items())


class _Argument(NamedTuple):
    key: int | str
    structure: Structure
    # For each leaf: the dtype and shape of a tensor, in which a dynamic axis has its
    # name; `int` or `float` for a number; or else a _Static.
    leaves: tuple[Any, ...]


class _Static(NamedTuple):
    kind: type
    value: Any


class Arguments:
    """One call's arguments. Calls with equal `signature`s can share a trace."""

    def __init__(
        self, roles: Roles, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        self._roles = roles
        self.tensors: list[Tensor | Array] = []
        self.numbers: list[float] = []
        # The value of each named extent, and the argument that first had it.
        self._extents: dict[str, tuple[int, str]] = {}
        entries = [*enumerate(args), *kwargs.items()]
        self.signature = tuple([self._add(key, value) for key, value in entries])

    def _add(self, key: Any, value: Any) -> _Argument:
        role = self._roles.get(key)
        leaves: list[Any] = []
        structure = flatten(value, leaves)
        if role.is_static:
            if any(hasattr(leaf, "__dlpack__") for leaf in leaves):
                raise Error(f"{self._roles.name(key)} is static, but holds a tensor")
            return _Argument(key, structure, tuple(map(_make_static, leaves)))
        described: list[Any] = []
        for leaf in leaves:
            if type(leaf) is not Tensor:
                if isinstance(leaf, np.number):
                    leaf = leaf.item()
                if type(leaf) is float or type(leaf) is int:
                    self.numbers.append(leaf)
                    described.append(type(leaf))
                    continue
                if isinstance(leaf, type) or not hasattr(leaf, "__dlpack__"):
                    described.append(_make_static(leaf))
                    continue
                leaf = to_array(leaf)
            self.tensors.append(leaf)
            shape = self._open_axes(key, role, leaf.shape) if role.axes else leaf.shape
            described.append((leaf.dtype, shape))
        return _Argument(key, structure, tuple(described))

    def _open_axes(self, key: Any, role: Role, shape: Sequence[int]) -> tuple[Any, ...]:
        argument = self._roles.name(key)
        opened: list[Any] = list(shape)
        for axis, name in role.axes:
            if not -len(shape) <= axis < len(shape):
                raise Error(
                    f"dynamic_axes names axis {axis} of {argument}, "
                    f"but it has a tensor of shape {shape}"
                )
            place = f"axis {axis} of {argument}"
            extent, first = self._extents.setdefault(name, (shape[axis], place))
            if extent != shape[axis]:
                raise Error(
                    f"{name} is {extent} on {first}, but {shape[axis]} on {place}"
                )
            opened[axis] = name
        return tuple(opened)

    def get_statics(self) -> list[Any]:
        leaves = (leaf for argument in self.signature for leaf in argument.leaves)
        return [leaf.value for leaf in leaves if isinstance(leaf, _Static)]

    def name_tensors(self) -> list[str]:
        """Returns what the caller would call each of `tensors`."""
        return [
            name
            for key, structure, leaves in self.signature
            for name, leaf in zip(
                name_leaves(structure, self._roles.name(key)), leaves, strict=True
            )
            if type(leaf) is tuple
        ]

    def explain_unhashable(self) -> str:
        for key, _, leaves in self.signature:
            for leaf in leaves:
                if isinstance(leaf, _Static) and leaf.kind.__hash__ is None:
                    return f"{self._roles.name(key)} holds a {leaf.kind.__name__}"
        return "an argument holds a value"

    def trace(self, trace: Trace) -> tuple[list[Parameter], list[Any], dict[str, Any]]:
        """Returns the program's parameters, and the arguments to trace with."""
        parameters: list[Parameter] = []
        numbers = iter(self.numbers)

        def stand_in(leaf: Any, role: Role) -> Any:
            if isinstance(leaf, _Static):
                return leaf.value
            if isinstance(leaf, type):
                return trace.tape.add_argument(next(numbers))
            dtype, shape = leaf
            shape = [Extent(e) if isinstance(e, str) else e for e in shape]
            tensor = trace.make_tensor(trace.make_name(), get_element(dtype), shape)
            parameters.append(Parameter(tensor, role.is_donated))
            return tensor

        args, kwargs = [], {}
        for key, structure, leaves in self.signature:
            role = self._roles.get(key)
            value = unflatten(structure, iter([stand_in(x, role) for x in leaves]))
            if isinstance(key, str):
                kwargs[key] = value
            else:
                args.append(value)
        return parameters, args, kwargs


def _make_static(value: Any) -> _Static:
    return _Static(type(value), value)
