"""What the gradient tests change in the registered cases, and why."""



from differential.derivatives import Function

# The allowed error, in units of the type that an op computes in.
DEFAULT_UNITS = 128
UNITS = {}

ORACLES = {}
RUNS = {}


def adapt(case, args):
    """Returns a drawn call as a function."""
    return Function.of(case, args, RUNS.get(case.op), ORACLES.get(case.op))
