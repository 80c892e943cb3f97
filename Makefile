# `make help` lists the targets, and docs/development.md says more.

PYTHON ?= python3
# A virtual environment that you name is yours to fill. The default one is made and kept up to date here.
VENV ?= .venv
BUILDER ?= $(if $(shell command -v buildah),buildah,docker)
PYTEST_ARGS ?=
SEEDS ?= 10000

VERSION := $(shell sed -n 's/^version = "\(.*\)"/\1/p' pyproject.toml)
BIN := $(abspath $(VENV))/bin
ENVIRONMENT := $(if $(filter .venv,$(VENV)),.venv/installed)
TOOLS := .tools/installed
PROVIDERS := .tools/providers
PEER := .tools/airflow
UV := UV_NATIVE_TLS=1 $(BIN)/uv
SCRIPTS := .ci/run $(shell grep -rlE '^.!/.*sh$$' hack)
export BUILDER VERSION
# The tests start Python thousands of times, and each start would compile every module again.
unexport PYTHONDONTWRITEBYTECODE
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: help demo test test-services lint crds lock tools images push kind-load kind-up e2e e2e-existing chaos simulate bench clean

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "  %-14s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

demo: $(ENVIRONMENT) ## Run an example on an embedded cluster. Needs no root and no Docker
	@hack/demo

test: $(ENVIRONMENT) ## Run the tests that need only Python
	$(BIN)/pytest -n auto tests --ignore tests/e2e --ignore tests/services $(PYTEST_ARGS)

test-services: $(TOOLS) $(PROVIDERS)/installed ## Run the tests that need servers, a browser or Airflow's providers
	$(BIN)/pytest -n auto --dist loadscope tests/services --ignore tests/services/providers $(PYTEST_ARGS)
	$(PROVIDERS)/bin/pytest tests/services/providers $(PYTEST_ARGS)

lint: $(TOOLS) ## Check style, types, layers, scripts and the chart
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	shellcheck $(SCRIPTS)
	.tools/bin/helm lint --strict --quiet charts/dagpod

crds: $(ENVIRONMENT) ## Write crds/ and the reference page from the models
	$(BIN)/python -m dagpod_controller.api.crds crds docs/reference.md

lock: $(ENVIRONMENT) ## Bring constraints.txt in line with pyproject.toml
	$(UV) pip compile --quiet --all-extras --universal --python-version 3.11 --no-header --no-annotate \
		--output-file constraints.txt pyproject.toml runtime-image/requirements.txt

tools: $(TOOLS) ## Install Kubernetes' programs, Helm and an S3 server into .tools

images: ## Build both images into dist/images, with buildah or Docker
	hack/images build

push: ## Build and push the images: make push REGISTRY=registry.example.com/team
	@$(MAKE) --no-print-directory images
	hack/images push $(or $(REGISTRY),$(error set REGISTRY, like registry.example.com/team))

kind-load: images ## Make a kind cluster, and load the images into it
	kind get clusters | grep -qx dagpod || kind create cluster --config kind-config.yaml
	for image in dist/images/*.tar; do kind load image-archive --name dagpod $$image || exit; done

kind-up: kind-load ## The same, and install the chart
	helm upgrade --install dagpod charts/dagpod --kube-context kind-dagpod -n dagpod --create-namespace --wait

e2e: $(TOOLS) images ## Test the chart and real pods on a private cluster. Needs root
	hack/with-cluster dist/images/*.tar -- $(BIN)/pytest tests/e2e --context with-cluster $(PYTEST_ARGS)

e2e-existing: $(TOOLS) ## The same on a test cluster of yours: make e2e-existing CONTEXT=… [REGISTRY=…]
	$(BIN)/pytest tests/e2e --context $(or $(CONTEXT),$(error set CONTEXT to a kubeconfig context)) \
		$(if $(REGISTRY),--registry $(REGISTRY)) $(PYTEST_ARGS)

chaos: $(TOOLS) images ## Run tasks on the private cluster while its parts are killed. Needs root
	hack/with-cluster dist/images/*.tar -- $(BIN)/pytest -s tests/e2e/chaos.py --context with-cluster $(PYTEST_ARGS)

simulate: $(ENVIRONMENT) ## Run the controller through seeded faults: make simulate SEEDS=10000
	$(BIN)/python -m tests.simulation --seeds $(SEEDS)

bench: $(TOOLS) images $(PEER)/installed dist/peer-airflow.tar ## Take every figure of docs/performance.md. Needs root
	hack/with-cluster dist/images/*.tar dist/peer-airflow.tar -- $(BIN)/python -m benchmarks.pods --airflow
	$(BIN)/python -m benchmarks.cli $(PEER)/bin/python
	$(BIN)/python -m benchmarks.control_plane
	$(BIN)/python -m benchmarks.ui

clean: ## Remove what the other targets made
	rm -rf .venv .tools dist

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("dagpod needs Python 3.11+: set PYTHON")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	@touch $@

$(TOOLS): hack/tools.py | $(ENVIRONMENT)
	$(BIN)/python hack/tools.py .tools
	@touch $@

# Airflow's provider packages bring their own pins, and so get their own environment.
$(PROVIDERS)/installed: pyproject.toml tests/services/providers/requirements.txt | $(TOOLS)
	$(BIN)/python -m venv $(PROVIDERS)
	$(UV) pip install --quiet --python $(PROVIDERS) --editable . --requirement tests/services/providers/requirements.txt
	@touch $@

$(PEER)/installed: benchmarks/airflow/Dockerfile | $(TOOLS)
	$(BIN)/python -m venv $(PEER)
	$(PEER)/bin/pip install --quiet $$(grep -o "apache-airflow==[0-9.]*" $<)
	@touch $@

dist/peer-airflow.tar: $(wildcard benchmarks/airflow/*)
	hack/images peer
