"""The look of every figure, and its conversion to SVG.

with canvas() as axes:
    axes.plot(x, y, label=label(users_text))
    return finish(axes, "file-name", "Title", "What to see in it.")
"""

import io
import re
import warnings
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from matplotlib import rcsetup, style, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
GREY = "#6b7480"
# Dashes keep the lines apart on a monochrome printer.
DASHES = ("-", "--", "-.", ":")

_STYLE: dict[str, Any] = {
    "text.parse_math": False,  # "$" in a column's name is a dollar sign
    "svg.fonttype": "none",  # text stays text, in any script the reader's fonts cover
    "svg.hashsalt": "evodx",  # the same figure is the same file
    "font.size": 10,
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial"],
    "axes.prop_cycle": rcsetup.cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.titlesize": 10,
    "grid.color": "#e8ebef",
    "legend.fontsize": 9,
    "legend.edgecolor": "none",
    "lines.linewidth": 1.8,
    "xtick.labelsize": 9,
    "ytick.labelsize": 9,
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Plot:
    name: str  # the SVG file's name, without its suffix; never users' text
    title: str
    caption: str
    svg: str

    @property
    def uri(self) -> str:
        """For an `<img>`, which keeps one figure's styles and ids apart from the next one's."""
        return "data:image/svg+xml;base64," + b64encode(self.svg.encode()).decode()


def label(text: object, width: int = 24) -> str:
    """Users' text on one line, shortened in the middle to leave room for the data."""
    line = " ".join(str(text).split())
    if len(line) > width:
        tail = width // 3
        line = f"{line[: width - tail - 1]}…{line[-tail:]}"
    # Matplotlib leaves out of a legend any label that starts with an underscore.
    return f"\u200b{line}" if line.startswith("_") else line


def name_ticks(axes: Axes, places: Iterable[float], names: list[str]) -> None:
    """Label places on the x axis, at a slant if the names would collide."""
    axes.set_xticks(list(places), names)
    if len(names) * max(map(len, names)) > 32:
        for text in axes.get_xticklabels():
            text.set(rotation=40, horizontalalignment="right", rotation_mode="anchor")


def percentages(*rulers: Axis) -> None:
    """Write these axes' shares as percentages."""
    for ruler in rulers:
        ruler.set_major_formatter(lambda share, _: f"{round(100 * share, 8):g}%")


@contextmanager
def canvas(width: float = 4.1, height: float = 3.5) -> Iterator[Axes]:
    """Axes in the house style. The default size, in inches, is legible on a phone."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser draws the text
        yield Figure(figsize=(width, height), layout="constrained").add_subplot()


def finish(axes: Axes, name: str, title: str, caption: str = "") -> Plot:
    """Draw the figure that holds `axes`. Call it inside the `canvas` block."""
    for axis in (axes.xaxis, axes.yaxis):
        # Logarithmic axes write their ticks as mathematics, which is switched off.
        if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatter):
            axis.set_minor_formatter(ticker.NullFormatter())
    assert isinstance(axes.figure, Figure)
    svg = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    axes.figure.savefig(svg, format="svg", metadata=metadata)
    return Plot(name, title, caption, _NOT_XML.sub("\ufffd", svg.getvalue()))
