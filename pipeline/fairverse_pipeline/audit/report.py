"""The audit as one HTML file that needs nothing else."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from fairverse_pipeline.audit import text
from fairverse_pipeline.audit.collect import MODES
from fairverse_pipeline.audit.measures import ByMode

# Okabe and Ito's colours, which colour-blind readers can tell apart, and a shape for each besides.
_COLOURS = ("#555555", "#0072b2", "#d55e00", "#e69f00", "#009e73", "#cc79a7", "#56b4e9")
_SHAPES = "os^vDPX*"
_STYLE: Any = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": 9,
    "svg.hashsalt": "audit",
}


def plot(rows: Mapping[str, ByMode], label: str) -> Markup:
    """A row for each name, and in it a point with its interval for each mode."""
    modes: Sequence[str] = list(next(iter(rows.values())))
    # The usual modes look the same in every report, and other variants take the styles after them.
    styled = list(dict.fromkeys([*MODES, *modes]))
    with matplotlib.rc_context(_STYLE):
        figure = Figure(
            figsize=(8, 0.9 + len(rows) * (0.12 + 0.07 * len(modes))), layout="constrained"
        )
        axes = figure.subplots()
        for place, mode in enumerate(modes):
            shift = 0.75 * ((place + 0.5) / len(modes) - 0.5)
            points = [
                (at + shift, row[mode])
                for at, row in enumerate(rows.values())
                if row[mode]["value"] is not None
            ]
            heights, style = [height for height, _ in points], styled.index(mode)
            colour, shape = _COLOURS[style % len(_COLOURS)], _SHAPES[style % len(_SHAPES)]
            value, low, high = (
                np.array([found[key] for _, found in points], float)
                for key in ("value", "low", "high")
            )
            axes.hlines(heights, low, high, colors=colour, linewidth=1)
            axes.plot(value, heights, shape, color=colour, markersize=3.5, label=mode)
        for at in range(0, len(rows), 2):
            axes.axhspan(at - 0.5, at + 0.5, color="#f2f0eb", zorder=0)
        axes.set_yticks(range(len(rows)), list(rows))
        axes.set(ylim=(len(rows) - 0.5, -0.5), xlabel=label)
        axes.set_xlim(left=0)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        figure.legend(loc="outside upper center", ncols=min(len(modes), 6), frameon=False)
        drawn = io.StringIO()
        figure.savefig(
            drawn, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"])
        )
    return Markup(drawn.getvalue()[drawn.getvalue().index("<svg") :])


def render(report: Mapping[str, Any]) -> str:
    sections: dict[str, list[dict[str, Any]]] = {}
    for group in text.ranked(report):
        sections.setdefault(
            "held out of training" if group["held_out"] else group["axis"], []
        ).append(group)
    plots = {
        name: plot({group["name"]: group["negative"] for group in groups}, "Negative suggestions")
        for name, groups in sections.items()
    }
    shares = {
        name.removeprefix("negative_").replace("_", " "): found
        for name, found in report["measures"].items()
        if name.startswith("negative_")
    }
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("report.html").render(
        report=report,
        titles=text.titles(report),
        text=text,
        sections=sections,
        plots=plots,
        overview=plot(shares, "Negative suggestions, by kind of prompt") if shares else "",
    )
