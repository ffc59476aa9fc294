"""Tests, Box-Cox powers and distributions."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import special
from scipy.stats import boxcox_normmax, chi2_contingency

from .driver import Answer, Case

Array = NDArray[np.float64]


def scipy_box_cox(case: Case) -> Answer:
    columns = np.ascontiguousarray(case.matrix().T ** 2 + 0.5)
    powers = case.time(lambda: [boxcox_normmax(x, method="mle") for x in columns])
    return {"powers_plus_ten": np.clip(powers, -5, 5) + 10}


def scipy_box_cox_transform(case: Case) -> Answer:
    x, lambdas = case.matrix(), np.array(case.params["lambdas"])
    return {"last": case.time(lambda: special.boxcox(x, lambdas))[-1]}


def moments(x: Array) -> tuple[Array, Array]:
    mean = x.mean(axis=0)
    centred = x - mean
    return mean, centred.T @ centred


def t2_test(gap: Array, scatter: Array, weight: float, df: int) -> Answer:
    p = len(gap)
    t2 = weight * df * gap @ np.linalg.solve(scatter, gap)
    return {"t2": t2, "one plus p": 1 + special.fdtrc(p, df - p + 1, t2 * (df - p + 1) / (df * p))}


def numpy_one_sample(case: Case) -> Answer:
    x = case.matrix()
    return case.time(lambda: t2_test(*moments(x), len(x), len(x) - 1))


def numpy_paired(case: Case) -> Answer:
    x, y = case.matrix(), case.matrix("y")
    return case.time(lambda: t2_test(*moments(x - y), len(x), len(x) - 1))


def numpy_two_sample(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()

    def test() -> Answer:
        a, b = x[labels == 0], x[labels == 1]
        (mean_a, scatter_a), (mean_b, scatter_b) = moments(a), moments(b)
        return t2_test(mean_a - mean_b, scatter_a + scatter_b, len(a) * len(b) / len(x), len(x) - 2)

    return case.time(test)


def numpy_box_m(case: Case) -> Answer:
    x, labels, g = case.matrix(), case.labels(), case.k
    p = x.shape[1]

    def test() -> Answer:
        df = np.bincount(labels) - 1
        scatters = np.array([moments(x[labels == k])[1] for k in range(g)])
        own = np.linalg.slogdet(scatters)[1] - p * np.log(df)
        m = df @ (np.linalg.slogdet(scatters.sum(axis=0) / df.sum())[1] - own)
        c = ((1 / df).sum() - 1 / df.sum()) * (2 * p * p + 3 * p - 1) / (6 * (p + 1) * (g - 1))
        return {"m": m, "one plus p": 1 + special.chdtrc((g - 1) * p * (p + 1) / 2, m * (1 - c))}

    return case.time(test)


def numpy_sphericity(case: Case) -> Answer:
    x = case.matrix()
    n, p = x.shape

    def test() -> Answer:
        scatter = moments(x)[1]
        log_determinant = np.linalg.slogdet(scatter)[1] - np.log(scatter.diagonal()).sum()
        chi2 = -(n - 1 - (2 * p + 5) / 6) * log_determinant
        return {"statistic": chi2, "one plus p": 1 + special.chdtrc(p * (p - 1) / 2, chi2)}

    return case.time(test)


def scipy_independence(case: Case) -> Answer:
    x = case.matrix()
    return {"statistic": case.time(lambda: chi2_contingency(x, correction=False)).statistic}


def at_values(case: Case, function: Callable[[Array], Array]) -> Answer:
    x = case.matrix()
    return {"logarithms": np.log(case.time(lambda: function(x)))}


def scipy_chi2_tail(case: Case) -> Answer:
    return at_values(case, lambda x: special.chdtrc(case.k, x))


def scipy_chi2_quantile(case: Case) -> Answer:
    return at_values(case, lambda x: special.chdtri(case.k, x))


def scipy_f_tail(case: Case) -> Answer:
    return at_values(case, lambda x: special.fdtrc(case.k, case.params["p"], x))


def scipy_f_quantile(case: Case) -> Answer:
    return at_values(case, lambda x: 1 / special.fdtri(case.params["p"], case.k, x))
