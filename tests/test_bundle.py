import json
import os
import pickle
import subprocess
import sys
import zlib

import pytest
import srsly
from spacy.tokens import DocBin

from spacy_cdcr import CdcrError, InputError, ModelError, Resolver
from spacy_cdcr.bundle import Bundle, bundled_models


@pytest.fixture
def folder(tmp_path):
    Bundle.load("en").save(tmp_path / "model")
    return tmp_path / "model"


def edit_manifest(folder, **changes):
    path = folder / "model.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


@pytest.mark.parametrize("name", ["spans.safetensors", "first_trees.ubj", "model.json"])
def test_a_damaged_model_gets_the_remedy(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:100])
    with pytest.raises(ModelError, match="damaged.*again"):
        Resolver.load(folder)


def test_newer_formats_ask_for_an_upgrade(folder, nlp, resolver):
    edit_manifest(folder, format=99)
    doc = nlp("Police arrested a man.")
    doc.spans["cdcr_meta"].attrs["format"] = 99
    for load in (lambda: Resolver.load(folder), lambda: resolver.resolve(doc)):
        with pytest.raises(CdcrError, match="Upgrade spacy-cdcr"):
            load()


def test_a_first_run_without_a_network_gets_the_remedy(examples, tmp_path):
    environment = os.environ | {
        "HF_HUB_OFFLINE": "1",
        "HF_HOME": str(tmp_path),
        "HF_HUB_CACHE": str(tmp_path),
    }
    command = [sys.executable, "-m", "spacy_cdcr", "resolve", examples, "-o", tmp_path / "out"]
    run = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (
        run.returncode == 1 and run.stderr.count("\n") == 1 and "network connection" in run.stderr
    )


def test_a_models_config_builds_only_resolver_parts(tmp_path):
    bundle = Bundle.load("en")
    extra = b'\n[resolver.extra]\n@readers = "srsly.read_json.v1"\npath = "x"\n'
    bundle.files["resolver.cfg"] += extra
    bundle.save(tmp_path)
    with pytest.raises(InputError, match="not a resolver part"):
        Resolver.load(tmp_path)


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def test_a_docbin_runs_no_code(nlp, resolver, tmp_path):
    message = srsly.msgpack_loads(zlib.decompress(DocBin(docs=[nlp("A fire.")]).to_bytes()))
    payload = pickle.dumps(Touch(tmp_path / "ran"))
    message["cats"] = [{b"nd": True, b"type": "|O", b"kind": b"O", b"shape": [1], b"data": payload}]
    (tmp_path / "a.spacy").write_bytes(zlib.compress(srsly.msgpack_dumps(message)))
    with pytest.raises(InputError, match="a.spacy"):
        resolver.resolve(tmp_path / "a.spacy")
    assert not (tmp_path / "ran").exists()


def test_bundled_models_are_small_and_credit_their_data():
    bundles = [Bundle.load(name) for name in bundled_models()]
    sizes = [sum(map(len, bundle.files.values())) for bundle in bundles]
    assert max(sizes) <= 25e6 and sum(sizes) <= 80e6
    assert all("Cybulska" in " ".join(bundle.meta["credits"]) for bundle in bundles)
