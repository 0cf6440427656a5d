# Makes a run keep to its plan.

read_plan <- function(path) {
  path <- check_file(path, "plan")
  read <- engine(rs_read_plan, path)
  plan <- read$plan
  plan$arguments <- Filter(Negate(is.null), plan$arguments)
  times <- intersect(c("timeout", "unit_timeout"), names(plan$arguments))
  plan$arguments[times] <- lapply(plan$arguments[times], as.double)
  if (length(plan$arguments$env)) plan$arguments$env <- variables_from_words(plan$arguments$env)
  c(plan, list(settings = list(plan = path, plan_sha256 = read$sha256)))
}

# Sets the arguments in `frame`, which is that of oq_record(). Returns the plan, with the types of
# each package filled in.
follow_plan <- function(plan, frame) {
  stated <- c(plan$arguments, list(packages = package_names(plan$packages)))
  for (name in names(stated)) {
    if (!eval(call("missing", as.name(name)), frame)) {
      refuse_contradiction(name, frame[[name]], stated[[name]])
    }
    assign(name, if (length(stated[[name]])) stated[[name]], frame)
  }
  usual <- check_choices(frame$types, evidence_types(), "types")
  plan$packages <- lapply(plan$packages, function(package) {
    own <- if (is.null(package$types)) usual else package$types
    package$types <- union(own, if (!is.null(stated$expectations)) "expectations")
    package
  })
  frame$types <- intersect(evidence_types(), unlist(lapply(plan$packages, `[[`, "types")))
  plan
}

refuse_contradiction <- function(name, given, planned) {
  is_path <- name %in% c("lib.loc", "sources", "expectations", "baseline", "writable")
  if (inherits(given, "valpack_oq")) given <- given$session$dir
  plain <- function(value) {
    if (is_path && is.character(value)) value <- normalizePath(value, mustWork = FALSE)
    value <- paste(rlang::names2(value), unlist(value), recycle0 = TRUE)
    # Only the order of libraries matters.
    if (name == "lib.loc") value else sort(unique(value))
  }
  if (is.numeric(given)) given <- as.vector(given, "double")
  if (is.numeric(planned)) planned <- as.double(planned)
  if (identical(plain(given), plain(planned))) return(invisible())
  abort(
    c(
      "{.arg {name}} contradicts the plan.",
      x = if (name != "env") "The plan has {.val {planned}}.",
      i = "Leave the argument out, or change the plan."
    ),
    "plan"
  )
}

# One that is not installed fails the installation check, and the others run.
planned_packages <- function(plan, libraries) {
  names <- package_names(plan$packages)
  is_installed <- names %in% basename(installed_paths(libraries))
  packages <- locate_packages(names[is_installed | !any(is_installed)], libraries)
  offered <- lapply(packages, function(package) as.list(offered_by(package$path)))
  engine(rs_check_functions, plan$settings$plan, `names<-`(offered, package_names(packages)))
  Map(packages, plan$packages[is_installed], f = function(package, planned) {
    c(package, list(types = as.list(planned$types)))
  })
}

# All that a requirement can name: exports, S3 methods and data sets.
offered_by <- function(path) {
  methods <- read_if_there(path, "Meta", "nsInfo.rds")$S3methods
  own_names <- methods[, 3L]
  methods <- ifelse(is.na(own_names), paste(methods[, 1L], methods[, 2L], sep = "."), own_names)
  c(names_attached_by(path), methods, names_in_database(path, "data", "Rdata"))
}

names_attached_by <- function(path) {
  if (basename(path) == "base") names(baseenv()) else exports_of(path)
}

# "NAME=VALUE" sets a variable, and "NAME" passes it on.
variables_from_words <- function(words) {
  names <- ifelse(grepl("=", words, fixed = TRUE), sub("=.*", "", words), "")
  rlang::set_names(sub("^[^=]+=", "", words), names)
}
