#' @keywords internal
#' @useDynLib valpack, .registration = TRUE
"_PACKAGE"
