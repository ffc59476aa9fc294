# Factor analysis, and the correlations of items with missing answers.

factanal_fit <- function(case) {
  r <- case$matrix("r")
  fit <- case$time(function() factanal(covmat = r, factors = case$k, n.obs = case$params$observations))
  list(objective = fit$criteria[["objective"]])
}

psych_squares <- function(case, method) {
  r <- case$matrix("r")
  n <- case$params$observations
  fit <- case$time(function() fa(r, case$k, n.obs = n, rotate = "none", fm = method))
  # psych lets a uniqueness go below the floor that it searches above, so it is put back there.
  residuals <- r - tcrossprod(fit$loadings) - diag(pmax(fit$uniquenesses, 0.005))
  list(objective = sum(residuals^2) / 2)
}

psych_minres <- function(case) psych_squares(case, "minres")

psych_principal_axes <- function(case) psych_squares(case, "pa")

psych_principal <- function(case) {
  r <- case$matrix("r")
  n <- case$params$observations
  fit <- case$time(function() principal(r, case$k, n.obs = n, rotate = "none"))
  list(objective = sum((r - tcrossprod(fit$loadings))^2) / 2)
}

psych_kmo <- function(case) {
  r <- case$matrix("r")
  list(kmo = case$time(function() KMO(r))$MSAi)
}

psych_scores <- function(case) {
  x <- case$matrix()
  fit <- structure(list(weights = case$matrix("weights")), class = c("psych", "fa"))
  scores <- case$time(function() predict(fit, x))
  list(first = scores[seq(1, nrow(x), ceiling(nrow(x) / 1000)), 1])
}

# The best of ten starts, the first of which is the loadings as they are.
orthomax <- function(case, rotate) {
  loadings <- case$matrix("loadings")
  p <- nrow(loadings)
  misfit <- function(start) {
    turn <- if (start == 1) diag(case$k) else qr.Q(qr(matrix(rnorm(case$k^2), case$k)))
    squares <- unclass(rotate(loadings %*% turn)$loadings)^2 / rowSums(loadings^2)
    p - sum(squares^2) + case$params$gamma / p * sum(colSums(squares)^2)
  }
  set.seed(1)
  list(objective = case$time(function() min(vapply(1:10, misfit, 0))))
}

stats_varimax <- function(case) orthomax(case, varimax)

gparotation_orthomax <- function(case) {
  orthomax(case, function(a) cfT(a, kappa = case$params$gamma / nrow(a), normalize = TRUE))
}

stats_promax <- function(case) {
  loadings <- case$matrix("loadings")
  fit <- case$time(function() promax(loadings))
  list(communality = sum(solve(crossprod(fit$rotmat)) * crossprod(fit$loadings)))
}

gparotation_oblimin <- function(case) {
  loadings <- case$matrix("loadings")
  set.seed(1)
  squares <- case$time(function() oblimin(loadings, randomStarts = 10))$loadings^2
  list(objective = (sum(rowSums(squares)^2) - sum(squares^2)) / 4)
}

first_column <- function(case, correlate) {
  x <- case$matrix()
  list(first = case$time(function() correlate(x))[, 1])
}

psych_polychoric <- function(case) {
  first_column(case, function(x) polychoric(x, smooth = FALSE, progress = FALSE)$rho)
}

pairwise_pearson <- function(case) first_column(case, function(x) cor(x, use = "pairwise"))

pairwise_spearman <- function(case) {
  first_column(case, function(x) cor(x, use = "pairwise", method = "spearman"))
}
