"""Runs a program that prints one JSON object, and watches its memory if asked."""

import contextlib
import json
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import psutil

SAMPLE_INTERVAL_S = 0.01


class Failure(Exception):
    """Ends the comparison with a message."""


@dataclass
class MemoryGauge:
    """The peak proportional set size of a process tree, which counts shared pages once."""

    peak_mib: float = 0.0

    def sample(self, pid: int, *, with_root: bool) -> None:
        root = psutil.Process(pid)
        total = 0
        for member in root.children(recursive=True) + ([root] if with_root else []):
            try:
                with contextlib.suppress(psutil.NoSuchProcess):
                    total += member.memory_full_info().pss
            except psutil.AccessDenied:
                # A sandboxed process may hide its mappings, but not its private pages.
                with contextlib.suppress(psutil.NoSuchProcess):
                    memory = member.memory_info()
                    total += memory.rss - memory.shared
        self.peak_mib = max(self.peak_mib, total / 2**20)


def run_json(
    command: Sequence[object], gauge: MemoryGauge | None = None, *, is_driver: bool = False
) -> Any:  # noqa: ANN401 (parsed JSON)
    """A driver only steers its children, so its own memory does not count."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        with subprocess.Popen(words, stdout=output, stderr=errors) as child:
            while gauge and child.poll() is None:
                gauge.sample(child.pid, with_root=not is_driver)
                time.sleep(SAMPLE_INTERVAL_S)
        if child.returncode != 0:
            errors.seek(0)
            raise Failure(f"{' '.join(words[:2])} failed:\n{errors.read().strip()}")
        output.seek(0)
        return json.load(output)
