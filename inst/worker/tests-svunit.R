# Takes failures from svUnit. It only logs them, and the script goes on.

watch_svunit <- function() {
  intercept("svUnit", ".logTestData", function(original) {
    function(test, msg, call, timing, val, ..., res) {
      kind <- c("0" = "failure", "-1" = "error")[as.character(as.integer(val))]
      if (!is.na(kind)) {
        details <- c(call, msg, res)
        own_work(add_problem(new_case(test), unname(kind), details[nzchar(details)]))
      }
      original(test, msg, call, timing, val, ..., res = res)
    }
  })
}
