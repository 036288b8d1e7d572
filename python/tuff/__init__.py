"""Compile tensor programs and run them on a Vulkan device."""

from tuff._module import Module, compile, load
from tuff._native import Error
from tuff._tensor import Tensor

__all__ = ["Error", "Module", "Tensor", "compile", "load"]
