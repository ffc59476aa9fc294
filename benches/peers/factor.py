"""Factor scores."""

import math

from .driver import Answer, Case


def numpy_scores(case: Case) -> Answer:
    """Centres and multiplies, as scikit-learn's and factor_analyzer's transforms do."""
    x = case.matrix()
    means, weights = x.mean(axis=0), case.matrix("weights") / x.std(axis=0, ddof=1)[:, None]
    scores = case.time(lambda: (x - means) @ weights)
    return {"first": scores[:: math.ceil(len(x) / 1000), 0]}
