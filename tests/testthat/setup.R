# No test may leave a run in the user's own folder.
withr::local_envvar(R_USER_DATA_DIR = tempfile("data"), .local_envir = teardown_env())
