# Correspondence analysis. Neither peer accepts an empty row or column.

occupied <- function(x) x[rowSums(x) > 0, colSums(x) > 0]

rspectra_top <- function(case) {
  x <- occupied(case$matrix())
  fit <- case$time(function() {
    shares <- x / sum(x)
    rows <- rowSums(shares)
    columns <- colSums(shares)
    expected <- outer(rows, columns)
    fit <- svds((shares - expected) / sqrt(expected), case$k)
    list(d = fit$d, rows = fit$u / sqrt(rows), columns = fit$v / sqrt(columns))
  })
  list(principal_inertias = fit$d^2)
}

ca_top <- function(case) {
  x <- occupied(case$matrix())
  count <- if (case$k > 0) case$k else min(dim(x)) - 1
  fit <- case$time(function() ca(x, nd = count))
  list(principal_inertias = fit$sv[seq_len(count)]^2)
}

# The package places new rows only by fitting again, so this is the transition formula by hand.
transition <- function(case) {
  x <- case$matrix()
  standard <- case$matrix("standard")
  rows <- case$time(function() x %*% standard / rowSums(x))
  list(first = head(rows[, 1], 1000))
}

ca_multiple <- function(case) {
  answers <- as.data.frame(lapply(as.data.frame(case$matrix()), factor))
  fit <- case$time(function() mjca(answers, nd = 2, lambda = "indicator"))
  list(principal_inertias = fit$sv[1:2]^2)
}

mass_multiple <- function(case) {
  answers <- as.data.frame(lapply(as.data.frame(case$matrix()), factor))
  list(principal_inertias = case$time(function() mca(answers, nf = 2))$d^2)
}
