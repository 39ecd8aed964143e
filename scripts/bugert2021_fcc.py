"""The FCC-T part of the bugert2021 workflow. The corpus may not be shared, so it is optional."""

import subprocess
import sys
from pathlib import Path

CACHE = ["--cache", "corpus/annotated"]
MODEL = "training/bugert2021-fcc"
ANALYSES = "statistics,sizes,baselines,seeds,links,errors,preclustering,importance,masking"


def cdcr(*args: str) -> None:
    subprocess.run([sys.executable, "-m", "spacy_cdcr", *args], check=True)


def splits(*corpora: str) -> list[str]:
    return [f"--{split}=corpus/{c}/{split}.jsonl" for c in corpora for split in ("train", "dev")]


def main(folder: str, seconds: str) -> None:
    if not Path(folder).is_dir():
        print(f"Skipping FCC-T: there is no folder {folder}.")
        return
    cdcr("convert", "fcc", folder, "-o", "corpus/fcc")
    tuning = ["--set", "training.examples.c=2", "--seconds", seconds]
    cdcr("tune", "configs/bugert2021.cfg", "-o", f"{MODEL}.cfg", *splits("fcc"), *tuning, *CACHE)
    cdcr("train", f"{MODEL}.cfg", "-o", MODEL, *splits("fcc"), *CACHE)
    common = ["--model", MODEL, "-o", "metrics/bugert2021/fcc", *CACHE]
    cdcr("evaluate", "corpus/fcc/test.jsonl", "--analysis", ANALYSES, *splits("fcc"), *common)
    every = ("ecbplus", "gvc", "fcc")
    tests = [f"corpus/{corpus}/test.jsonl" for corpus in every]
    subsets = ["--subset=sports=5,7,10,25,29,31", "--subset=guns=3,8,16,18,22,33"]
    cdcr("evaluate", *tests, "--analysis", "transfer", *splits(*every), *subsets, *common)


if __name__ == "__main__":
    main(*sys.argv[1:])
