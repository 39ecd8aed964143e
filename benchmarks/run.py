"""Times each stage through each interface, beside its baseline in the same run.

    python benchmarks/run.py [NAME ...]

Needs the corpora (CDCR_DATA), `spacy project run convert`, and en_core_web_sm. Each measurement
runs in a process of its own, so that its peak memory is its own.
"""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path
from resource import RUSAGE_CHILDREN, RUSAGE_SELF, getrusage
from statistics import mean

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


def start(name: str) -> subprocess.Popen:
    return subprocess.Popen([sys.executable, __file__, "--child", name], stdout=subprocess.PIPE)


def figures(child: subprocess.Popen) -> dict:
    printed, _ = child.communicate()
    if child.returncode:
        sys.exit(f"{child.args[-1]} failed")
    return json.loads(printed.splitlines()[-1])


def growth() -> dict:
    """A million mentions' time over 100,000's, each scaled to that round number. The large run and
    repeated small ones take turns of a second, so that both meet the same machine speed."""
    large, small, smalls = start("resolve_1m"), start("resolve_100k"), []
    try:
        while large.poll() is None:
            for waiting, running in ((large, small), (small, large)):
                waiting.send_signal(signal.SIGSTOP)
                running.send_signal(signal.SIGCONT)
                time.sleep(1)
            if small.poll() is not None:
                smalls.append(figures(small))
                small = start("resolve_100k")
    finally:
        small.kill()
        large.kill()
    own, *others = (run["cdcr"] / run["mentions"] for run in (figures(large), *smalls))
    return {
        "times_100k": 10 * own / mean(others),
        "against_the_slowest_small_run": 10 * own / max(others),
        "against_the_quickest": 10 * own / min(others),
    }


def main(names: list[str]) -> None:
    if names[:1] == ["--child"]:
        found = MEASUREMENTS[names[1]]()
        peak = max(getrusage(whose).ru_maxrss for whose in (RUSAGE_SELF, RUSAGE_CHILDREN))
        print(json.dumps(found | {"peak_gb": peak / 2**20}))
        return
    output = Path("metrics/speed")
    output.mkdir(parents=True, exist_ok=True)
    for name in names or [*MEASUREMENTS, "growth"]:
        found = growth() if name == "growth" else figures(start(name))
        (output / f"{name}.json").write_text(json.dumps(found, indent=2) + "\n")
        print(
            name, *(f"  {key:32}{value:,.3f}" for key, value in found.items()), sep="\n", flush=True
        )


if __name__ == "__main__":
    main(sys.argv[1:])
