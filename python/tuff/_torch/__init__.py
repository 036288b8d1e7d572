"""Imports PyTorch's programs. Nothing else in the package imports PyTorch."""
