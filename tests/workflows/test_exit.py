import subprocess
import sys


def test_a_command_that_imports_optuna_exits_without_a_traceback(root, corpus, tmp_path):
    splits = [f"--{split}={corpus}/ecbplus/{split}.jsonl" for split in ("train", "dev", "test")]
    command = ["compare", root / "configs/resolver.cfg", "-o", tmp_path, *splits]
    command += ["--set", "resolver.scorer.head_steps=20"]
    done = subprocess.run(
        [sys.executable, "-m", "spacy_cdcr", *command], capture_output=True, text=True
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
