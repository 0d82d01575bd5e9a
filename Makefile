# Each target sets up what it needs: Python packages in .venv, and, when run as root on Debian, system tools.
PYTHON ?= python3
VENV ?= .venv
SCHEMES ?=
BIN := $(VENV)/bin
READY := $(VENV)/.ready

HOST_TOOLS := gcc libc6-dev python3-venv
ARM_TOOLS := gcc-arm-none-eabi libnewlib-arm-none-eabi
LINT_TOOLS := clang-format verilator
TEST_TOOLS := $(ARM_TOOLS) arduino-builder bzip2 chromium clang cmake g++ gcc-riscv64-unknown-elf git libclang-rt-dev libmbedtls-dev lld patch picolibc-riscv64-unknown-elf qemu-system-arm qemu-system-misc verilator yosys

PYTEST = $(BIN)/python -m pytest -n auto --dist worksteal
# Generated files are held to their generators instead.
C_FILES = $(shell grep -rL 'make generate' --include='*.[ch]' --include='*.inc' --include='*.cpp' cmake examples integrations lib rtl src tests)

.PHONY: help bench tls test test-long proofs generate figures lint clean

help:
	@echo "make bench      build, check and measure ML-KEM beside its rivals (others: SCHEMES='saber ntru*')"
	@echo "make tls        make a post-quantum TLS connection from Cortex-M33 firmware in QEMU"
	@echo "make test       run the tests"
	@echo "make test-long  run the long sweeps"
	@echo "make proofs     prove the C of ML-KEM with CBMC (docs/proofs.md)"
	@echo "make generate   rewrite the generated assembly, headers and tables"
	@echo "make figures    measure every scheme again, and record the figures"
	@echo "make lint       check formatting, types and RTL"
	@echo "make clean      remove .venv and build products"

bench: $(READY)
	@.ci/install $(ARM_TOOLS)
	set -f; $(BIN)/kemforge bench $(or $(SCHEMES),ml-kem-*)
	$(if $(SCHEMES),,$(BIN)/kemforge bench ml-kem-768 --parts)

tls:
	@.ci/install $(ARM_TOOLS) bzip2 cmake patch qemu-system-arm
	$(PYTHON) integrations/mbedtls/demo/run.py

test: $(READY)
	@.ci/install $(TEST_TOOLS)
	@.ci/install-cbmc build/cbmc
	$(PYTEST)

test-long: $(READY)
	@.ci/install $(TEST_TOOLS)
	@.ci/install-cbmc build/cbmc
	$(PYTEST) -m long

proofs: $(READY)
	@.ci/install $(ARM_TOOLS)
	@.ci/install-cbmc build/cbmc
	$(BIN)/python -m kemforge.prove.c

generate: $(READY)
	$(BIN)/python -m kemforge.generate

figures: $(READY)
	@.ci/install $(ARM_TOOLS)
	set -f; $(BIN)/python -m kemforge.record $(SCHEMES)

lint: $(READY)
	@.ci/install $(LINT_TOOLS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	@clang-format --dry-run --Werror $(C_FILES)
	rtl/lint

clean:
	rm -rf .venv build src/kemforge/sim/native/libkfsim.so

# Installing also compiles the simulator's native part.
$(READY): pyproject.toml $(wildcard src/kemforge/sim/native/*.[ch])
	@.ci/install $(HOST_TOOLS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@
