"""Principal components."""

import math

import numpy as np
import polars as pl
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from .driver import Answer, Case


def sklearn_fit(case: Case) -> Answer:
    x = case.matrix()
    pca = case.time(lambda: PCA().fit(x))
    return {"variances": pca.explained_variance_[: len(x) - 1]}


def sklearn_top(case: Case) -> Answer:
    x = case.matrix()
    pca = case.time(lambda: PCA(case.k, random_state=0).fit(x))
    return {"variances": pca.explained_variance_}


def sklearn_covariance(case: Case) -> Answer:
    x = case.matrix()
    pca = case.time(lambda: PCA(case.k, svd_solver="covariance_eigh").fit(x))
    return {"variances": pca.explained_variance_}


def sklearn_share(case: Case) -> Answer:
    x = case.matrix()
    return {"variances": case.time(lambda: PCA(0.8).fit(x)).explained_variance_}


def sklearn_exact(case: Case) -> Answer:
    x = case.matrix()
    return {"logs": np.log(case.time(lambda: PCA(svd_solver="full").fit(x)).explained_variance_)}


def fitted(case: Case) -> tuple[NDArray[np.float64], PCA]:
    x = case.matrix()
    return x, PCA(case.k, svd_solver="covariance_eigh").fit(x)


def lengths(rows: NDArray[np.float64]) -> Answer:
    return {"lengths": np.linalg.norm(rows[:: math.ceil(len(rows) / 1000)], axis=1)}


def sklearn_transform(case: Case) -> Answer:
    x, pca = fitted(case)
    return lengths(case.time(lambda: pca.transform(x)))


def sklearn_inverse(case: Case) -> Answer:
    x, pca = fitted(case)
    scores = pca.transform(x)
    return lengths(case.time(lambda: pca.inverse_transform(scores)))


def sklearn_project(case: Case) -> Answer:
    x, pca = fitted(case)

    def project() -> NDArray[np.float64]:
        scores = pca.transform(x)
        residuals = pca.inverse_transform(scores)
        residuals -= x
        t2: NDArray[np.float64] = scores**2 @ (1 / pca.explained_variance_)
        t2 += np.sqrt(np.einsum("ij,ij->i", residuals, residuals))
        return t2

    return {"sums": case.time(project)[:: math.ceil(len(x) / 1000)]}


def polars_sklearn_csv(case: Case) -> Answer:
    pca = case.time(lambda: PCA().fit(pl.read_csv(case.params["file"]).to_numpy()))
    return {"variances": pca.explained_variance_}
