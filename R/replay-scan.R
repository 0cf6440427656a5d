# Names the calls in extracted code that a reader should look at before running it. It goes by the
# names of functions, so it finds what is written plainly, and says nothing of what did run.

risky_calls <- list(
  "runs a program" = c("system", "system2", "shell", "pipe", "shell.exec", "dyn.load", "pskill"),
  "uses the network" = c(
    "url", "download.file", "socketConnection", "serverSocket", "make.socket", "curlGetHeaders",
    "install.packages", "browseURL", "nsl", "curl", "curl_fetch_memory", "curl_download", "GET",
    "POST", "req_perform"
  ),
  "writes or deletes files" = c(
    "unlink", "file.remove", "file.rename", "file.copy", "file.create", "file.append",
    "file.symlink", "dir.create", "Sys.chmod", "save", "saveRDS", "save.image", "dump", "sink",
    "write", "write.table", "write.csv", "write.csv2", "write.dcf", "writeBin", "writeChar",
    "unzip", "untar", "cat to a file", "writeLines to a file", "dput to a file"
  ),
  "evaluates built code" = c(
    "eval", "evalq", "eval.parent", "eval_tidy", "eval_bare", "source", "sys.source", "parse",
    "str2lang", "str2expression", "parse_expr"
  ),
  "changes the environment" = c(
    "Sys.setenv", "Sys.unsetenv", "Sys.setlocale", "Sys.umask", "setwd", "options", "library",
    "require", "attach", "detach", "assign", "assignInNamespace", "unlockBinding", "set.seed",
    "RNGkind", "setHook", "quit", "q"
  )
)

risk_of <- rlang::set_names(rep(names(risky_calls), lengths(risky_calls)), unlist(risky_calls))

note_risks <- function(found, uses, where) {
  # As a variable or a string, `url` or `source` is rarely the function, but `unlink` is.
  common_words <- c("url", "source", "options", "q", "save", "write", "pipe", "library", "shell")
  passed <- setdiff(c(uses$read, if (any(uses$called %in% lookups)) uses$strings), common_words)
  calls <- intersect(names(risk_of), c(functions_named(uses), setdiff(passed, uses$assigned)))
  if (length(calls)) found$risks[[where]] <- union(found$risks[[where]], calls)
}

risk_table <- function(found) {
  calls <- mget(members(found$risks), found$risks)
  names <- as.character(unlist(calls))
  data.frame(
    risk = unname(risk_of[names]), call = names, where = rep(members(found$risks), lengths(calls))
  )
}

describe_risks <- function(risks, most = Inf) {
  if (!nrow(risks)) return("Scan: no risky call found")
  places <- split(risks$where, factor(risks$call, intersect(names(risk_of), risks$call)))
  c(
    sprintf("Scan: %d risky call%s found", nrow(risks), if (nrow(risks) > 1L) "s" else ""),
    sprintf(
      "  %s: %s, in %s", risk_of[names(places)], sub("^(\\S+)", "\\1()", names(places)),
      vapply(places, some_of, "", most)
    )
  )
}

some_of <- function(names, most) {
  if (!length(names)) return("none")
  rest <- length(names) - most
  if (rest <= 1L) return(toString(names))
  sprintf("%s and %d more", toString(names[seq_len(most)]), rest)
}
