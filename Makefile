PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup demo test lint verify stacks bench

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[gpu,dev]"
	touch $@

demo: setup
	$(BIN)/kb index --backend torch
	$(BIN)/kb search examples/traceback.txt

test: setup
	$(BIN)/python -c "import kb.encoding as encoding; encoding.download_model(with_torch_weights=True)"
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Reruns the current stack and checks every receipt, writing none.
verify: setup
	$(BIN)/kb verify --check

# Builds every stack and renews every receipt.
stacks: setup
	$(BIN)/kb verify --stack all
