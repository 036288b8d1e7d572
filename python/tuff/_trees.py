"""Takes apart and rebuilds nested lists, tuples, dicts and dataclasses."""

import dataclasses
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from tuff._errors import locate
from tuff._native import Error
from tuff._tensor import Tensor

# None for a leaf. Else the container's type, its keys (None for a sequence), the
# structure of each child, and a defaultdict's factory. It can be hashed.
type Structure = tuple[type, tuple[Any, ...] | None, tuple[Structure, ...], Any] | None


def _open(value: Any) -> Any:
    """Returns a container's children as a sequence or a dict, and None for a leaf."""
    if isinstance(value, list | tuple | dict):
        return value
    if not dataclasses.is_dataclass(type(value)):
        return None
    if hasattr(value, "__dict__"):
        return vars(value)
    return {f.name: getattr(value, f.name) for f in dataclasses.fields(value)}


def flatten(value: Any, leaves: list[Any]) -> Structure:
    """Appends the leaves of `value` to `leaves`."""
    kind = type(value)
    if kind is Tensor or (children := _open(value)) is None:
        leaves.append(value)
        return None
    if isinstance(children, dict):
        inner = tuple([flatten(child, leaves) for child in children.values()])
        factory = value.default_factory if kind is defaultdict else None
        return kind, tuple(children), inner, factory
    return kind, None, tuple([flatten(child, leaves) for child in children]), None


def unflatten(structure: Structure, leaves: Iterator[Any]) -> Any:
    if structure is None:
        return next(leaves)
    kind, keys, inner, factory = structure
    children = [next(leaves) if s is None else unflatten(s, leaves) for s in inner]
    if keys is None:
        return kind(*children) if hasattr(kind, "_fields") else kind(children)
    entries = dict(zip(keys, children, strict=True))
    if issubclass(kind, dict):
        return kind(factory, entries) if kind is defaultdict else kind(entries)
    value: Any = object.__new__(kind)
    for key, child in entries.items():
        object.__setattr__(value, key, child)
    return value


def flatten_like(structure: Structure, value: Any, name: str) -> list[Any]:
    """Returns the leaves of `value`, in the order of a structure that it must have.

    Any sequence matches any other, and keys may come in any order.
    """
    children = _open(value)
    if structure is None:
        if children is not None:
            raise Error(f"expects one value for {name}, but got {_describe(value)}")
        return [value]
    _, keys, inner, _ = structure
    if keys is None:
        if not isinstance(children, list | tuple) or len(children) != len(inner):
            raise Error(
                f"expects a sequence of {len(inner)} for {name}, "
                f"but got {_describe(value)}"
            )
        keys = tuple(range(len(inner)))
    elif not isinstance(children, dict) or children.keys() != set(keys):
        raise Error(
            f"expects the keys {list(keys)} for {name}, but got {_describe(value)}"
        )
    return [
        leaf
        for key, child in zip(keys, inner, strict=True)
        for leaf in flatten_like(child, children[key], f"{name}[{key!r}]")
    ]


def name_leaves(structure: Structure, name: str) -> list[str]:
    """Returns the path to each leaf, such as `params['w'][0]`."""
    if structure is None:
        return [name]
    _, keys, inner, _ = structure
    return [
        path
        for key, child in zip(keys or range(len(inner)), inner, strict=True)
        for path in name_leaves(child, f"{name}[{key!r}]")
    ]


def _describe(value: Any) -> str:
    children = _open(value)
    if isinstance(children, dict):
        return f"the keys {list(children)}"
    kind = type(value).__name__
    return f"a {kind}" if children is None else f"a {kind} of {len(children)}"


def tree_map(function: Any, tree: Any, *others: Any) -> Any:
    """Applies `function` to the matching leaves of containers nested alike."""
    leaves: list[Any] = []
    structure = flatten(tree, leaves)
    try:
        rest = [
            flatten_like(structure, other, f"argument {index}")
            for index, other in enumerate(others, 2)
        ]
    except Error as error:
        raise locate("tree_map", error) from None
    rows = zip(leaves, *rest, strict=True)
    results = [None if row[0] is None else function(*row) for row in rows]
    return unflatten(structure, iter(results))
