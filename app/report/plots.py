"""Draws a Plot as SVG."""

import io
import textwrap
import warnings
from itertools import cycle

lazy import matplotlib.style
lazy import numpy as np
lazy from matplotlib.figure import Figure
lazy from matplotlib.ticker import LogLocator, NullLocator

from lemmacheck.spec import Plot
from lemmacheck.symbolic.syntax.plain import BadInput

from .document import clean

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#333333")
MARKERS = "ox^sv"  # hollow, so that curves which coincide can both be seen
DASHES = ("--", "-.", ":")
MOST_MARKERS = 16  # a curve with more points is drawn as a line alone
STYLE = {
    "axes.edgecolor": "#888888",
    "axes.formatter.limits": (-4, 7),
    "axes.grid": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10.5,
    "grid.color": "#e8e8e8",
    "legend.frameon": False,
    "lines.markersize": 5,
    "svg.fonttype": "none",
    "svg.hashsalt": "lemmacheck",
}


def draw(plot: Plot) -> bytes:
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the reader's fonts draw the text, so a glyph that is missing here is no fault
        image = io.BytesIO()
        try:
            _figure(plot).savefig(image, format="svg", bbox_inches="tight", metadata={"Date": None, "Creator": None})
        except (OverflowError, TypeError, ValueError) as error:
            raise BadInput(f"the plot {plot.title!r} cannot be drawn: {error}") from None
    return image.getvalue()


def _figure(plot: Plot) -> Figure:
    figure = Figure(figsize=(5.6, 3.4))
    axes = figure.add_subplot()
    markers, dashes = cycle(MARKERS), cycle(DASHES)
    for curve, colour in zip(plot.curves, cycle(COLOURS)):
        x = np.fromiter(curve.x, float)
        y = np.broadcast_to(np.asarray(curve.y, float), x.shape)  # a bound may not depend on x
        marked = len(x) == 1 or len(x) <= MOST_MARKERS and not curve.dashed
        line = next(dashes) if curve.dashed else "-"
        axes.plot(x, y, color=colour, linestyle=line, marker=next(markers) if marked else "", fillstyle="none")
    for log, axis, set_scale in ((plot.log_x, axes.xaxis, axes.set_xscale), (plot.log_y, axes.yaxis, axes.set_yscale)):
        if log:
            set_scale("log", nonpositive="mask")
            low, high = axis.get_view_interval()
            axis.set_major_formatter("{x:g}")
            axis.set_major_locator(LogLocator(subs=[1] if high > 300 * low else [1, 2, 5] if high > 5 * low else "all"))
            axis.set_minor_locator(NullLocator())
    labels = [_wrapped(curve.label, 60) for curve in plot.curves]
    columns = 2 if max(map(len, labels), default=0) <= 28 else 1
    legend = axes.legend(
        axes.lines, [" "] * len(labels), loc="upper left", bbox_to_anchor=(-0.02, -0.19), ncols=columns
    )
    for text, label in zip(legend.texts, labels, strict=True):
        text.set_text(label)  # only now, as a legend may drop a label that starts with an underscore
    texts = [axes.set_xlabel(_wrapped(plot.x_label, 200)), axes.set_ylabel(_wrapped(plot.y_label, 36))]
    for text in (*texts, *legend.texts):
        text.set_parse_math(False)
    return figure


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(clean(text).replace("`", ""), width)
