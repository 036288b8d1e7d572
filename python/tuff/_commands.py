"""The entry points of the commands that a wheel holds."""

import os
import sys
from pathlib import Path


def run_native() -> None:
    """Becomes the program that has this script's name."""
    program = Path(__file__).with_name("bin") / Path(sys.argv[0]).name
    os.execv(program, [str(program), *sys.argv[1:]])
