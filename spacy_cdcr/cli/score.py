"""`cdcr score`"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import InputError
from ..formats import conll

_NAMES = {"muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAFe", "lea": "LEA"}


def score(
    key: Annotated[Path, Argument(help="The gold CoNLL file.")],
    response: Annotated[Path, Argument(help="The system's CoNLL file.")],
    as_json: Annotated[bool, Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    singletons: Annotated[bool, Option(help="Count events of one mention.")] = True,
    across_documents: Annotated[
        bool, Option(help="An event id means the same in every document of a file.")
    ] = False,
) -> None:
    """Score two CoNLL files with MUC, B-cubed, CEAFe, LEA and the CoNLL mean."""
    from ..evaluation.metrics import coreference_scores

    # Only the brackets are read, so the words' encoding does not matter.
    gold, system = (conll.read_documents(path, errors="replace") for path in (key, response))
    for name, rows in system.items():
        if name not in gold:
            raise InputError(f"{response}: the document {name} is not in {key}.")
        if len(rows) != len(gold[name]):
            raise InputError(
                f"{response}: the document {name} has {len(rows)} tokens, and {len(gold[name])} "
                f"in {key}. Mentions are matched by position, so the two must agree."
            )
    scores = coreference_scores(
        conll.read_clustering(gold, key, across_documents=across_documents),
        conll.read_clustering(system, response, across_documents=across_documents),
        singletons=singletons,
    )
    print(json.dumps(scores) if as_json else score_table(scores))


def score_table(scores: dict[str, Any]) -> str:
    lines = [f"{'':8}{'P':>8}{'R':>8}{'F1':>8}"]
    for name, label in _NAMES.items():
        lines.append(f"{label:8}" + "".join(f"{100 * scores[name][x]:8.2f}" for x in "prf"))
    return "\n".join([*lines, f"{'CoNLL':24}{100 * scores['conll']:8.2f}"])
