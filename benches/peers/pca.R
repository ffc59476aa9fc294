# Principal components.

rspectra_top <- function(case) {
  x <- case$matrix()
  fit <- case$time(function() svds(x, case$k, nu = 0, opts = list(center = TRUE)))
  list(variances = fit$d^2 / (nrow(x) - 1))
}

prcomp_fit <- function(case) {
  x <- case$matrix()
  list(logs = 2 * log(case$time(function() prcomp(x, retx = FALSE))$sdev))
}
