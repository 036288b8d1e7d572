"""Random programs, run fused, unfused and on the reference interpreter.

`ir` is what a program is made of, `model` says how far rounding can move each of
its values, `draw` and the `draw_*` modules make one from a seed, `check` runs it,
and `shrink` cuts a failing one down. `python -m programs --help` runs many.
"""
