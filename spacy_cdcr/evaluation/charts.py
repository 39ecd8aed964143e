"""Pictures of the analyses' tables."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from .study import Row


def importance_chart(rows: Sequence[Row]) -> Figure:
    figure, top = Figure((7, 5), layout="constrained"), rows[:15][::-1]
    axes = figure.subplots()
    axes.barh([row["feature"] for row in top], [row["percent"] for row in top])
    axes.set_xlabel("Share of importance (%)")
    return figure


def sizes_chart(rows: Sequence[Row]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for name in dict.fromkeys(row["corpus"] for row in rows):
        own = [row for row in rows if row["corpus"] == name]
        axes.loglog(
            [row["mentions"] for row in own], [row["events"] for row in own], "o", label=name
        )
    axes.set(xlabel="Mentions of the event", ylabel="Events")
    axes.legend()
    return figure


def grid_chart(rows: Sequence[Row]) -> Figure:
    figure = Figure((13, 4), layout="constrained")
    cs, ks = (sorted({row[name] for row in rows}) for name in "ck")
    for axes, key, title in zip(figure.subplots(1, 3), "prf", ("Precision", "Recall", "F1")):
        values = np.reshape([row[key] for row in rows], (len(cs), len(ks)))
        figure.colorbar(axes.imshow(values, origin="lower"))
        axes.set(title=title, xlabel="k", ylabel="c", xticks=range(len(ks)), yticks=range(len(cs)))
        axes.set(xticklabels=ks, yticklabels=cs)
    return figure


def attention_chart(rows: Sequence[Row]) -> Figure:
    ones, others = ({row[f"position_{x}"]: row[f"piece_{x}"] for row in rows} for x in "ab")
    figure = Figure((2 + len(others) / 4, 2 + len(ones) / 4), layout="constrained")
    axes = figure.subplots()
    figure.colorbar(
        axes.imshow(np.reshape([row["percent"] for row in rows], (len(ones), -1))),
        label="Attention (%)",
    )
    axes.set_xticks(range(len(others)), list(others.values()), rotation=90, parse_math=False)
    axes.set_yticks(range(len(ones)), list(ones.values()), parse_math=False)
    return figure
