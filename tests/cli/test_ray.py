import os
from contextlib import closing

import pytest

from spacy_cdcr.workers import RayWorkers

ray = pytest.importorskip("ray")


@pytest.fixture(scope="module")
def workers():
    with closing(RayWorkers("local")) as workers:
        yield workers


@pytest.mark.parametrize("source", ["examples", "docbins"])
def test_ray_gives_the_same_events(workers, cdcr, request, tmp_path, monkeypatch, source):
    articles = request.getfixturevalue(source)
    monkeypatch.setattr("spacy_cdcr.pipeline.shards._SHARD_CHARACTERS", 1500)
    monkeypatch.setattr("spacy_cdcr.resolution.pairs.PAIRS_AT_ONCE", 1000)
    assert cdcr("resolve", "--ray", articles, "-o", tmp_path / "ray")[0] == 0
    cdcr("resolve", articles, "-o", tmp_path / "alone")
    spread, alone = ((tmp_path / name / "mentions.csv").read_text() for name in ("ray", "alone"))
    assert spread == alone


def test_work_survives_a_worker_that_dies(workers, tmp_path):
    def square(number):
        if number == 3 and not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)
        return number**2, os.getpid()

    squares, processes = zip(*workers(square, range(6)))
    assert squares == (0, 1, 4, 9, 16, 25)
    assert (tmp_path / "died").exists() and os.getpid() not in processes
