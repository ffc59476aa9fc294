"""Pipes each partition of a CSV table through `mva moments`. See large-data.md.

spark-submit docs/spark.py DATA.csv OUT.moments [GROUP]
"""

import os
import shlex
import sys
from itertools import chain
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession


def moments(table: DataFrame, variables: list[str], group: str | None = None) -> str:
    """The moments of each partition of a DataFrame, one to a line."""
    columns = variables + ([group] if group else [])
    header = ",".join('"' + name.replace('"', '""') + '"' for name in columns)
    fields = ", ".join("`" + name.replace("`", "``") + "`" for name in columns)
    lines = table.selectExpr(f"to_csv(struct({fields}), map('escape', '\"'))").rdd

    # Nothing is left to be worked out, so that every partition is read alike.
    command = shlex.split("mva moments - --save - --header --delimiter , --decimal point")
    command += ["--missing=drop"]
    command += ["--threads=1", *(f"--columns={name}" for name in variables)]
    command += [f"--group={group}"] if group else []
    partitions = lines.mapPartitions(lambda rows: chain([header], (row[0] for row in rows)))
    piped = partitions.pipe(shlex.join(command), {"PATH": os.environ["PATH"]}, checkCode=True)
    return "\n".join(piped.collect())


if __name__ == "__main__":
    data, out, *rest = sys.argv[1:]
    by = rest[0] if rest else None
    spark = SparkSession.builder.getOrCreate()
    frame = spark.read.csv(data, header=True, inferSchema=True, nullValue="NA")
    numeric = [name for name, kind in frame.dtypes if kind in ("double", "int", "bigint")]
    Path(out).write_text(moments(frame, [name for name in numeric if name != by], by))
