# valpack is installed into build/library, so no target touches your own R library.
export R_LIBS := $(CURDIR)/build/library$(if $(R_LIBS),:$(R_LIBS))
export CARGO_TARGET_DIR ?= $(CURDIR)/target
export PATH := $(PATH):$(HOME)/.cargo/bin:$(CURDIR)/build/bin

.NOTPARALLEL:
.PHONY: demo test lint check slurm bench library library-repeats library-drafts r45 dist try-dist generate reference install clean

demo: setup-demo install
	Rscript -e 'valpack::oq_record(c("whisker", "R6", "glue", "splines"), dir = tempfile("run-", "build"))'

test: setup-test install
	cargo test --locked --quiet -p valpack-core -p valpack-outline -p valpack-probe
	Rscript tools/test.R

lint: setup-lint install
	cargo fmt --check
	cargo clippy --locked --quiet --all-targets -- -D warnings
	Rscript tools/lint.R
	Rscript tools/generate.R --check

check: setup-test
	sh tools/check.sh

slurm: setup-slurm install
	VALPACK_TEST_SLURM=true tools/with-slurm.sh Rscript tools/test.R cluster-slurm

bench: setup-bench install
	for name in $(or $(ONLY),examples isolation reach drift defects memory tests evidence scale expectations trace replay plan document reference); do Rscript bench/$$name.R || exit 1; done

dist: setup-test
	rm -rf build/dist
	sh tools/build.sh build/dist --vendor

try-dist: setup-dist dist
	sh tools/try-dist.sh

library: setup-demo install
	sh bench/library/install.sh
	$(if $(ONLY),,rm -rf build/whole-library)
	sh bench/library/qualify.sh build/whole-library $(ONLY)

library-repeats: setup-demo install
	sh bench/library/install.sh
	sh bench/library/isolate.sh 43200 Rscript $(CURDIR)/bench/library/repeat.R $(CURDIR)/build/whole-library $(ONLY)

library-drafts: setup-demo install
	sh bench/library/install.sh
	sh bench/library/isolate.sh 7200 Rscript $(CURDIR)/bench/library/drafts.R

r45:
	sh bench/library/r45.sh

generate: setup-lint install
	Rscript tools/generate.R

reference: setup-reference
	sh tools/reference/generate.sh

install:
	mkdir -p build/library
	R CMD INSTALL --library=build/library .

setup-%:
	@sh tools/setup.sh $*

clean:
	rm -rf build target src/*.o src/*.so src/valpack-*
