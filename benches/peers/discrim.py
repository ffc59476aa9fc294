"""Discriminant analysis, with scikit-learn's fastest solver for each job."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as Lda
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis as Qda
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict

from .driver import Answer, Case


def spaced(x: NDArray[np.float64]) -> NDArray[np.float64]:
    return x[:: math.ceil(len(x) / 1000)]


def lda_answer(lda: Lda, x: NDArray[np.float64]) -> Answer:
    """Posteriors with the divisor n - g, where scikit-learn has n."""
    log_priors = np.log(lda.priors_)
    scores = lda.decision_function(spaced(x))
    if scores.ndim == 1:
        scores = np.column_stack([np.zeros(len(scores)), scores])
    scores = (scores - log_priors) * (len(x) - len(log_priors)) / len(x) + log_priors
    return {"posteriors": softmax(scores, axis=1)[:, 0]}


def qda_answer(qda: Qda, x: NDArray[np.float64], labels: NDArray[np.int64]) -> Answer:
    """Posteriors with the divisors n_i - 1, where scikit-learn has n_i."""
    sizes = np.bincount(labels)
    qda.scalings_ = [s * n / (n - 1) for s, n in zip(qda.scalings_, sizes, strict=True)]
    return {"posteriors": qda.predict_proba(spaced(x))[:, 0]}


def sklearn_lda(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    return lda_answer(case.time(lambda: Lda(solver="lsqr").fit(x, labels)), x)


def sklearn_qda(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    return qda_answer(case.time(lambda: Qda(solver="eigen").fit(x, labels)), x, labels)


def sklearn_lda_posteriors(case: Case) -> Answer:
    x = case.matrix()
    lda = Lda(solver="lsqr").fit(x, case.labels())
    case.time(lambda: lda.predict_proba(x))
    return lda_answer(lda, x)


def sklearn_qda_posteriors(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    qda = Qda(solver="eigen").fit(x, labels)
    case.time(lambda: qda.predict_proba(x))
    return qda_answer(qda, x, labels)


def sklearn_transform(case: Case) -> Answer:
    x = case.matrix()
    lda = Lda(tol=1e-12).fit(x, case.labels())
    scores = case.time(lambda: lda.transform(x))[:1000]
    gaps = np.linalg.norm(scores - scores[0], axis=1)
    return {"gaps": gaps / gaps.max()}


def sklearn_lda_predict(case: Case) -> Answer:
    x = case.matrix()
    lda = Lda(solver="lsqr").fit(x, case.labels())
    case.time(lambda: lda.predict(x))
    return lda_answer(lda, x)


def sklearn_qda_predict(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    qda = Qda(solver="eigen").fit(x, labels)
    case.time(lambda: qda.predict(x))
    return qda_answer(qda, x, labels)


def sklearn_folds(case: Case) -> Answer:
    return ten_folds(case, Lda(solver="lsqr"))


def sklearn_qda_folds(case: Case) -> Answer:
    return ten_folds(case, Qda(solver="eigen"))


def ten_folds(case: Case, model: Lda | Qda) -> Answer:
    x, labels = case.matrix(), case.labels()
    # Stratified folds are refused unless some class has a row for each.
    splitter = StratifiedKFold if np.bincount(labels).max() >= 10 else KFold
    folds = splitter(10, shuffle=True, random_state=0)
    predicted = case.time(lambda: cross_val_predict(model, x, labels, cv=folds))
    return {"one plus the error rate": 1 + np.mean(predicted != labels)}


def sklearn_wide(case: Case) -> Answer:
    x, labels = case.matrix(), case.labels()
    lda = case.time(lambda: Lda(solver="lsqr", shrinkage="auto").fit(x, labels))
    return {"means": lda.means_[0]}
