PYTHON ?= python3
BIN := .venv/bin
UV ?= uv
CACHE ?= $(HOME)/.cache/replyline
LLAMA_SERVER ?= $(CACHE)/llama/bin/llama-server
GGUF ?= $(CACHE)/smollm2-135m.gguf

.PHONY: demo real-model test lint bench lock

demo: .venv/.runtime
	$(BIN)/replyline demo $(ARGS)

test: .venv/.dev
	$(BIN)/pytest -n 3 $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.dev
	$(BIN)/python -m benchmarks.turns $(ARGS)

real-model: .venv/.dev $(LLAMA_SERVER) $(GGUF)
	LLAMA_SERVER=$(LLAMA_SERVER) GGUF=$(GGUF) $(BIN)/pytest tests/real_model $(ARGS)

$(CACHE)/llama/bin/llama-server:
	micromamba create -qy -p $(CACHE)/llama --override-channels -c conda-forge 'llama.cpp=9222=cpu*'

$(CACHE)/smollm2-135m.gguf:
	$(PYTHON) -m venv $(CACHE)/converter
	$(CACHE)/converter/bin/pip install -q -r tests/real_model/requirements.txt
	$(CACHE)/converter/bin/python tests/real_model/convert.py $@

docs/reference.md: .venv/.dev FORCE
	{ printf '# Configuration reference\n\nMade from the models by `make docs/reference.md`.\n\n'; $(BIN)/replyline schema --markdown; } > $@

FORCE:

# Needs uv. Run it after changing the dependencies in pyproject.toml.
lock:
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml -o requirements.lock
	$(UV) pip compile -q --universal --python-version 3.11 --no-header --no-annotate pyproject.toml --group dev \
		-c requirements.lock -o requirements-dev.lock

.venv/.runtime: requirements.lock pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Replyline needs Python 3.11 or newer; try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -q -r requirements.lock
	$(BIN)/pip install -q --no-deps -e .
	touch $@

.venv/.dev: .venv/.runtime requirements-dev.lock
	$(BIN)/pip install -q -r requirements-dev.lock
	touch $@
