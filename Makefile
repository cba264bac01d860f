PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

.PHONY: setup demo quick test lint verify verify-change stacks gpu gpu-pack fuzz bench bench-large

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[gpu,mcp,dev]"
	touch $@

demo: setup
	$(BIN)/kb index --backend torch
	$(BIN)/kb search examples/traceback.txt

test: setup
	$(BIN)/python -c "import kb.embedding as embedding; embedding.download_model(with_torch_weights=True)"
	$(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4

# With an empty HF_HOME, a test that needs the model fails here unless it is marked slow.
quick: lint
	HF_HOME=$(CURDIR)/build/no-models $(BIN)/pytest --quiet --numprocesses auto --maxprocesses 4 -m "not slow"

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Reruns the current stack and checks every receipt, writing none.
verify: setup
	$(BIN)/kb verify --check

# Checks every receipt too, but reruns only what changed since BASE and a sample, and stops after MINUTES.
BASE ?= $(shell .ci/base-commit)
MINUTES ?= 6
verify-change: setup
	$(BIN)/kb verify --check --sample 100 --minutes $(MINUTES) $(addprefix --since=,$(BASE))

# Builds every stack and renews every receipt.
stacks: setup
	$(BIN)/kb verify --stack all

# Uses the machine's own Python, which has torch with CUDA, and installs nothing. See docs/gpu.md.
gpu:
	@$(PYTHON) -m gpu $(ARGS)

# All that `make gpu` needs on a machine with no network, in one file.
gpu-pack: setup
	$(BIN)/python -m gpu.packing --data $(DATA) $(ARGS)

fuzz: setup
	$(BIN)/python -m pip install --quiet --constraint constraints.txt atheris
	$(BIN)/python -m fuzz

# Each prints ratios measured side by side, so run it on an idle machine. DATA holds the real reports and threads.
DATA ?= ../shared/data
bench: setup
	$(BIN)/python -m benchmarks.scale --data $(DATA)
	$(BIN)/python -m benchmarks.revision
	$(BIN)/python -m benchmarks.accuracy --data $(DATA)
	for cases in wild.jsonl wrong-advice.jsonl programs/index.jsonl; do \
	  echo $$cases; $(BIN)/python $(DATA)/../tools/solved $(DATA)/$$cases --kb $(BIN)/kb || exit; done
	PATH="$(CURDIR)/$(BIN):$$PATH" $(BIN)/python $(DATA)/../tools/repairs $(DATA)/broken-environments.jsonl
	$(BIN)/python -m benchmarks.reading
	$(BIN)/python -m benchmarks.threads --data $(DATA) $(DATA)/reports.jsonl $(DATA)/reports-test.jsonl
	$(BIN)/python -m benchmarks.thread_fixes --data $(DATA) tests/data/thread-fixes-test.jsonl
	$(BIN)/python -m benchmarks.thread_training --data $(DATA) --embeddings
	$(BIN)/python -m benchmarks.indexing --data $(DATA)
	$(BIN)/python -m benchmarks.retagging --data $(DATA)
	$(BIN)/python -m benchmarks.import_memory
	$(BIN)/python -m benchmarks.syncing
	$(BIN)/python -m benchmarks.deliveries
	$(BIN)/python -m benchmarks.discord_burst
	$(BIN)/python -m benchmarks.verifying --sample 30
	$(BIN)/python -m benchmarks.api_history
	$(BIN)/python -m benchmarks.checking alarms
	$(BIN)/python -m benchmarks.checking broken $(DATA)/broken-environments.jsonl
	$(BIN)/python -m benchmarks.checking speed
	$(BIN)/python -m benchmarks.run_overhead
	$(BIN)/python -m benchmarks.pictures

# Takes about 4 GB of disk. The stores are kept, so a second run only measures.
bench-large: setup
	$(BIN)/python -m benchmarks.scale --data $(DATA) --million --stores build/stores
	$(BIN)/python -m benchmarks.word_search --data $(DATA) --million --stores build/stores --rounds 3
