"""The three ways in which numeric columns are scaled. Each gives the `Curves` of an encoding."""

from dataclasses import fields, replace

import numpy as np

from evodx.arrays import Array
from evodx.tables.encoding import Curves

_SAMPLE_ROWS = 4096  # enough for quantiles and means
_TINY = 1e-300


class Summary:
    """Each column's range and quantiles. A column of blanks has zeros."""

    def __init__(self, numbers: Array) -> None:
        self.n_rows = len(numbers)
        if self.n_rows > _SAMPLE_ROWS:
            rows = np.random.default_rng(0).choice(self.n_rows, _SAMPLE_ROWS, replace=False)
        self.sample = numbers[rows] if self.n_rows > _SAMPLE_ROWS else numbers
        self._sorted = np.sort(self.sample.T, axis=1)  # blanks go last
        self._last = np.maximum(np.count_nonzero(~np.isnan(self._sorted), axis=1) - 1, 0)
        low = np.fmin.reduce(numbers, axis=0)
        self.has_blanks = np.isnan(numbers).any(axis=0) & ~np.isnan(low)
        self.low, self.high = np.nan_to_num([low, np.fmax.reduce(numbers, axis=0)])
        self.median = self.quantiles(np.array([0.5]))[:, 0]

    def quantiles(self, shares: Array) -> Array:
        """As [column, share]."""
        positions = np.rint(self._last[:, None] * shares).astype(np.intp)
        found = np.take_along_axis(self._sorted, positions, axis=1)
        return np.where(np.isnan(found), self.low[:, None], found)


def _curves(source: Array, **values: Array | float) -> Curves:
    values = {"logarithmic": 0, "gain": 1.0, "offset": 0.0, "blank": np.nan} | values
    arrays = {name: np.full(len(source), value, float) for name, value in values.items()}
    return Curves(source=source, **arrays | {"logarithmic": arrays["logarithmic"] > 0})


def _joined(*parts: Curves) -> Curves:
    names = [field.name for field in fields(Curves)]
    return Curves(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def _with_flags(summary: Summary, flagged: Array, *parts: Curves) -> Curves:
    """A blank counts as the median, and sets its column's flag."""
    flags = _curves(flagged, low=0.0, high=0.0, centre=0.0, scale=1.0, gain=0.0, blank=1.0)
    curves = _joined(*parts, flags)
    at_median = curves(summary.median[None])[0]
    return replace(curves, blank=np.where(np.isnan(curves.blank), at_median, curves.blank))


def _min_max(summary: Summary, columns: Array) -> Curves:
    """Values more than one range beyond the training range count as that far."""
    low, high = summary.low[columns], summary.high[columns]
    width = high - low
    return _curves(columns, low=low - width, high=high + width, centre=low, scale=width)


def _centred(curves: Curves, summary: Summary, standardise: Array) -> Curves:
    """Mean 0 for all, and deviation 1 for those in `standardise`."""
    features = curves(summary.sample)
    mean, deviation = features.mean(axis=0), features.std(axis=0)
    gain = np.where(standardise & (deviation > 0), 1 / np.maximum(deviation, 1e-3), 1.0)
    offset, blank = (curves.offset - mean) * gain, (curves.blank - mean) * gain
    return replace(curves, gain=curves.gain * gain, offset=offset, blank=blank)


def unit(summary: Summary, columns: Array, flagged: Array) -> Curves:
    return _with_flags(summary, flagged, _min_max(summary, columns))


def standard(summary: Summary, columns: Array, flagged: Array) -> Curves:
    curves = unit(summary, columns, flagged)
    return _centred(curves, summary, curves.gain > 0)


K = dict(bins=1.0, wide=40, skew=0.15, clip=4.0, tails=1.0, logscale=0.3)


def rich(summary: Summary, columns: Array, flagged: Array) -> Curves:
    from scipy.special import ndtr

    low, high, median = summary.low[columns], summary.high[columns], summary.median[columns]
    q = summary.quantiles(np.array([0.02, 0.1, 0.25, 0.75, 0.9, 0.98]))[columns].T
    width = np.where(q[4] > q[1], q[4] - q[1], np.where(q[5] > q[0], q[5] - q[0], high - low))
    reach = K["clip"] * width / 2.56
    straight = _curves(
        columns,
        low=np.maximum(np.minimum(median - reach, q[0]), low - width),
        high=np.minimum(np.maximum(median + reach, q[5]), high + width),
        centre=median,
        scale=width,
    )
    sample = summary.sample[:, columns]
    many = ((sample > low) & (sample < high)).any(axis=0)
    skewed = many & ((q[5] - median) > (1 + 4 * K["skew"]) * (median - q[0]))
    if len(columns) > 200:
        skewed[:] = False
    bent = _curves(
        columns[skewed],
        low=low[skewed],
        high=(high + width)[skewed],
        centre=q[0][skewed],
        scale=np.maximum(K["logscale"] * (median - q[0]), 0.02 * width)[skewed],
        logarithmic=1,
    )
    n_bins = int(min(K["bins"] * np.clip(summary.n_rows ** (1 / 3), 4, 20), 6 * K["wide"] / max(1, many.sum())))
    parts = [straight, bent]
    if n_bins >= 3:
        shares = np.linspace(0, 1, n_bins + 1)
        shares = shares + K["tails"] * 0.7 * (0.5 - 0.5 * np.cos(np.pi * shares) - shares)
        edges = summary.quantiles(np.clip(shares, 0.002, 0.998))[columns[many]]
        which, bins = np.nonzero(edges[:, 1:] > edges[:, :-1])
        start, end = edges[which, bins], edges[which, bins + 1]
        parts.append(_curves(columns[many][which], low=start, high=end, centre=start, scale=end - start))
    curves = _with_flags(summary, flagged, *parts)
    position = np.arange(len(curves.source))
    standardise = (position < len(columns) + skewed.sum())
    if K.get("rawbinary", 1):
        standardise[: len(columns)] = many
    return _centred(curves, summary, standardise)
