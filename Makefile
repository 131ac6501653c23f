# Each target installs what it lacks, so it may ask for sudo. `make CUDA=no` builds without kernels.
export CUDA
CONFIGURE = cmake -G Ninja --log-level=WARNING -DASSAY_CUDA=$(if $(filter no,$(CUDA)),OFF,ON)

AS_ROOT = $(if $(filter 0,$(shell id -u)),,sudo)

.PHONY: all run test test-sanitized test-browser test-cluster test-mpi test-gpu lint format docs clean

all:
	@scripts/setup.sh build
	@$(CONFIGURE) -B build
	@ninja -C build assay mpi_modules

run: all
	build/assay check

test:
	@scripts/setup.sh build test
	@$(CONFIGURE) -B build -DASSAY_TESTS=ON $(FLAGS)
	@ninja -C build
	tests/run.sh build

test-sanitized:
	@scripts/setup.sh build test
	@$(CONFIGURE) -B build/sanitized -DASSAY_TESTS=ON -DASSAY_SANITIZE=ON $(FLAGS)
	@ninja -C build/sanitized
	tests/run.sh build/sanitized

test-browser: all
	@scripts/setup.sh test browser
	BUILD=$(CURDIR)/build bats tests/browser

test-cluster:
	@scripts/setup.sh build test cluster mpi
	@$(CONFIGURE) -B build -DASSAY_TESTS=ON
	@ninja -C build
	$(AS_ROOT) tests/rigs/cluster.sh bats tests/rigs

test-mpi:
	@scripts/setup.sh build test mpi
	@$(CONFIGURE) -B build
	@ninja -C build assay mpi_modules
	BUILD=$(CURDIR)/build bats tests/mpi

test-gpu: all
	@scripts/setup.sh test
	tests/gpu/run.sh build/assay

lint:
	@scripts/setup.sh build test lint mpi
	@$(CONFIGURE) -B build -DASSAY_TESTS=ON -DASSAY_STRICT=ON
	@ninja -C build
	scripts/lint.sh

format:
	@scripts/setup.sh lint
	find src modules tests -name '*.[ch]' -o -name '*.cu' -o -name '*.cuh' | xargs clang-format -i

docs: all
	build/assay reference >docs/reference.md

clean:
	rm -rf build
