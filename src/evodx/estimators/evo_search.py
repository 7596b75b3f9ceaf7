"""The default method's search."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from functools import partial

from evodx.arrays import Array
from evodx.engine import operators
from evodx.engine.evolution import Method, Population, State, Stopping, Variation, evolve
from evodx.engine.kernels import DECAY, N_RULES, RATE, RIDGE, SHRINK, Schedule
from evodx.engine.layout import Layout
from evodx.engine.passes import Rows
from evodx.engine.trainer import Trained, Trainer
from evodx.estimators.evolved import curve_features, to_networks
from evodx.estimators.predictor import Predictor, apply_link

R = 8
K = dict(
    lin=dict(pop=8, gens=5, epochs=4, lo=24, hi=200, hidden=0, nb=6, bmax=64, end=0.1,
        genes=dict(rate=(0.03, 0.2), sigma=(0.12, 10), z=(0.03, 1.5), ramps=(0.12, 3), log=(0.3, 3), binary=(0.7, 2.5), steps=(0.3, 6))),
    net=dict(pop=8, gens=6, epochs=3, lo=24, hi=200, hidden=16, nb=6, bmax=32, end=0.1,
        genes=dict(rate=(0.007, 0.08), sigma=(0.1, 3), z=(0.03, 1.0), ramps=(0.1, 2), log=(0.5, 2), binary=(0.7, 2.5), steps=(0.3, 6), decay=(0.02, 3), width=(0.3, 1.5))),
    steps=8, delta=16, keep=8, mode="ridge", mut=0.3, evolve=True, tau=2.0, tprior=0.15, tgain=1.0, prior=0.0, init=1.0, out=0.3, mom=0.9, warm=0, last=99, start=0, act="relu",
)


def assign_folds(outcome, groups, rng):
    order = np.lexsort((rng.random(len(outcome)), outcome))
    folds = np.empty(len(outcome), np.int32)
    folds[order] = np.arange(len(outcome)) % R
    return folds


def island(c, encoding, rows, objective, rng, n_threads, deadline, callback, prior, start):
    n, O = rows.targets.shape
    F, H, N = encoding.n_features, c["hidden"], c["pop"]
    layout = Layout(F, (H,) if H else (), O, K["act"], objective, bool(H))
    cv = encoding.curves
    nd = len(cv.source)
    kind = np.full(F, 3)
    first = np.zeros(nd, bool)
    first[np.unique(cv.source, return_index=True)[1]] = True
    kind[:nd] = np.where(cv.gain == 0, 3, np.where(cv.logarithmic, 1, np.where(first, np.where(cv.gain == 1, 3, 0), 2)))
    haslog = np.isin(cv.source, cv.source[cv.logarithmic])
    kind[:nd][haslog & (kind[:nd] == 0)] = 4
    if K["_ns"]:
        kind[nd - K["_ns"] : nd] = 5
    nramp = np.bincount(cv.source[kind[:nd] == 2], minlength=len(encoding.columns))[encoding.feature_columns]
    base = np.where(kind == 2, np.sqrt(6 / np.maximum(nramp, 6)) * min(1, n / 300) ** K.get('nscale', 0), 1.0)
    names = list(c["genes"])
    lo, hi = np.log(np.array(list(c["genes"].values()))).T
    genes = (rng.permuted(np.tile(np.arange(N), (len(names), 1)), axis=1).T + 0.5) / N * 2 - 1
    spe = max(c["nb"], -(-n // c["bmax"]))
    B = -(-n // spe)
    spe = -(-n // B)
    steps = int(np.clip(c["epochs"] * spe, c["lo"], c["hi"]))
    G = c["gens"]
    C = len(encoding.columns)
    wide = min(1, math.sqrt(20 / max(C, 1)))

    def scales(g):
        one = np.ones(len(g["log"]))
        norm = np.sqrt(1 + g["log"] ** 2)
        return np.stack([one, g["log"] / norm, g["ramps"], g["binary"], 1 / norm, g["steps"]], axis=1)[:, kind] * base

    def decode(genes):
        return dict(zip(names, np.exp(lo + (genes + 1) / 2 * (hi - lo)).T))

    weights = np.zeros((N, layout.n_weights, R), np.float32)
    if H:
        w = np.zeros((R, layout.n_weights), np.float32)
        a, b, s = layout.split(w)
        a[:, 1:] = rng.standard_normal(a[:, 1:].shape) * K["init"] / math.sqrt(max(C, 1))
        a[:, 0] = rng.standard_normal(a[:, 0].shape) * K.get("bias", 0.3)
        b[:, 1:] = rng.standard_normal(b[:, 1:].shape) * K["out"] / math.sqrt(H)
        s[:, 0] = prior
        if K["warm"]:
            s[:] = start.T.reshape(s.shape) * K["warm"]
            s[:, 0] = start.T.reshape(s.shape)[:, 0]
        weights[:] = w.T
        weights[:, H : H + F * H] *= np.repeat(scales(decode(genes)), H, axis=1)[:, :, None]
    else:
        weights[:, :O] = prior[:, None]
    state = State(Population(weights, genes), rng)
    found = []

    def local(pop, state):
        g = decode(pop.genes)
        sc = scales(g)
        rules = np.zeros((N, layout.n_rows, N_RULES), np.float32)
        rate = g["rate"][:, None] * wide
        rules[:, :, RATE] = rate
        sk = rules[:, layout.n_rows - F :]
        sk[:, :, RATE] *= sc * c.get("skiprate", 1)
        sigma = g["sigma"][:, None] * wide
        if K["mode"] == "ridge":
            sk[:, :, RIDGE] = 1 / (n * (sigma * sc) ** 2)
        else:
            sk[:, :, DECAY] = math.sqrt(B) / (0.35 * n * sigma**2 * sc)
        sk[:, :, SHRINK] = g["z"][:, None] * math.sqrt(B / n)
        w = pop.weights
        if H:
            d = g["decay"][:, None] * (300 / n) ** c.get("dn", 0.5)
            rules[:, 1 : F + 1, RATE] *= sc
            rules[:, 1 : F + 1, DECAY] = d / sc
            rules[:, 1 : F + 1, SHRINK] = g.get("z1", g["z"])[:, None] * math.sqrt(B / n)
            rules[:, F + 2 : F + 2 + H, DECAY] = d * c.get("d2", 1)
            on = np.arange(H) < np.ceil(g["width"] * H)[:, None]
            rules[:, F + 2 : F + 2 + H, RATE] *= on * c.get("r2", 1) / wide
            w[:, (F + 1) * H + O : (F + 1) * H + O + H * O] *= np.repeat(on, O, axis=1)[:, :, None]
        t = state.generation
        f = lambda u: 1 - (1 - c["end"]) * u / G
        last = f(t + 1) * c.get("saw", 1)
        tr = trainer.run(w, rules, Schedule(steps, B, True, K["mom"], f(t), last), int(rng.integers(2**62)), True)
        if t >= G - K["last"]:
            found.append((tr.weights, tr.scores, tr.losses))
        return tr

    def mutate(genes, rng):
        return operators.gaussian(genes, rng, rate=1, scale=K["mut"], bound=1)

    def cross(a, b, rng):
        return a, b

    method = Method(
        local, lambda tr, genes: tr.losses + K["prior"] / n * (genes**2).sum(axis=1), operators.tournament,
        Variation(operators.blend if K.get("blend", 1) else cross), Variation(operators.uniform, mutate),
        N // 2 if K["evolve"] else N, N // 2,
    )
    with Trainer(layout, rows, n_threads, deadline) as trainer:
        evolve(state, method, Stopping(G, deadline=deadline, callback=callback))
    return layout, state, [np.concatenate(x) for x in zip(*found)], {k: float(v[0]) for k, v in decode(state.champion.genes).items()}


def link_of(s, link):
    if link == "identity":
        return s
    if link == "sigmoid":
        return 0.5 + 0.5 * np.tanh(0.5 * s)
    return apply_link(s, link)


def combine(scores, targets, weights, link, sizes, prior):
    M = len(scores)
    flat = scores.reshape(M, -1)
    w0 = np.concatenate([np.full(k, p / k) for k, p in zip(sizes, (K.get("plin", 1), 1))])
    w0 /= w0.sum()
    logw = np.log(w0)
    w = w0
    for it in range(K.get("newton", 3)):
        s = (w.astype("f4") @ flat).reshape(targets.shape)
        p = link_of(s, link)
        if link == "identity":
            h = weights[:, None] / np.average((p - targets)[:, 0] ** 2, weights=weights) * np.ones_like(p)
            g = (p - targets) * h
        else:
            g = (p - targets) * weights[:, None]
            h = p * (1 - p) * weights[:, None]
        d = scores - s
        if link == "softmax":
            d = d - (d * p).sum(axis=2, keepdims=True)
            h = p * weights[:, None]
        d = d.reshape(M, -1)
        grad = (d @ g.ravel()).astype(float)
        d *= np.sqrt(h).ravel()
        Q = (d @ d.T).astype(float)
        tau = K["tau"]
        centre = w
        for _ in range(12):
            G = grad + Q @ (w - centre) + tau * (logw - np.log(w0))
            J = np.diag(w) - np.outer(w, w)
            step = np.linalg.solve(Q @ J + tau * np.eye(M), G)
            step -= step @ w
            size = max(1, np.abs(step[w > 1e-4]).max() / 1.5, -step.min() / 4)
            logw = logw - step / size
            w = np.exp(logw - logw.max())
            w /= w.sum()
            if np.abs(step) @ w < 0.02:
                break
    s = (w.astype("f4") @ flat).reshape(targets.shape) - prior
    T = 1.0
    for _ in range(3):
        p = link_of(T * s + prior, link)
        g = ((p - targets) * s).sum(axis=1) @ weights
        if link == "softmax":
            h = ((p * s * s).sum(axis=1) - (p * s).sum(axis=1) ** 2) @ weights
        elif link == "sigmoid":
            h = (p * (1 - p) * s * s)[:, 0] @ weights
        else:
            v = np.average((p - targets)[:, 0] ** 2, weights=weights)
            h, g = (s * s)[:, 0] @ weights / v, g / v
        T -= (g + (T - 1) / K["tprior"] ** 2) / (h + 1 / K["tprior"] ** 2)
    return w, T * K["tgain"]


def add_steps(encoding, numbers, outcome, link, folds):
    K['_cols'] = []
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
    from evodx.tables import curves as cu
    from evodx.tables.encoding import Encoding

    cv = encoding.curves
    cols = np.unique(cv.source[(cv.gain != 1) & (cv.gain != 0)])
    if not K.get("steps", 0) or not len(cols) or link == "identity":
        return encoding, 0
    n = len(numbers)
    x = numbers[:, cols]
    x = np.where(np.isnan(x), [encoding.columns[c].typical for c in cols], x)
    need = K.get("need", 1.0) * np.log(n * len(cols)) + K.get("need0", 2)
    tree = DecisionTreeClassifier(criterion="entropy", max_leaf_nodes=K["steps"], min_impurity_decrease=need / n / np.log(2), random_state=0).fit(x, outcome)
    t = tree.tree_
    path = tree.decision_path(x).toarray() > 0
    src, lo, hi = [], [], []
    for i, (f, th) in enumerate(zip(t.feature, t.threshold)):
        if f < 0:
            continue
        l, r = t.children_left[i], t.children_right[i]
        frac = 1 - (t.impurity[l] * t.n_node_samples[l] + t.impurity[r] * t.n_node_samples[r]) / (t.impurity[i] * t.n_node_samples[i])
        if frac < K.get("frac", 0):
            continue
        from scipy.special import xlogy
        inn = path[:, i]
        o = np.argsort(x[inn, f], kind="stable"); vv = x[inn, f][o]; yy = outcome[inn][o]
        cum = np.eye(outcome.max() + 1)[yy].cumsum(0)
        Hn = lambda c: xlogy(c.sum(1), c.sum(1)) - xlogy(c, c).sum(1)
        gaps = np.flatnonzero(np.diff(vv) > 0)
        dev = Hn(cum[gaps]) + Hn(cum[-1] - cum[gaps])
        ok = gaps[dev <= dev.min() + K.get("delta", 0)]
        a, b = vv[ok[0]], vv[ok[-1] + 1]
        col = np.zeros(n)
        for r in range(R if K.get('cross') else 0):
            keep = folds[inn][o] != r
            v2 = vv[keep]
            cum = np.eye(outcome.max() + 1)[yy[keep]].cumsum(0)
            gaps = np.flatnonzero(np.diff(v2) > 0)
            a2, b2 = a, b
            if len(gaps):
                dev = Hn(cum[gaps]) + Hn(cum[-1] - cum[gaps])
                ok = gaps[dev <= dev.min() + K.get("delta", 0)]
                a2, b2 = v2[ok[0]], v2[ok[-1] + 1]
            col[folds == r] = np.clip((x[folds == r, f] - a2) / (b2 - a2), 0, 1)
        K["_cols"].append(col - np.clip((x[:, f] - a) / (b - a), 0, 1))
        if b > a:
            src.append(cols[f]); lo.append(a); hi.append(b)
    if not src:
        return encoding, 0
    lo, hi = np.array(lo), np.array(hi)
    s = cu.Summary(numbers)
    new = cu._with_flags(s, np.zeros(0, int), cu._curves(np.array(src), low=lo, high=hi, centre=lo, scale=hi - lo))
    return Encoding(encoding.columns, cu._joined(cv, cu._centred(new, s, np.zeros(len(src), bool)))), len(src)


def search(encoding, numbers, targets, outcome, weights, groups, link, rng, n_threads, deadline, callback):
    folds = assign_folds(outcome, groups, rng)
    encoding, K["_ns"] = add_steps(encoding, numbers, outcome, link, folds)
    rows = Rows(curve_features(encoding, numbers), encoding.indicators(numbers), targets, weights.astype("f4"), folds)
    if K["_ns"] and K.get("cross"):
        rows.curves[:, -K["_ns"]:] += np.array(K["_cols"]).T
    mean = (weights @ targets + 0.5) / (len(targets) + 1)
    prior = {"identity": lambda: np.zeros(1), "sigmoid": lambda: np.log(mean / (1 - mean)), "softmax": lambda: np.log(mean)}[link]()
    objective = {"identity": "identity_squared", "sigmoid": "sigmoid_log", "softmax": "softmax_log"}[link]
    results, start = [], None
    for name in K.get("islands", ("lin", "net")):
        results.append(island(K[name], encoding, rows, objective, rng, n_threads, deadline, callback, prior, start))
        start = results[0][1].champion.weights[0]
    scores = np.concatenate([r[2][1] for r in results])
    sizes = [len(r[2][1]) for r in results]
    w, T = combine(scores, targets, rows.weights, link, sizes, prior)
    K["_info"] = (w[: sizes[0]].sum(), T, [r[3] for r in results])
    if K.get("keep"):
        k = sizes[0]
        tot = w[k:].sum()
        order = np.argsort(np.arange(sizes[1]) % K["net"]["pop"], kind="stable") if 0 else np.argsort(-w[k:])
        if K.get("top"):
            w[k:][order[K["keep"]:]] = 0; w[k:] *= tot / w[k:].sum()
        else:
            idx = order[np.searchsorted(np.cumsum(w[k:][order]), (np.arange(K["keep"]) + 0.5) / K["keep"] * tot)]
            w[k:] = np.bincount(idx, minlength=sizes[1]) * tot / K["keep"]
    else:
        w = np.where(w > K.get("cut", 0.003), w, 0)
    w /= w.sum()
    stacks = []
    for r, share in zip(results, np.split(w, np.cumsum(sizes)[:-1])):
        kept = np.flatnonzero(share)
        if len(kept):
            stacks.append(to_networks(r[0], r[2][0][kept].transpose(0, 2, 1).reshape(-1, r[0].n_weights), np.repeat(share[kept], R) / R))
    oof = T * np.tensordot(w, scores, 1) + (1 - T) * prior
    return Predictor(encoding, tuple(stacks), link).rescaled(T, (1 - T) * prior), oof, results[-1][1].history, results[-1][3]
