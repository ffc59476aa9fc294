"""k-means."""

import numpy as np
from sklearn.cluster import KMeans, kmeans_plusplus
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin_min

from .driver import Answer, Case


def sklearn_lloyd(case: Case) -> Answer:
    x, centers = case.matrix(), case.matrix("centers")
    model = KMeans(case.k, init=centers, n_init=1, max_iter=case.params["passes"], tol=0)
    return {"within_ss": case.time(lambda: model.fit(x)).inertia_}


def sklearn_seeding(case: Case) -> Answer:
    x = case.matrix()
    centers, _ = case.time(lambda: kmeans_plusplus(x, case.k, random_state=0))
    _, distances = pairwise_distances_argmin_min(x[:: case.params["step"]], centers)
    return {"potential": (distances**2).sum()}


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
