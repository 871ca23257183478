VENV ?= .venv
PYTHON ?= python3
BIN := $(VENV)/bin
SPARTA := $(BIN)/sparta
SAMPLE := data/sample
BENCH ?= $(SAMPLE)/subtask4-token/en-train.txt

.PHONY: install demo test test-plain lint docs bench

install: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[corpus,places]"
	touch $@

# Argos Translate's own requirements are large, and sparta needs only its package reader.
$(VENV)/dev-installed: $(VENV)/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,parquet]" \
		ctranslate2 sacremoses
	$(BIN)/pip install --quiet --constraint constraints.txt --no-deps argostranslate
	touch $@

# --resume lets a second `make demo` continue or reuse the first one's work.
demo: install
	$(SPARTA) finetune --recipe demo --data $(SAMPLE) --out runs/demo --resume
	$(SPARTA) predict --model runs/demo --data $(SAMPLE) --overwrite
	$(SPARTA) score $(SAMPLE)/english/subtask4-Token/gold.txt submissions/demo/subtask4-en.zip
	$(SPARTA) score $(SAMPLE)/spanish/subtask4-Token/gold.txt submissions/demo/subtask4-es.zip
	$(SPARTA) score $(SAMPLE)/portuguese/subtask4-Token/gold.txt submissions/demo/subtask4-pr.zip
	test -f runs/demo/extracted/report.html || \
		$(SPARTA) extract $(SAMPLE)/news.csv --model runs/demo --out runs/demo/extracted

test: $(VENV)/dev-installed
	$(BIN)/pytest -q --numprocesses 2

# The model's tests again, with every fast kernel turned off.
test-plain: $(VENV)/dev-installed
	SPARTA_KERNELS=plain $(BIN)/pytest -q --numprocesses 2 tests/models tests/inference \
		tests/training/test_loop.py tests/training/pretraining/test_masked_model.py

lint: $(VENV)/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: install
	$(BIN)/python docs/generate_settings.py > docs/settings.md

bench: install
	$(BIN)/python benchmarks/speed.py $(BENCH)
