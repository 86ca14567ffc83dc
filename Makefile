PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest

.PHONY: run test lowest lint bench

run: .venv/run.stamp
	$(BIN)/council run

test: .venv/test.stamp
	$(BIN)/pytest --numprocesses auto --dist loadfile

lowest: $(LOWEST)/test.stamp
	$(LOWEST)/bin/pytest --numprocesses auto --dist loadfile

lint: .venv/test.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check Snakefile workflow
	$(BIN)/snakemake --lint

bench: run
	$(BIN)/pip install --quiet --editable '.[peers]'
	for name in tissue tissue_scaling waits rerun transports tables mutation excluded; do \
		$(BIN)/python scripts/benchmarks/$$name.py || exit; \
	done
	$(BIN)/python scripts/benchmarks/report.py results/*/verdict.json

.venv/run.stamp: pyproject.toml envs/requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r envs/requirements.txt --editable .
	touch $@

.venv/test.stamp: .venv/run.stamp envs/requirements-dev.txt
	$(BIN)/pip install --quiet -r envs/requirements-dev.txt
	touch $@

# The test tools are the usual ones, less the usual pins and import-linter, which needs a newer rich.
$(LOWEST)/test.stamp: pyproject.toml envs/requirements-lowest.txt envs/requirements-dev.txt
	$(PYTHON) -m venv --clear $(LOWEST)
	grep -v -e '^-r ' -e '^import-linter' envs/requirements-dev.txt > $(LOWEST)/tools.txt
	$(LOWEST)/bin/pip install --quiet -r envs/requirements-lowest.txt -r $(LOWEST)/tools.txt --editable .
	touch $@
