"""k-means."""

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import (
    adjusted_rand_score,
    pairwise_distances_argmin,
    pairwise_distances_argmin_min,
)

from .driver import Answer, Case


def loses_a_cluster(case: Case) -> bool:
    """Whether one of the first passes leaves a cluster empty."""
    x, centers = case.matrix(), case.matrix("centers")
    for _ in range(5):
        if len(np.unique(pairwise_distances_argmin(x, centers))) < case.k:
            return True
        centers = KMeans(case.k, init=centers, n_init=1, max_iter=1).fit(x).cluster_centers_
    return False


def sklearn_lloyd(case: Case) -> Answer:
    x, centers = case.matrix(), case.matrix("centers")
    model = KMeans(case.k, init=centers, n_init=1, max_iter=case.params["passes"], tol=0)
    within_ss = case.time(lambda: model.fit(x)).inertia_
    return {"refilled_ss" if loses_a_cluster(case) else "within_ss": within_ss}


def sklearn_seeding(case: Case) -> Answer:
    x = case.matrix()
    draws = [case.time(lambda: kmeans_plusplus(x, case.k, random_state=0))]
    draws += [kmeans_plusplus(x, case.k, random_state=s) for s in range(1, case.params["draws"])]
    spaced = x[:: case.params["step"]]
    gaps = [pairwise_distances_argmin_min(spaced, centers)[1] for centers, _ in draws]
    return {"potential": np.square(gaps).sum() / len(draws)}


def sklearn_default(case: Case) -> Answer:
    """Its default tolerance stops each run well before the rows stop moving."""
    x = case.matrix()
    model = KMeans(case.k, n_init=25, random_state=0)
    return {"within_ss": case.time(lambda: model.fit(x)).inertia_}


def sklearn_predict(case: Case) -> Answer:
    x, centers = case.matrix(), case.matrix("centers")
    model = KMeans(case.k, init=centers, n_init=1).fit(centers)
    return {"sizes": np.bincount(case.time(lambda: model.predict(x)), minlength=case.k)}


def sklearn_agreement(case: Case) -> Answer:
    labels, others = case.labels(), case.matrix("others").ravel().astype(np.int64)
    return {"index": case.time(lambda: adjusted_rand_score(labels, others))}
