import json
import os
import re
import shutil
import site
import subprocess
import sys
import venv

import pytest

RESOLVE = """
import json, sys, spacy, spacy_cdcr
nlp = spacy.load(sys.argv[1])
texts = [json.loads(line)["text"] for line in open(sys.argv[2])]
for resolver in (spacy_cdcr.Resolver.from_nlp(nlp), spacy_cdcr.Resolver.load(sys.argv[1])):
    print([(e.id, len(e.mentions)) for e in resolver.resolve(nlp.pipe(texts))])
"""


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


def new_environment(folder, *requirements):
    """It shares the third-party packages, which would take minutes to install, and not ours."""
    venv.create(folder)
    [packages] = folder.glob("lib/*/site-packages")
    (packages / "shared.pth").write_text("\n".join(site.getsitepackages()))
    python = folder / "bin" / "python"
    run(python, "-m", "pip", "install", "--no-deps", "--ignore-installed", *requirements)
    assert str(folder) in run(python, "-c", "import spacy_cdcr as p; print(p.__file__)", cwd=folder)
    return python


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    for name in ("setup.cfg", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(root / name, folder)
    shutil.copytree(
        root / "spacy_cdcr", folder / "spacy_cdcr", ignore=shutil.ignore_patterns("__pycache__")
    )
    for command in ("init", "add .", "-c user.name=a -c user.email=a@example.org commit -m a"):
        run("git", *command.split(), cwd=folder)
    return folder


def test_an_install_from_git_runs_outside_the_checkout(repository, examples, tmp_path):
    python = new_environment(tmp_path / "env", f"git+{repository.as_uri()}")
    assert "12 documents" in run(
        python.with_name("cdcr"), "resolve", examples, "-o", "out", cwd=tmp_path
    )


def test_the_whole_workflow_gives_a_package_that_works_offline(
    root, assets, parser, repository, tmp_path
):
    shutil.copy(root / "project.yml", tmp_path)
    for name in ("configs", "scripts"):
        shutil.copytree(root / name, tmp_path / name)
    small = {
        r"max_steps = \d+": "max_steps = 60",
        r"eval_frequency = \d+": "eval_frequency = 59",
        r"warmup_steps = \d+": "warmup_steps = 2",
        r"head_steps = \d+": "head_steps = 20",
        r'"min_child_weight": \d+': '"min_child_weight": 1',
        "FacebookAI/roberta-base": "sentence-transformers/all-MiniLM-L6-v2",
        r"\[8, 12\]": "[4, 6]",
        "paraphrase-mpnet-base-v2": "all-MiniLM-L6-v2",
        r"\[6, 9\]": "[2, 4]",
    }
    for path in (tmp_path / "configs").glob("*.cfg"):
        for pattern, replacement in small.items():
            path.write_text(re.sub(pattern, replacement, path.read_text()))
    settings = [f"--vars.data={assets}", f"--vars.parser={parser}", "--vars.check=no-check"]
    run(
        sys.executable,
        "-m",
        "spacy",
        "project",
        "run",
        "all",
        tmp_path,
        *settings,
        "--vars.invented=4",
    )
    for scores in json.loads((tmp_path / "metrics/model/scores.json").read_text()).values():
        assert scores["gold_mentions"]["conll"] > 0.55 and scores["action_recall"]["exact"] > 0.9

    texts = tmp_path / "corpus/ecbplus/test.jsonl"
    expected = run(sys.executable, "-c", RESOLVE, tmp_path / "training/pipeline", texts)
    run(sys.executable, "-m", "build", "--wheel", "-o", tmp_path / "dist", repository)
    python = new_environment(
        tmp_path / "env", *tmp_path.glob("dist/*.whl"), *tmp_path.glob("packages/*/dist/*.whl")
    )
    shutil.rmtree(tmp_path / "training")
    empty = str(tmp_path / "empty")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": empty, "HF_HUB_CACHE": empty}
    assert run(python, "-c", RESOLVE, "en_cdcr_news", texts, env=offline, cwd=tmp_path) == expected
    assert "('e" in expected
