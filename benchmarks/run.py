"""Times each stage through each interface, beside its baseline in the same run.

    python benchmarks/run.py [NAME ...]

Needs the corpora (CDCR_DATA), `spacy project run convert`, and en_core_web_sm. Each measurement
runs in a process of its own, so that its peak memory is its own.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import stages

MEASUREMENTS = {
    function.__name__: function
    for function in (
        stages.pipe,
        stages.start_up,
        stages.cross_encoder,
        stages.command_line,
        stages.prepare,
        stages.resolve_100k,
        stages.resolve_1m,
        stages.command_line_100k,
        stages.ray_100k,
        stages.neighbours,
        stages.wire_copies,
        stages.large_event,
        stages.store,
        stages.flat_memory,
    )
}


def measure(name: str) -> dict:
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, __file__, "--child", name], stdout=subprocess.PIPE)
    printed = child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{name} failed")
    totals = {"peak_gb": usage.ru_maxrss / 2**20, "process_s": time.perf_counter() - started}
    return json.loads(printed.splitlines()[-1]) | totals


def with_growth(name: str) -> dict:
    """The large run between two small ones, each scaled to its round number of mentions."""
    before, large, after = map(measure, ("resolve_100k", name, "resolve_100k"))
    small = (before["cdcr"] + after["cdcr"]) / 2 / before["mentions"]
    return large | {
        "small_before": before["cdcr"],
        "small_after": after["cdcr"],
        "times_100k": 10 * large["cdcr"] / large["mentions"] / small,
    }


def main(names: list[str]) -> None:
    if names[:1] == ["--child"]:
        print(json.dumps(MEASUREMENTS[names[1]]()))
        return
    output = Path("metrics/speed")
    output.mkdir(parents=True, exist_ok=True)
    for name in names or MEASUREMENTS:
        found = with_growth(name) if name == "resolve_1m" else measure(name)
        (output / f"{name}.json").write_text(json.dumps(found, indent=2) + "\n")
        print(
            name, *(f"  {key:32}{value:,.3f}" for key, value in found.items()), sep="\n", flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1:])
