PYTHON ?= python3
BIN := .venv/bin
TOOLS := .cache/tools

.PHONY: test lint demo docs

test: lint $(TOOLS)
	PATH="$$PATH:$(CURDIR)/$(TOOLS)/bin" $(BIN)/pytest -q -rs -n auto

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

demo: .venv/installed
	@LOCKSTEP="$(CURDIR)/$(BIN)/lockstep" sh examples/demo.sh

docs: .venv/installed
	$(BIN)/lockstep explain --format markdown > docs/rules.md
	$(BIN)/lockstep schema > lockstep.schema.json

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e '.[dev]'
	touch $@

# The tests of action.yml and `lsp` use these. Without micromamba they come from PATH, or the tests skip.
$(TOOLS):
	if command -v micromamba > /dev/null; then \
		micromamba create -q -y -p "$(CURDIR)/$@" -c conda-forge actionlint nvim shellcheck; \
	fi
