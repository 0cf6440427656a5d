# Opens the report with `script` added, and returns the page as the browser then has it.
in_chromium <- function(report, script) {
  page <- tempfile(fileext = ".html")
  writeLines(c(readLines(report, warn = FALSE), "<script>", script, "</script>"), page)
  flags <- c(
    "--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
    "--disable-background-networking", "--disable-component-update",
    paste0("--user-data-dir=", tempfile()),
    if (Sys.info()[["effective_user"]] == "root") "--no-sandbox"
  )
  dom <- processx::run("chromium", c(flags, "--dump-dom", paste0("file://", page)), timeout = 120)
  xml2::read_html(dom$stdout)
}

test_that("the report filters and searches, and a package's text stays text", {
  skip_if(Sys.which("chromium") == "")
  report <- file.path(bundle_of(mixed_record(), accepted = known_failure), "report.html")
  page <- in_chromium(report, "
    for (const [id, value] of [['search', ''], ['status', 'skip'], ['search', 'sound'],
        ['search', 'sound FALSEY'], ['status', 'fail'], ['search', '<script>']]) {
      const control = document.getElementById(id);
      control.value = value;
      control.dispatchEvent(new Event('input', { bubbles: true }));
      const seen = document.body.appendChild(document.createElement('output'));
      seen.textContent = [...document.querySelectorAll('#units td:first-child')]
        .filter((cell) => cell.offsetParent).map((cell) => cell.textContent).join(' ');
    }")
  text <- function(path) xml2::xml_text(xml2::xml_find_all(page, path))

  expect_equal(text("//output"), c(
    "bad good none delimit falsey iterate", "none delimit falsey", "delimit falsey",
    "falsey", "", "bad"
  ))
  expect_equal(text("//title"), "Operational qualification")
  expect_equal(text("//*[@id='conclusion']/h2"), "Qualified, with 1 accepted deviation")
  expect_equal(text("//tr[@id='unit-0']/td[4]"), paste("Error:", hostile_text))
  expect_match(text("//section[@id='deviations']"), known_failure$justification, fixed = TRUE)
  expect_match(text("//section[@id='scope']"), "the first 3 only")
  expect_length(text("//*[@src or starts-with(@href, 'http')]"), 0L)
})
