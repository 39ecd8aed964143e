import os
from pathlib import Path

import pytest
import spacy
from hypothesis import settings

from spacy_cdcr.cli import main

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def root():
    return ROOT


@pytest.fixture(scope="session")
def data():
    """Finds a file among the real corpora, which are not in the repository."""

    def find(name):
        path = Path(os.environ.get("CDCR_DATA", ROOT.parent / "shared")) / name
        if not path.exists():
            pytest.skip(f"{name} is not in the folder that CDCR_DATA names")
        return path

    return find


@pytest.fixture(scope="session")
def nlp():
    nlp = spacy.blank("en")
    nlp.add_pipe("cdcr")
    return nlp


@pytest.fixture
def cdcr(capsys):
    """Runs the command line and gives its exit code, output and error output."""

    def run(*args):
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return stop.value.code, *capsys.readouterr()

    return run
