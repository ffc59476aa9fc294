"""Distance matrices, hierarchical clustering and its diagnostics."""

import math

import fastcluster
import numpy as np
import quitefastmst
from numpy.typing import NDArray
from scipy.cluster.hierarchy import cophenet, fcluster
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import (
    calinski_harabasz_score,
    pairwise_distances,
    silhouette_samples,
)

from .driver import Answer, Case


def thinned(values: NDArray[np.float64]) -> NDArray[np.float64]:
    return values[:: -math.ceil(len(values) / 1000)]


def heights(case: Case, values: NDArray[np.float64]) -> Answer:
    return {"heights": thinned(np.sort(values)[case.params["from"] : case.params["to"]])}


def scipy_distances(case: Case) -> Answer:
    x = case.matrix()
    options = {"metric": case.params["metric"]}
    if "power" in case.params:
        options = {"metric": "minkowski", "p": case.params["power"]}
    return {"first": thinned(case.time(lambda: pdist(x, **options))[: len(x) - 1])}


def numpy_correlation(case: Case) -> Answer:
    x = case.matrix()
    correlations = np.asarray(case.time(lambda: np.corrcoef(x)))
    return {"first": thinned(1 - correlations[0, 1:])}


def sklearn_distances(case: Case) -> Answer:
    x = case.matrix()
    options = {"metric": case.params["metric"]}
    if options["metric"] == "sqeuclidean":
        options = {"metric": "euclidean", "squared": True}
    return {"first": thinned(case.time(lambda: pairwise_distances(x, **options))[0, 1:])}


def fastcluster_vector(case: Case) -> Answer:
    x = case.matrix()
    tree = case.time(lambda: fastcluster.linkage_vector(x, case.params["linkage"]))
    return heights(case, tree[:, 2])


def fastcluster_stored(case: Case) -> Answer:
    x = pdist(case.matrix()) if case.params["given"] else case.matrix()
    tree = case.time(lambda: fastcluster.linkage(x, case.params["linkage"]))
    return heights(case, tree[:, 2])


def quitefastmst_single(case: Case) -> Answer:
    x = case.matrix()
    return heights(case, case.time(lambda: quitefastmst.mst_euclid(x))[0])


def sklearn_silhouette(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    metric = "euclidean"
    if case.params["given"]:
        x, metric = squareform(pdist(x)), "precomputed"
    return {"widths": thinned(case.time(lambda: silhouette_samples(x, labels, metric=metric)))}


def scipy_cophenetic(case: Case) -> Answer:
    x = case.matrix()
    tree = fastcluster.linkage_vector(x, "single")
    return {"correlation": np.array([case.time(lambda: cophenet(tree, pdist(x)))[0]])}


def scipy_ultrametric(case: Case) -> Answer:
    tree = np.ascontiguousarray(case.matrix("tree"))
    return {"heights": thinned(case.time(lambda: cophenet(tree)))}


def scipy_cut(case: Case) -> Answer:
    tree = np.ascontiguousarray(case.matrix("tree"))
    labels = case.time(lambda: fcluster(tree, case.params["height"], "distance"))
    return {"sizes": np.sort(np.bincount(labels)[1:])}


def sklearn_criteria(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    return {"pseudo_f": case.time(lambda: calinski_harabasz_score(x, labels))}
