# Hierarchical clustering.

thinned <- function(values) rev(values)[seq(1, length(values), by = ceiling(length(values) / 1000))]

heights <- function(case, tree) {
  list(heights = thinned(sort(tree$height)[(case$params$from + 1):case$params$to]))
}

cluster_diana <- function(case) {
  x <- case$matrix()
  heights(case, case$time(function() diana(x, keep.diss = FALSE, keep.data = FALSE)))
}

cluster_flexible <- function(case) {
  x <- case$matrix()
  heights(case, case$time(function() {
    agnes(x, method = "flexible", par.method = 0.625, keep.diss = FALSE, keep.data = FALSE)
  }))
}

cluster_silhouette <- function(case) {
  distances <- dist(case$matrix())
  labels <- as.integer(factor(case$labels()))
  list(widths = thinned(case$time(function() silhouette(labels, distances))[, "sil_width"]))
}
