# Discriminant analysis.

leave_one_out <- function(case, method) {
  x <- case$matrix()
  labels <- case$labels()
  fit <- case$time(function() method(x, labels, CV = TRUE))
  # MASS gives NaN for a row that is far from every class, but not if it is refitted without it.
  posterior <- function(row) {
    if (is.finite(fit$posterior[row, 1])) return(fit$posterior[row, 1])
    predict(method(x[-row, ], labels[-row], prior = c(prop.table(table(labels)))), x[row, ])$posterior[1]
  }
  list(posteriors = vapply(seq(1, nrow(x), by = ceiling(nrow(x) / 1000)), posterior, 0))
}

mass_lda_loo <- function(case) leave_one_out(case, lda)

mass_qda_loo <- function(case) leave_one_out(case, qda)

klar_stepwise <- function(case) {
  x <- as.data.frame(case$matrix())
  labels <- case$labels()
  fit <- case$time(function() greedy.wilks(x, labels, niveau = 0.05))
  list(wilks = Filter(function(wilks) wilks > 1e-10, fit$results$Wilks.lambda))
}

mass_qda <- function(case) {
  x <- case$matrix()
  labels <- case$labels()
  fit <- case$time(function() qda(x, labels))
  spaced <- x[seq(1, nrow(x), by = ceiling(nrow(x) / 1000)), ]
  list(posteriors = predict(fit, spaced)$posterior[, 1])
}

# No package eliminates by partial lambda, so this downdates the two inverses.
r_backward <- function(case) {
  x <- case$matrix()
  labels <- case$labels()
  g <- case$k
  without <- function(a, j) a[-j, -j, drop = FALSE] - tcrossprod(a[-j, j]) / a[j, j]
  kept <- case$time(function() {
    means <- rowsum(x, labels) / tabulate(labels)
    within <- chol2inv(chol(crossprod(x - means[labels, ])))
    total <- chol2inv(chol(crossprod(sweep(x, 2, colMeans(x)))))
    kept <- seq_len(ncol(x))
    while (length(kept)) {
      gains <- diag(within) / diag(total) - 1
      j <- which.min(gains)
      df <- nrow(x) - g - length(kept) + 1
      if (pf(gains[j] * df / (g - 1), g - 1, df, lower.tail = FALSE) <= 0.1) break
      within <- without(within, j)
      total <- without(total, j)
      kept <- kept[-j]
    }
    kept
  })
  list(selected = seq_len(ncol(x)) %in% kept)
}
