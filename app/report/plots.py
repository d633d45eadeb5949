"""Draws a Plot as SVG."""

from __future__ import annotations

import io
import textwrap
import warnings

from lemmacheck.spec import Plot

from .document import clean

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = "os^Dv"
MOST_MARKERS = 16  # a curve with more points is drawn as a line alone
STYLE = {
    "axes.edgecolor": "#888888",
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10.5,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "lemmacheck",
}


def draw(plot: Plot) -> bytes:
    import matplotlib.style
    from matplotlib.figure import Figure

    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the reader's fonts draw the text, so a glyph that is missing here is no fault
        figure = Figure(figsize=(5.6, 3.4))
        axes = figure.add_subplot()
        for index, curve in enumerate(plot.curves):
            marked = len(curve.x) == 1 or len(curve.x) <= MOST_MARKERS and not curve.dashed
            marker, colour = MARKERS[index % len(MARKERS)] * marked, COLOURS[index % len(COLOURS)]
            axes.plot(curve.x, curve.y, "--" if curve.dashed else "-", color=colour, marker=marker, markersize=4)
        if plot.log_x:
            axes.set_xscale("log", nonpositive="mask")
        if plot.log_y:
            axes.set_yscale("log", nonpositive="mask")
        labels = [_wrapped(curve.label, 60) for curve in plot.curves]
        columns = 2 if max(map(len, labels), default=0) <= 28 else 1
        legend = axes.legend(axes.lines, labels, loc="upper left", bbox_to_anchor=(-0.02, -0.19), ncols=columns)
        texts = [axes.set_xlabel(_wrapped(plot.x_label, 200)), axes.set_ylabel(_wrapped(plot.y_label, 36))]
        for text in (*texts, *legend.texts):
            text.set_parse_math(False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
    return image.getvalue()


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(clean(text).replace("`", ""), width)
