PYTHON ?= python3
BIN := .venv/bin
# The reports and the shipped model are built in a workspace of their own.
REMAKE := DATA="$(abspath $(DATA))" WORKBENCH_HOME="$(CURDIR)/.work/reports" PATH="$(CURDIR)/$(BIN):$$PATH"

.PHONY: demo test test-all lint bench reports model head prepared data

demo: .venv/.installed
	$(BIN)/workbench evaluate --demo

test: .venv/.installed-test
test-all: .venv/.installed-test-all
test test-all:
	$(BIN)/pytest -n auto --dist loadfile

lint: .venv/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: data .venv/.installed-test-all
	DATA="$(DATA)" $(BIN)/python -m benchmarks $(ONLY)

reports: prepared
	for topic in wikipedia papers related tokenizers candidates help no_corpus; do \
	    $(REMAKE) bash reports/remake/$$topic.sh || exit; done
	for topic in picture help_languages peer_scores gold_agreement own_articles graph_methods \
	    promptrank ranker tags collection documents neural all_methods; do \
	    $(REMAKE) python reports/remake/$$topic.py || exit; done
	$(REMAKE) python -m scripts.count_copies "$(DATA)/benchmarks" > reports/tables/copies.csv
	$(REMAKE) python -m scripts.simulate_judge "$(DATA)/benchmarks" > reports/tables/judging.md

model: prepared
	$(REMAKE) python -m scripts.ranker_model

head: prepared
	$(REMAKE) python -m scripts.neural_head

prepared: data .venv/.installed-test-all
	$(REMAKE) bash reports/remake/prepare.sh

data:
	@test -d "$(DATA)" || { echo "Give DATA=FOLDER. reports/README.md says what it holds."; exit 2; }

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

# pip's cache, and bytecode for the many modules that no test imports, would only take disk space.
.venv/.installed-test: PIP_OPTIONS = --no-compile --no-cache-dir

.venv/.installed-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet $(PIP_OPTIONS) --editable ".[$*]"
	touch $@
