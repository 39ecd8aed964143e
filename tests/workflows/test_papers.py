"""Both papers' systems, trained and analysed through the commands on the invented corpora."""

import csv
import json

import optuna
import pytest

from spacy_cdcr.evaluation import retraining
from spacy_cdcr.evaluation.analyses import ANALYSES

SMALL = '--set=resolver.scorer.settings={"trees": 30, "min_child_weight": 0.1}'


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def run(cdcr, corpus):
    def run(*args, on=("ecbplus",)):
        splits = [
            f"--{split}={corpus}/{name}/{split}.jsonl" for name in on for split in ("train", "dev")
        ]
        code, printed, error = cdcr(*args, *splits, "--cache", corpus / "cache")
        assert code == 0, error
        return printed

    return run


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        ("bugert2021", [SMALL, "--set=resolver.precluster=k-means"]),
        (
            "bugert2021",
            ["--set=resolver.scorer.kind=logistic", "--set=resolver.scorer.settings={}"],
        ),
        (
            "bugert2021",
            ["--set=resolver.scorer.kind=svm", '--set=resolver.scorer.settings={"C": 9}'],
        ),
        (
            "bugert2021",
            ["--set=resolver.scorer.kind=mlp", '--set=resolver.scorer.settings={"max_iter": 200}'],
        ),
        ("bugert2021", [SMALL, '--set=resolver.clusterer={"@misc": "cdcr.TransitiveClosure.v1"}']),
        ("delanghe2022/mr-base", []),
        ("delanghe2022/mr-task", []),
        ("delanghe2022/mr-embedding-task", ['--set=resolver.scorer.network={"max_iter": 200}']),
        (
            "delanghe2022/mp-minilm",
            [
                "--set=resolver.scorer.steps=25",
                "--set=resolver.scorer.name=sentence-transformers/all-MiniLM-L6-v2",
            ],
        ),
    ],
)
def test_each_system_fits_its_data_and_resolves_once_saved(
    run, cdcr, root, corpus, parser, examples, tmp_path, config, changes
):
    vectors = [f"--set=paths.pipeline={parser}"] if "/mr" in config else []
    run("train", root / f"configs/{config}.cfg", "-o", tmp_path / "model", *changes, *vectors)
    model = ["--model", tmp_path / "model", "-o", tmp_path / "out"]
    run("evaluate", corpus / "ecbplus/train.jsonl", "--no-raw-text", *model, on=())
    [scores] = json.loads((tmp_path / "out/scores.json").read_text()).values()
    # Leaving each mention alone scores 0.25, and joining all 0.36. The rankers have only random
    # word vectors here. The cross-encoder trains within topics, each of one story: learning all
    # that those show, and nothing about other stories, scores 0.47.
    least = 0.33 if vectors else 0.45 if "/mp" in config else 0.55
    assert scores["gold_mentions"]["conll"] > least
    key, response = sorted((tmp_path / "out").glob("*/*.conll"))
    assert json.loads(cdcr("score", key, response, "--json")[1])["conll"] == pytest.approx(
        scores["gold_mentions"]["conll"]
    )
    assert "12 documents" in cdcr("resolve", examples, *model)[1]


def test_tuning_selects_features_and_resumes(run, root, tmp_path):
    command = [
        "tune",
        root / "configs/bugert2021.cfg",
        "-o",
        tmp_path / "tuned.cfg",
        "--set=tuning.folds=2",
    ]

    def trials():
        return sum(
            s.n_trials for s in optuna.get_all_study_summaries(f"sqlite:///{tmp_path}/tuned.db")
        )

    run(*command, "--seconds", 1)
    first = trials()
    run(*command, "--seconds", 1e-6)
    assert trials() == first and 'only_features = ["' in (tmp_path / "tuned.cfg").read_text()
    assert "dev CoNLL F1" in run("train", tmp_path / "tuned.cfg", "-o", tmp_path / "model")


def test_every_analysis_writes_its_table(run, root, corpus, tmp_path, monkeypatch):
    monkeypatch.setattr(retraining, "GRID_C", [1, 8])
    monkeypatch.setattr(retraining, "GRID_K", [1, 8])
    run("train", root / "configs/bugert2021.cfg", "-o", tmp_path / "model", SMALL)
    tests = [corpus / name / "test.jsonl" for name in ("ecbplus", "gvc")]
    names = ",".join(name for name in ANALYSES if name != "attention")
    settings = [
        "--analysis",
        names,
        "--seeds",
        2,
        "--subset",
        "few=1,3,2",
        "--model",
        tmp_path / "model",
    ]
    run("evaluate", *tests, *settings, "-o", tmp_path, on=("ecbplus", "gvc"))
    statistics = rows(tmp_path / "statistics.csv")[0]
    counted = [statistics[key] for key in ("documents", "events", "within-subtopic links")]
    assert counted == ["24", "16", "48"]
    lengths = {
        "baselines": 5,
        "seeds": 8,
        "transfer": 10,
        "grid": 4,
        "preclustering": 6,
        "masking": 10,
        "links": 8,
    }
    assert {name: len(rows(tmp_path / f"{name}.csv")) for name in lengths} == lengths
    assert {path.stem for path in tmp_path.glob("*.png")} == {"sizes", "importance", "grid"}


def test_comparison_leaves_each_topic_out(run, root, corpus, parser, tmp_path):
    common = ["--test", corpus / "ecbplus/train.jsonl", "--leave-topic-out", "-o", tmp_path]
    configs = root / "configs/delanghe2022"
    run(
        "compare",
        configs / "mp-xgboost.cfg",
        *common,
        f"--set=paths.pipeline={parser}",
        "--seconds",
        0.1,
        on=(),
    )
    names = [row["system"] for row in rows(tmp_path / "scores.csv")]
    assert names == ["mp-xgboost", "same lemma", "same document and lemma"]
    encoder = "--set=resolver.scorer.name=sentence-transformers/all-MiniLM-L6-v2"
    run(
        "compare",
        configs / "mp-minilm.cfg",
        *common,
        encoder,
        "--set=resolver.scorer.steps=3",
        on=(),
    )
    assert (tmp_path / "mp-minilm-attention.png").stat().st_size > 0


def test_a_users_own_feature(run, cdcr, root, examples, tmp_path):
    code = ["--code", root / "examples/own_feature.py"]
    run("train", root / "examples/own_feature.cfg", "-o", tmp_path / "model", *code)
    pair = "leeds-fire-1:2", "leeds-fire-2:32"
    assert (
        "title length difference: 12"
        in cdcr("explain", examples, *pair, "--all", "--model", tmp_path / "model", *code)[1]
    )
