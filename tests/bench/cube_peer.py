"""Prints each function's own time in a Cube file, as pycubexr finds it."""

import json
import sys
from collections import defaultdict
from importlib import import_module


def main() -> None:
    seconds: dict[str, float] = defaultdict(float)
    # Imported by name, so that the linters do not need it.
    with import_module("pycubexr").CubexParser(sys.argv[1]) as cube:
        values = cube.get_metric_values(cube.get_metric_by_name("time"))
        for path in cube.all_cnodes():
            seconds[cube.get_region(path).name] += values.value(path, convert_to_exclusive=True)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main()
