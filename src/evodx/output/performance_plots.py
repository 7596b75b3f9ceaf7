"""The report's figures of held-out performance."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from evodx.arrays import Array
from evodx.evaluation import curves
from evodx.evaluation.calibration import smooth_curve
from evodx.evaluation.results import Evaluation
from evodx.evaluation.wording import baseline_name, ends, percent
from evodx.output.plots import COLOURS, DASHES, GREY, Plot, canvas, finish, label, percentages

_SHADES = LinearSegmentedColormap.from_list("shades", ["#ffffff", COLOURS[0]])
_DENSITY = LinearSegmentedColormap.from_list("density", ["#a9d2ea", "#00334f"])
_REFERENCE: dict[str, Any] = {"color": GREY, "linestyle": ":", "linewidth": 1.2}
_MOST_CLASSES = 7  # lines that one figure can tell apart
_MOST_CONFUSED = 15


def performance_plots(result: Evaluation) -> list[Plot]:
    if result.task == "regression":
        return [_predicted(result), _residuals(result)]
    plots = [_roc(result), _precision_recall(result), _calibration(result)]
    if result.task == "binary":
        plots.append(_decision_curve(result))
    return [*plots, _risks(result), _confusion(result)]


def _lines(result: Evaluation, axes: Axes) -> Iterator[tuple[Array, Array, dict[str, Any]]]:
    """Events, risks and line style: of the model and its baseline, or of the commonest classes."""
    held = result.held_out
    if result.task == "binary":
        names = [(baseline_name(result).capitalize(), held.baseline)]
        names = [("Model", held.model), *(names if held.baseline is not held.model else [])]
        lines = [(name, held.actual == 1, f.values[:, :, 0]) for name, f in names if f is not None]
    else:
        lines = [
            (label(result.classes[code]), held.actual == code, held.model.values[:, :, code])
            for code in _commonest(result, _MOST_CLASSES)
            if (held.actual == code).any()
        ]
    for number, (name, events, risks) in enumerate(lines):
        style = {"color": COLOURS[number], "linestyle": DASHES[number % len(DASHES)]}
        yield events, risks, {"label": name, "zorder": 3 - number / 10, **style}
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def _commonest(result: Evaluation, most: int) -> Array:
    return np.sort(np.argsort(-np.sum(result.confusion, axis=1), kind="stable")[:most])


def _which(result: Evaluation) -> str:
    if result.task == "binary":
        return ""
    some = len(result.classes) > _MOST_CLASSES
    return f" Each {f'of the {_MOST_CLASSES} commonest classes' if some else 'class'} against the rest."


def _roc(result: Evaluation) -> Plot:
    with canvas() as axes:
        for events, risks, style in _lines(result, axes):
            found = curves.roc(events, risks, result.held_out.weights)
            axes.plot([0, *curves.GRID], [0, *found], **style)
        axes.plot([0, 1], [0, 1], **_REFERENCE)
        if result.task == "binary":
            found, cleared = (ends(result.model[m])[0] for m in ("sensitivity", "specificity"))
            axes.plot(1 - cleared, found, "o", color="black", label="At the threshold", zorder=4)
        axes.set(xlabel="1 − specificity", ylabel="Sensitivity")
        axes.legend(loc="lower right")
        caption = "Nearer the top left corner is better. The dotted line is chance."
        return finish(axes, "roc", "ROC curve", caption + _which(result))


def _precision_recall(result: Evaluation) -> Plot:
    held = result.held_out
    with canvas() as axes:
        for events, risks, style in _lines(result, axes):
            axes.plot(curves.GRID, curves.precision_recall(events, risks, held.weights), **style)
        caption = "How many positive calls are right, as more of the cases are found."
        if result.task == "binary":
            axes.axhline(np.average(held.actual, weights=held.weights), **_REFERENCE)
            caption += " The dotted line is the prevalence."
        axes.set(xlabel="Sensitivity (recall)", ylabel="Positive predictive value (precision)")
        axes.legend()
        return finish(axes, "precision-recall", "Precision and recall", caption + _which(result))


def _calibration(result: Evaluation) -> Plot:
    held, top = result.held_out, 0.0
    with canvas() as axes:
        for number, (events, risks, style) in enumerate(_lines(result, axes)):
            weights = held.weights / np.bincount(held.patients)[held.patients].mean() / len(risks)
            repeated = np.tile(events, len(risks)), risks.ravel(), np.tile(weights, len(risks))
            grid, (observed, low, high) = smooth_curve(*repeated)
            axes.plot(grid, observed, **style)
            if result.task == "binary" and number == 0:
                axes.fill_between(grid, low, high, color=COLOURS[0], alpha=0.15, linewidth=0)
            top = max(top, grid[-1], observed.max())
        top = min(1.0, 1.15 * top)
        axes.plot([0, top], [0, top], **_REFERENCE)
        limits = -0.02 * top, 1.02 * top
        axes.set(xlim=limits, ylim=limits, xlabel="Predicted risk", ylabel="Observed risk")
        percentages(axes.xaxis, axes.yaxis)
        axes.legend(loc="upper left")
        caption = "Risks can be taken at face value where the curve follows the dotted line."
        band = " The band is its 95% interval." if result.task == "binary" else _which(result)
        return finish(axes, "calibration", "Calibration", caption + band)


def _decision_curve(result: Evaluation) -> Plot:
    held = result.held_out
    prevalence = np.average(held.actual, weights=held.weights)
    top = max(np.quantile(held.model.values, 0.99), 1.5 * max(prevalence, result.threshold or 0))
    thresholds = np.linspace(0, min(top, 0.95), 100)
    with canvas() as axes:
        for events, risks, style in _lines(result, axes):
            axes.plot(
                thresholds, curves.net_benefit(events, risks, held.weights, thresholds), **style
            )
        everyone = curves.net_benefit(events, np.ones_like(risks), held.weights, thresholds)
        axes.plot(thresholds, everyone, label="Treat everyone", **_REFERENCE)
        axes.axhline(0, color="black", linewidth=1, label="Treat no one")
        axes.set(xlim=(0, thresholds[-1]), ylim=(-0.15 * prevalence, 1.1 * prevalence))
        axes.set(xlabel="Risk at which one would act", ylabel="Net benefit")
        percentages(axes.xaxis)
        axes.legend()
        caption = (
            "The model helps where its curve lies above treating everyone and treating no one."
        )
        return finish(axes, "decision-curve", "Decision curve", caption)


def _risks(result: Evaluation) -> Plot:
    held = result.held_out
    with canvas() as axes:
        if result.task == "binary":
            risks = held.model.values[:, :, 0]
            top = min(1.0, max(risks.max(), result.threshold or 0) * 1.05)
            groups = [(label(result.labels[c]), risks[:, held.actual == c]) for c in (0, 1)]
            title, along = "Risk by outcome", "Predicted risk"
            caption = "The less the two overlap, the better the model tells the outcomes apart."
            axes.axvline(
                result.threshold or 0,
                label=f"Threshold, {percent(result.threshold or 0)}",
                **_REFERENCE,
            )
        else:
            sure, right = held.model.values.max(axis=2), held.model.decisions() == held.actual
            groups, top = [("Right", sure[right]), ("Wrong", sure[~right])], 1.0
            title, along = "Confidence by outcome", "Probability of the chosen class"
            caption = "Wrong calls should come with less confidence than right ones."
        for (name, values), colour, hatch in zip(groups, COLOURS, ("", "////"), strict=False):
            counts, edges = np.histogram(values, 20, (0, top))
            shares = counts / max(1, values.size)
            axes.stairs(
                shares, edges, fill=True, alpha=0.5, fc=colour, ec=colour, hatch=hatch, label=name
            )
        axes.set(xlabel=along, ylabel="Share of the group")
        percentages(axes.xaxis, axes.yaxis)
        axes.legend()
        return finish(axes, "risks", title, caption)


def _confusion(result: Evaluation) -> Plot:
    shown, counts = _commonest(result, _MOST_CONFUSED), np.array(result.confusion)
    shares = (counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))[np.ix_(shown, shown)]
    counts, names = counts[np.ix_(shown, shown)], [label(result.classes[c], 16) for c in shown]
    with canvas() as axes:
        axes.pcolormesh(shares, cmap=_SHADES, vmin=0, vmax=1, edgecolors="#e8ebef", linewidth=0.5)
        for row, column in np.argwhere((counts >= 0.5) | (len(shown) <= 4)):
            colour = "white" if shares[row, column] > 0.65 else "black"
            text, size = f"{counts[row, column]:,.0f}", min(12, 80 / len(shown))
            axes.text(
                column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=size
            )
        places, slanted = np.arange(len(shown)) + 0.5, len(shown) * max(map(len, names)) > 32
        axes.set_xticks(places, names, **({"rotation": 45, "ha": "right"} if slanted else {}))
        axes.set_yticks(places, names)
        axes.set(xlabel="Predicted", ylabel="Actual", ylim=(len(shown), 0))
        axes.grid(False)
        caption = "Rows of the table, shaded by their share of the actual class"
        caption += ", averaged over the repeats." if len(result.held_out.model.values) > 1 else "."
        if len(shown) < len(result.classes):
            caption += f" The {len(shown)} commonest classes are shown."
        return finish(axes, "confusion", "Confusion matrix", caption)


def _predicted(result: Evaluation) -> Plot:
    predicted, actual = result.held_out.model.values[0, :, 0], result.held_out.actual
    with canvas() as axes:
        span = min(predicted.min(), actual.min()), max(predicted.max(), actual.max())
        _density(axes, predicted, actual, [span, span])
        axes.plot(span, span, **_REFERENCE)
        axes.set(
            xlabel=f"Predicted {label(result.target)}", ylabel=f"Actual {label(result.target)}"
        )
        caption = "Darker cells hold more rows. Perfect predictions lie on the dotted line."
        return finish(axes, "predicted", "Predicted against actual", caption)


def _residuals(result: Evaluation) -> Plot:
    predicted = result.held_out.model.values[0, :, 0]
    with canvas() as axes:
        _density(axes, predicted, result.held_out.actual - predicted, None)
        axes.axhline(0, **_REFERENCE)
        axes.set(xlabel=f"Predicted {label(result.target)}", ylabel="Actual minus predicted")
        caption = "An even band around zero is good. A bend is bias, and a funnel is uneven error."
        return finish(axes, "residuals", "Residuals", caption)


def _density(axes: Axes, x: Array, y: Array, spans: list[tuple[float, float]] | None) -> None:
    """Counts on a grid: the points of a scatter plot would be patients' rows."""
    counts, across, up = np.histogram2d(x, y, 20 if len(x) < 1000 else 30, spans)
    cells = axes.pcolormesh(across, up, np.ma.masked_equal(counts.T, 0), cmap=_DENSITY, vmin=1)
    cells.sticky_edges.x[:] = cells.sticky_edges.y[:] = []
