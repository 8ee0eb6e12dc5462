PYTHON ?= python3
BIN := .venv/bin
TOOLS := $(CURDIR)/.tools
BUILDER ?= docker
TAG ?= 0.4.0
# What CI tests with. Any other platform or Python takes the range in pyproject.toml.
TESTED_TORCH := torch==2.13.0; sys_platform == 'linux' and python_version == '3.11'
STUBS := src/fairverse/v1
PYTEST := PATH="$(if $(wildcard $(TOOLS)/bin),$(TOOLS)/bin:)$$PATH" $(BIN)/pytest
LAYERS := test-unit test-integration test-browser test-build

.DEFAULT_GOAL := help
.PHONY: help install tools run test $(LAYERS) test-wheel test-cluster lint format protos check-protos snapshot released-files dashboards manifests codemirror images deploy audit bundle judge regard quality bench gpu-check

help: ## List the everyday tasks
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "  %-17s %s\n", $$1, $$2 }' $(MAKEFILE_LIST)

install: .venv/installed ## Create .venv and install everything

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet "$(TESTED_TORCH)"
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/serving

.venv/serving: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable ".[serve]"
	touch $@

run: .venv/serving ## Install only what serving needs, and start the services; flags go in ARGS
	exec $(BIN)/fairverse serve $(ARGS)

# The build's tests are the longest file, so they must start first and not share their core's threads.
test: install ## Run the four layers below; pytest's flags go in ARGS
	OMP_NUM_THREADS=1 $(PYTEST) --numprocesses=2 --dist=loadfile --no-loadscope-reorder $(ARGS)

test-unit: ## Run the tests that need no download, model or service
test-integration: ## Test the services and commands on the starter bundle
test-browser: ## Test the composer in Chromium
test-build: ## Test building and extending a bundle
$(LAYERS): test-%: install
	$(PYTEST) tests/$* $(ARGS)

test-wheel: ## Run the wheel in an empty environment with no PyTorch, and then offline
	PYTHON=$(PYTHON) tests/wheel.sh

test-cluster: install tools ## Test manifests, rollouts and alerts on a real control plane
	CI=true PATH="$(TOOLS)/bin:$$PATH" $(BIN)/pytest -m cluster $(ARGS)

tools: $(TOOLS)/installed ## Install a control plane, Helm, MinIO and llama-server in .tools; needs micromamba

$(TOOLS)/installed: Makefile
	micromamba create --yes --quiet --prefix $(TOOLS) --override-channels --channel conda-forge \
		kubernetes-server=1.34 kubernetes-client=1.34 kubernetes-helm etcd minio-server "llama.cpp=*=cpu*" \
		$(if $(shell command -v promtool),,prometheus)
	touch $@

lint: install check-protos ## Check style, types, import rules and protos
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/buf lint proto
	$(BIN)/buf breaking proto --against tests/released/protos.binpb

format: install ## Format the code and fix what ruff can
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

protos: install ## Regenerate the gRPC stubs
	$(call generate,src)

check-protos: install
	rm -rf .venv/stubs && mkdir .venv/stubs
	$(call generate,.venv/stubs)
	diff -r -x __init__.py -x __pycache__ $(STUBS) .venv/stubs/fairverse/v1

snapshot: install ## Record the API of RELEASE=commit, which later code must keep
	cd tests && ../$(BIN)/python -m released.snapshot $(or $(RELEASE),$(error name a commit with RELEASE=))

released-files: install ## Remake the files of earlier releases that the tests open
	cd tests && ../$(BIN)/python -m released.make_files

dashboards: install ## Regenerate the Grafana dashboards
	$(BIN)/python k8s/monitoring/dashboards.py k8s/monitoring/dashboards

manifests: install tools ## Regenerate the Kustomize bases from the Helm chart
	PATH="$(TOOLS)/bin:$$PATH" $(BIN)/python k8s/render.py k8s

codemirror: ## Rebuild the composer's copy of CodeMirror; needs Node.js
	cd services/gateway/codemirror && npm ci --ignore-scripts && npm run build

images: ## Build the images with BUILDER and its ARGS, named under PREFIX; GPU=1 adds CUDA's, PUSH=1 pushes
	for name in gateway sentiment styletransfer retrieval generator; do \
		$(call image,services/$$name/Dockerfile,$$name) || exit; \
	done
	$(call image,pipeline/Dockerfile,operate)
	$(if $(GPU),$(call image,services/retrieval/cuda.Dockerfile,retrieval-cuda))

deploy: ## Apply OVERLAY, a folder of k8s/overlays, to kubectl's cluster
	kubectl apply -k k8s/overlays/$(or $(OVERLAY),monitoring)

audit: install ## Audit the starter bundle into audit.html
	$(BIN)/fairverse audit --html audit.html $(ARGS)

bundle: install ## Rebuild the starter bundle; DATA=folder, or it downloads the data
	$(BIN)/fairverse build --out src/fairverse/starter --work starter.work $(if $(DATA),--data $(DATA))

judge: install ## Train a judge into judge.work from DATA=folder
	$(BIN)/python -m fairverse_pipeline.audit.train_judge $(DATA)/poem-sentiment judge.work

regard: install ## Train the regard model and the harm judge into regard.work from DATA=folder
	for role in served judge; do \
		$(BIN)/python -m fairverse_pipeline.train_regard $$role $(DATA)/harm regard.work/$$role || exit; \
	done

quality: install ## Measure the sentiment model, the prosody and the pool on DATA=folder
	$(BIN)/pip install --quiet pronouncing
	$(BIN)/python benchmarks/sentiment_served.py $(DATA)
	$(BIN)/python benchmarks/scansion.py $(DATA)
	$(BIN)/python benchmarks/pool.py $(DATA)

bench: install ## Time Fairverse against its peers on DATA=folder; needs wrk
	$(BIN)/python benchmarks/serving/compare.py $(DATA) bench.work $(ARGS)

gpu-check: ## Check and time a GPU with PYTHON's own packages and no network, into gpu-check.json
	PYTHONPATH=src:models:services/retrieval $(PYTHON) benchmarks/gpu_check.py $(or $(OUT),.)/gpu-check.json $(ARGS)

image = $(BUILDER) build $(ARGS) -f $(1) -t $(PREFIX)fairverse-$(2):$(TAG) . \
	$(if $(PUSH),&& $(BUILDER) push $(PREFIX)fairverse-$(2):$(TAG))

define generate
	$(BIN)/python -m grpc_tools.protoc -Iproto --python_out=$(1) --grpc_python_out=$(1) \
		--plugin=protoc-gen-mypy=$(BIN)/protoc-gen-mypy --mypy_out=quiet:$(1) proto/fairverse/v1/*.proto
endef
