# A random program of the functions f1, f2 and f3, each of which may call those before it.
random_program <- function() {
  one_of <- function(...) ...elt(sample.int(...length(), 1L))
  value <- function(callees, depth) {
    one_of(
      "x + 1", "x", "7",
      if (length(callees)) sprintf("%s(x %%%% 5)", sample(callees, 1L)) else "x * 2",
      sprintf("sum(vapply(1:2, function(x) %s, 0))", block(callees, depth, "x")),
      sprintf("tryCatch(%s, error = function(e) 0)", block(callees, depth, "x")),
      sprintf("if (x > 2) %s else 3", block(callees, depth, "x"))
    )
  }
  branch <- function(callees, depth) one_of(block(callees, depth), statement(callees, depth - 1L))
  block <- function(callees, depth, last = NULL) {
    statements <- replicate(sample.int(2L, 1L), statement(callees, depth - 1L))
    paste0("{\n", paste(c(statements, last), collapse = one_of("\n", "; ", " # note\n")), "\n}")
  }
  statement <- function(callees, depth) {
    if (depth <= 0L) return("x <- x + 1")
    inner <- function() branch(callees, depth)
    one_of(
      paste("x <-", value(callees, depth)),
      sprintf("if (x %%%% 2 == 0) %s", inner()),
      sprintf("if (x < 3) %s else\n%s", block(callees, depth), inner()),
      sprintf("for (i in seq_len(x %%%% 3)) %s", inner()),
      sprintf("while ((x <- x + 1) %%%% 3 != 0 && x < 9) %s", block(callees, 1L)),
      sprintf("switch(letters[x %%%% 4 + 1], a = , b = %s,\nc = %s, NULL)", inner(), inner()),
      "repeat {\nx <- x + 1\nif (x > 2) break\n}",
      sprintf("{\nhelper <- function(y = %s) y\nx <- helper()\n}", block(callees, 1L, "x"))
    )
  }
  vapply(1:3, FUN.VALUE = "", function(index) {
    callees <- sprintf("f%d", seq_len(index - 1L))
    sprintf("f%d <- function(x) %s", index, one_of(block(callees, 3L, "x"), value(callees, 2L)))
  })
}

# What must equal covr's, in an order and with names that do not depend on the file's name.
comparable <- function(coverage, fields = c("value", "functions", "tests")) {
  elements <- lapply(unclass(coverage), function(site) site[intersect(fields, names(site))])
  names(elements) <- sub("^[^:]*:", "", names(coverage))
  elements[sort(names(elements))]
}

values_by_line <- function(coverage) {
  rows <- as.data.frame(coverage)
  c(tapply(rows$value, rows$first_line, min))
}
