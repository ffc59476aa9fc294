# Serves the request in each folder that a line of input names (see src/protocol.rs).
# The argument is the folder of the peer scripts.

serve <- function() {
  request <- jsonlite::read_json("request.json")
  best <- Inf

  read_matrix <- function(name = "x") {
    form <- request$inputs[[name]]
    values <- readBin(name, "double", form$rows * form$columns)
    matrix(values, form$rows, form$columns, byrow = !form$column_major)
  }

  time <- function(call) {
    now <- function() as.numeric(Sys.time())
    gc()
    file.create("timing")
    begun <- now()
    for (run in seq_len(request[["repeat"]]$runs)) {
      result <- NULL
      start <- now()
      result <- call()
      end <- now()
      best <<- min(best, end - start)
      if (run == 1) file.remove("timing")
      seconds <- max(request[["repeat"]]$seconds, if (run < 5) 0.4 else 0)
      if (end - begun >= seconds * (if (run == 1) 5 else 1)) break
    }
    result
  }

  case <- list(
    matrix = read_matrix,
    labels = function() factor(as.integer(read_matrix("labels"))),
    params = request$params,
    k = request$params[["k"]],
    time = time
  )
  library(request$package, character.only = TRUE)
  source(file.path(commandArgs(TRUE)[1], paste0(request$module, ".R")))
  answer <- get(request[["function"]], globalenv())(case)

  # A matrix is read row by row.
  flatten <- function(values) I(as.numeric(if (is.matrix(values)) t(values) else values))
  response <- list(
    version = as.character(packageVersion(request$package)),
    seconds = best,
    answer = lapply(answer, flatten)
  )
  jsonlite::write_json(response, "response.json", auto_unbox = TRUE, digits = I(17), na = "null")
}

local({
  input <- file("stdin", "r")
  while (length(folder <- readLines(input, 1))) {
    setwd(folder)
    serve()
    file.create("done")
  }
})
