"""Tiny invented corpora in the published layouts, and a tiny teacher parser."""

import zipfile

import numpy as np
import pytest
import spacy
from spacy.training import Example
from thinc.api import fix_random_seed

from spacy_cdcr.cli import main

TOWNS = ["Leeds", "Oban", "Cork", "Perth", "Derby", "Hull", "Bath", "York"]
NAMES = ["Abbot", "Brook", "Crane", "Doyle", "Ellis", "Frost", "Grant", "Hale"]
VERBS = [("arrested", "detained"), ("injured", "wounded")]
KINDS = {
    0: "HUMAN_PART_ORG",
    1: "ACTION_OCCURRENCE",
    2: "HUMAN_PART_PER",
    4: "LOC_GEO",
    6: "TIME_DATE",
}


def sentences(story, report):
    """Two sentences, each with its action as the second word."""
    name, town = NAMES[story % 8], TOWNS[story // 2 % 8]
    return [f"Police {verbs[report % 2]} {name} in {town} on Monday .".split() for verbs in VERBS]


def cat_xml(story, report):
    parts = {"tokens": "", "Markables": "", "Relations": ""}
    for number, words in enumerate(sentences(story, report)):
        for at, word in enumerate(words):
            key = 10 * number + at
            parts["tokens"] += f'<token t_id="{key}" sentence="{number}">{word}</token>'
            if at in KINDS:
                parts["Markables"] += (
                    f'<{KINDS[at]} m_id="{key}"><token_anchor t_id="{key}"/></{KINDS[at]}>'
                )
        link = f'<source m_id="{10 * number + 1}"/><target m_id="99"/>'
        parts["Relations"] += f'<CROSS_DOC_COREF note="{story}-{number}">{link}</CROSS_DOC_COREF>'
    labels = "".join(f"<{tag}>{parts[tag]}</{tag}>" for tag in ("Markables", "Relations"))
    return f"<Document>{parts['tokens']}{labels}</Document>"


def write_ecbplus(folder):
    checked = ["Topic,File,Sentence Number"]
    with zipfile.ZipFile(folder / "ECB+.zip", "w") as archive:
        for story, topic in enumerate([1, 3, 4, 6, 2, 5, 36, 37]):
            for report in range(3):
                archive.writestr(f"ECB+/{topic}/{topic}_{report}ecb.xml", cat_xml(story, report))
                checked += [f"{topic},{report}ecb,{number}" for number in (0, 1)]
    (folder / "ECBplus_coreference_sentences.csv").write_text("\n".join(checked))


def write_gvc(folder):
    lines, incidents = [], []
    for story, report in ((story, report) for story in range(9, 17) for report in range(2)):
        name = f"doc{story}x{report}"
        incidents.append(f"{name},{story}")
        lines += [f"#begin document ({name});", f"{name}.DCT\t2020-03-{story:02}\tDCT\t-"]
        for number, words in enumerate(sentences(story, report)):
            labels = ["-", f"({story}{number})", *"-" * 6]
            lines += [
                f"{name}.b{number}.{at}\t{word}\tBODY\t{labels[at]}"
                for at, word in enumerate(words)
            ]
        lines.append("#end document")
    (folder / "gold.conll").write_text("\n".join(lines))
    (folder / "gvc_doc_to_event.csv").write_text("\n".join(incidents))
    for split, stories in {"train": range(9, 13), "dev": (13, 14), "test": (15, 16)}.items():
        (folder / f"{split}.csv").write_text("\n".join(f"0,{story}" for story in stories))


@pytest.fixture(scope="session")
def assets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assets")
    for name, write in (("ecbplus", write_ecbplus), ("gvc", write_gvc)):
        (folder / name).mkdir()
        write(folder / name)
    return folder


@pytest.fixture(scope="session")
def corpus(assets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    for name in ("ecbplus", "gvc"):
        with pytest.raises(SystemExit, match="0"):
            main(["convert", name, str(assets / name), "-o", str(folder / name), "--no-check"])
    return folder


@pytest.fixture(scope="session")
def parser(tmp_path_factory):
    """It also has word vectors, though random ones."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("parser", config={"min_action_freq": 1})
    tree = {
        "heads": [1, 1, 1, 1, 3, 1, 5, 1],
        "deps": ["nsubj", "ROOT", "dobj", "prep", "pobj", "prep", "pobj", "punct"],
    }
    every = [words for story in range(8) for words in sentences(story, story)]
    examples = [Example.from_dict(nlp.make_doc(" ".join(words)), tree) for words in every]
    optimizer = nlp.initialize(lambda: examples)
    for _ in range(8):
        nlp.update(examples, sgd=optimizer)
    for word in sorted({word.lower() for words in every for word in words}):
        nlp.vocab.set_vector(word, np.random.randn(8).astype("f"))
    nlp.to_disk(folder := tmp_path_factory.mktemp("parser"))
    return folder
