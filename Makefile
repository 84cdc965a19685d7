# Tools and generated tables for the suites are kept here, outside the checkout.
export AURON_CACHE ?= $(HOME)/.cache/auron
export AURON := $(CURDIR)/bin/auron
# The tag leaves out parts of gRPC that the GCS client would set up at every start.
export GOFLAGS += -trimpath -tags=disable_grpc_modules

PY := $(AURON_CACHE)/py/bin
GOLANGCI := $(AURON_CACHE)/bin/golangci-lint
GOLANGCI_VERSION := v2.15.0
# Go's ./... leaves out testdata, where the generators are.
PACKAGES = ./... $(sort $(dir $(shell find ./testdata -name '*.go')))

.PHONY: build demo test lint e2e bench bench-jobs bench-storage python

build:
	CGO_ENABLED=0 go build -o $(AURON) ./cmd/auron

demo: build demo/orders
	bin/auron skew --key user_id demo/orders/

demo/orders:
	go run ./testdata/demo demo

test:
	go test ./...

python:
	test -x $(PY)/pip || python3 -m venv $(AURON_CACHE)/py
	$(PY)/pip install --quiet --disable-pip-version-check -r testdata/requirements.txt

lint: python
	$(GOLANGCI) version 2>/dev/null | grep -q '$(GOLANGCI_VERSION:v%=%) ' || \
		GOBIN=$(dir $(GOLANGCI)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	go vet ./...
	$(GOLANGCI) run $(PACKAGES)
	$(PY)/ruff check .
	$(PY)/ruff format --check .
	$(PY)/mypy

e2e: build python
	$(PY)/pytest testdata/e2e/writers
	testdata/e2e/spark/run
	testdata/e2e/storage/run

bench: build python
	$(PY)/pip install --quiet --disable-pip-version-check -r testdata/bench/requirements.txt
	$(PY)/python testdata/bench/scan.py $(AURON) $(AURON_CACHE)/bench $(BENCH_FLAGS)

bench-jobs: build python
	$(PY)/python testdata/bench/jobs.py $(AURON) $(AURON_CACHE)/bench

bench-storage: build python
	testdata/e2e/storage/install
	$(PY)/python testdata/bench/storage.py $(AURON)
