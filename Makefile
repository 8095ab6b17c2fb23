PYTHON ?= python3
UV_VERSION := 0.14.1
UV := .tools/uv-$(UV_VERSION)/bin/uv
BIN := .venv/bin
NPM := npm --prefix frontend
FRONTEND_SOURCES := $(shell find frontend/src frontend/public -type f) frontend/index.html frontend/vite.config.ts
OPENAPI := $(BIN)/python -c 'import json; from rea.api.app import create_api; print(json.dumps(create_api().openapi()))'
API_TYPES := $(OPENAPI) | $(NPM) run --silent --workspace openapi generate

.PHONY: run test suites lint format api setup prerequisites environment

run: setup ## Set everything up, then serve. Pass options as ARGS="--port 8080".
	exec $(BIN)/rea serve $(ARGS)

test: setup ## Set everything up, then lint, type-check and test.
	$(MAKE) --jobs 2 --assume-old=setup lint suites

suites: setup
	$(NPM) test
	$(BIN)/pytest --numprocesses 3 --dist worksteal $(ARGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(NPM) run lint
	@$(API_TYPES) | cmp -s - frontend/src/api/schema.d.ts || { echo "The API has changed. Run: make api"; exit 1; }

format: setup
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .
	$(NPM) run format

api: environment frontend/node_modules/.package-lock.json ## Write the front end's types from the API.
	$(API_TYPES) > frontend/src/api/schema.d.ts

setup: environment frontend/dist/index.html

prerequisites:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null \
		|| { echo "Missing: Python 3.15, as $(PYTHON) or as make PYTHON=... See https://www.python.org"; exit 1; }
	@$(PYTHON) -c 'import pip' 2>/dev/null \
		|| { echo "Missing: pip. Run: $(PYTHON) -m ensurepip"; exit 1; }
	@node -e 'process.exit(+(parseInt(process.versions.node) < 26))' 2>/dev/null && command -v npm >/dev/null \
		|| { echo "Missing: Node.js 26 with npm. See https://nodejs.org"; exit 1; }

environment: $(UV)
	$(UV) sync --locked --python "$$($(PYTHON) -c 'import sys; print(sys.executable)')"
	$(BIN)/python -m compileall -q backend worker migrations

$(UV): | prerequisites
	$(PYTHON) -m pip install --quiet --target .tools/uv-$(UV_VERSION) uv==$(UV_VERSION)

frontend/node_modules/.package-lock.json: frontend/package-lock.json | prerequisites
	$(NPM) ci

frontend/dist/index.html: frontend/node_modules/.package-lock.json $(FRONTEND_SOURCES)
	$(NPM) run build
