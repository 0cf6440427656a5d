name: Qualification report
description: Runs the code of installed packages with valpack, and reports what happened.
create_dir: false
