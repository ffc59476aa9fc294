"""Serves the request in each folder that a line of input names (see src/protocol.rs)."""

import importlib
import importlib.metadata
import json
import math
import os
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")

WARM_UP = 0.4

Answer = Mapping[str, ArrayLike]
"""Named numbers. A matrix is read row by row."""


class Case:
    """The inputs and the stopwatch of one peer function."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._request = request
        self.params: dict[str, Any] = request["params"]
        self.k: int = self.params["k"]
        self.seconds = math.inf

    def matrix(self, name: str = "x") -> NDArray[np.float64]:
        """Reads a matrix, in the layout that mva had it in."""
        form = self._request["inputs"][name]
        shape = (form["rows"], form["columns"])
        return np.fromfile(name).reshape(shape, order="F" if form["column_major"] else "C")

    def labels(self) -> NDArray[np.int64]:
        """Reads the labels."""
        return self.matrix("labels").ravel().astype(np.int64)

    def time(self, call: Callable[[], T]) -> T:
        """Keeps the best time of the call, and returns its last result."""
        repeat, marker = self._request["repeat"], Path("timing")
        marker.touch()
        begun, runs = time.perf_counter(), 0
        while True:
            start = time.perf_counter()
            result = call()
            end = time.perf_counter()
            self.seconds = min(self.seconds, end - start)
            runs += 1
            if runs == 1:
                marker.unlink()
            enough = max(repeat["seconds"], WARM_UP if runs < 5 else 0) * (5 if runs == 1 else 1)
            if runs >= repeat["runs"] or end - begun >= enough:
                return result
            del result


def serve() -> None:
    request = json.loads(Path("request.json").read_text())
    module = importlib.import_module(f"peers.{request['module']}")
    case = Case(request)
    answer: Answer = getattr(module, request["function"])(case)
    response = {
        "version": importlib.metadata.version(request["package"]),
        "seconds": case.seconds,
        "answer": {
            name: [float(value) if math.isfinite(value) else None for value in np.ravel(values)]
            for name, values in answer.items()
        },
    }
    Path("response.json").write_text(json.dumps(response, allow_nan=False))


if __name__ == "__main__":
    for folder in sys.stdin:
        os.chdir(folder.rstrip("\n"))
        serve()
        Path("done").touch()
