"""From a file to its principal components, by scikit-learn's quickest route."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
import pyarrow.csv
import pyarrow.parquet
from numpy.typing import NDArray
from sklearn.decomposition import PCA

from .driver import Answer, Case


def components(case: Case, read: Callable[[str], NDArray[Any]]) -> Answer:
    pca = case.time(lambda: PCA(svd_solver="covariance_eigh").fit(read(case.params["file"])))
    return {"variances": pca.explained_variance_}


def matrix(table: pyarrow.Table) -> NDArray[Any]:
    return np.array([column.to_numpy() for column in table.columns]).T


def polars_csv(case: Case) -> Answer:
    return components(case, lambda file: pl.read_csv(file).to_numpy())


def pyarrow_csv(case: Case) -> Answer:
    return components(case, lambda file: matrix(pyarrow.csv.read_csv(file)))


def numpy_csv(case: Case) -> Answer:
    return components(case, lambda file: np.loadtxt(file, delimiter=",", skiprows=1))


def polars_parquet(case: Case) -> Answer:
    return components(case, lambda file: pl.read_parquet(file).to_numpy())


def pyarrow_parquet(case: Case) -> Answer:
    return components(case, lambda file: matrix(pyarrow.parquet.ParquetFile(file).read()))


def numpy_mapped(case: Case) -> Answer:
    return components(case, lambda file: np.load(file, mmap_mode="r"))
