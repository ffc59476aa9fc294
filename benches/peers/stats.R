# Multivariate tests, parallel analysis and profiles.

r_manova <- function(case) {
  x <- case$matrix()
  class <- case$labels()
  fit <- case$time(function() summary(manova(x ~ class), test = "Wilks"))
  list(eigenvalues = fit$Eigenvalues[1, seq_len(min(ncol(x), case$k - 1))])
}

r_parallel <- function(case) {
  x <- case$matrix()
  spectrum <- function(x) eigen(cor(x), symmetric = TRUE, only.values = TRUE)$values
  set.seed(1)
  fit <- case$time(function() {
    draws <- replicate(100, spectrum(matrix(rnorm(length(x)), nrow(x))))
    list(eigenvalues = spectrum(x), thresholds = apply(draws, 1, quantile, 0.95))
  })
  lapply(fit, head, nrow(x) - 1)
}

psych_mardia <- function(case) {
  x <- case$matrix()
  fit <- case$time(function() mardia(x, plot = FALSE))
  # psych divides the covariance by n - 1.
  list(b = c(fit$b1p, fit$b2p) * (nrow(x) / (nrow(x) - 1))^(3:2))
}

r_mahalanobis <- function(case) {
  x <- case$matrix()
  list(distances = head(case$time(function() mahalanobis(x, colMeans(x), cov(x))), 1000))
}

robustbase_mcd <- function(case) {
  x <- case$matrix()
  best <- case$time(function() robustbase::covMcd(x))$best
  list(objective = exp(c(determinant(cov(x[best, , drop = FALSE]))$modulus) / ncol(x)))
}

r_profile <- function(case) {
  x <- case$matrix()
  class <- case$labels()
  # R's multivariate tests fail on a single contrast.
  if (ncol(x) == 2) {
    change <- x[, 2] - x[, 1]
    table <- case$time(function() anova(lm(change ~ class)))
    return(list(f = c(nrow(x) * mean(change)^2 / table$`Mean Sq`[2], table$`F value`[1])))
  }
  list(f = case$time(function() anova(lm(x ~ class), X = ~1, test = "Wilks"))$`approx F`[1:2])
}

t2_test <- function(gap, covariance, weight, df) {
  p <- length(gap)
  t2 <- weight * sum(gap * solve(covariance, gap))
  f <- t2 * (df - p + 1) / (df * p)
  list(t2 = t2, `one plus p` = 1 + pf(f, p, df - p + 1, lower.tail = FALSE))
}

one_sample <- function(x) t2_test(colMeans(x), cov(x), nrow(x), nrow(x) - 1)

r_one_sample <- function(case) {
  x <- case$matrix()
  case$time(function() one_sample(x))
}

r_paired <- function(case) {
  x <- case$matrix()
  y <- case$matrix("y")
  case$time(function() one_sample(x - y))
}

r_two_sample <- function(case) {
  x <- case$matrix()
  is_first <- as.integer(case$labels()) == 1
  case$time(function() {
    a <- x[is_first, ]
    b <- x[!is_first, ]
    pooled <- ((nrow(a) - 1) * cov(a) + (nrow(b) - 1) * cov(b)) / (nrow(x) - 2)
    t2_test(colMeans(a) - colMeans(b), pooled, 1 / (1 / nrow(a) + 1 / nrow(b)), nrow(x) - 2)
  })
}

log_determinant <- function(a) determinant(a)$modulus[1]

r_box_m <- function(case) {
  x <- case$matrix()
  class <- case$labels()
  p <- ncol(x)
  g <- case$k
  case$time(function() {
    df <- tabulate(class) - 1
    own <- lapply(split(seq_along(class), class), function(rows) cov(x[rows, ]))
    pooled <- Reduce(`+`, Map(`*`, own, df)) / sum(df)
    m <- sum(df * (log_determinant(pooled) - vapply(own, log_determinant, 0)))
    c <- (sum(1 / df) - 1 / sum(df)) * (2 * p^2 + 3 * p - 1) / (6 * (p + 1) * (g - 1))
    p_value <- pchisq(m * (1 - c), (g - 1) * p * (p + 1) / 2, lower.tail = FALSE)
    list(m = m, `one plus p` = 1 + p_value)
  })
}

r_sphericity <- function(case) {
  x <- case$matrix()
  p <- ncol(x)
  case$time(function() {
    chi2 <- -(nrow(x) - 1 - (2 * p + 5) / 6) * log_determinant(cor(x))
    list(statistic = chi2, `one plus p` = 1 + pchisq(chi2, p * (p - 1) / 2, lower.tail = FALSE))
  })
}

r_independence <- function(case) {
  x <- case$matrix()
  test <- case$time(function() suppressWarnings(chisq.test(x, correct = FALSE)))
  list(statistic = test$statistic)
}

at_values <- function(case, upper, ...) {
  x <- case$matrix()
  list(logarithms = log(case$time(function() upper(x, ..., lower.tail = FALSE))))
}

r_chi2_tail <- function(case) at_values(case, pchisq, case$k)

r_chi2_quantile <- function(case) at_values(case, qchisq, case$k)

r_f_tail <- function(case) at_values(case, pf, case$k, case$params$p)

r_f_quantile <- function(case) at_values(case, qf, case$k, case$params$p)
