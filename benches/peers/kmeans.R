# k-means.

r_default <- function(case) {
  x <- case$matrix()
  set.seed(1)
  fit <- case$time(function() kmeans(x, case$k, iter.max = 300, nstart = 25))
  list(within_ss = fit$tot.withinss)
}

r_macqueen <- function(case) {
  x <- case$matrix()
  centers <- case$matrix("centers")
  fit <- case$time(function() kmeans(x, centers, case$params$passes, algorithm = "MacQueen"))
  list(within_ss = fit$tot.withinss)
}
