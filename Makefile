# Tools and generated tables for the suites are kept here, outside the checkout.
export AURON_CACHE ?= $(HOME)/.cache/auron
export AURON := $(CURDIR)/bin/auron
export GOFLAGS += -trimpath

PY := $(AURON_CACHE)/py/bin
GOLANGCI := $(AURON_CACHE)/bin/golangci-lint
GOLANGCI_VERSION := v2.15.0
# Go's ./... leaves out testdata, where the generators are.
PACKAGES = ./... $(sort $(dir $(shell find ./testdata -name '*.go')))

VERSION ?= $(shell sed -n 's/^var release = "\(.*\)"/\1/p' cmd/auron/version.go)
RELEASE_BUILD = CGO_ENABLED=0 go build -ldflags '-s -w -X main.release=$(VERSION)'
# Without a PREFIX, auron goes where "go install" would put it.
BINDIR ?= $(if $(PREFIX),$(PREFIX)/bin,$(or $(shell go env GOBIN),$(firstword $(subst :, ,$(shell go env GOPATH)))/bin))
PLATFORMS ?= linux_amd64 linux_arm64 darwin_amd64 darwin_arm64
ARCHIVES = $(PLATFORMS:%=auron_$(VERSION)_%.tar.gz)

.PHONY: build install dist demo docs test race fuzz lint e2e python
.PHONY: bench bench-python bench-scan bench-paths bench-growth bench-jobs bench-sample bench-scale bench-profiles bench-storage

build:
	CGO_ENABLED=0 go build -o $(AURON) ./cmd/auron

install:
	$(RELEASE_BUILD) -o "$(DESTDIR)$(BINDIR)/auron" ./cmd/auron
	@echo "Installed $(DESTDIR)$(BINDIR)/auron"
	@case ":$$PATH:" in *":$(BINDIR):"*) ;; *) echo 'Add its folder to your PATH: export PATH="$(BINDIR):$$PATH"';; esac

dist: $(PLATFORMS:%=dist-%)
	cd dist && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(ARCHIVES) > checksums.txt

dist-%: FOLDER = auron_$(VERSION)_$*
dist-%: TARGET = GOOS=$(word 1,$(subst _, ,$*)) GOARCH=$(word 2,$(subst _, ,$*))
dist-%:
	rm -rf dist/$(FOLDER)
	$(TARGET) $(RELEASE_BUILD) -o dist/$(FOLDER)/auron ./cmd/auron
	cp -R LICENSE README.md CHANGELOG.md docs dist/$(FOLDER)
	$(TARGET) CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/auron | sort -u | \
		while read -r module dir; do \
			printf '\n===== %s\n\n' "$$module"; \
			find "$$dir" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -iname 'copying*' \) -exec cat {} +; \
		done > dist/$(FOLDER)/THIRD_PARTY_LICENSES
	tar -C dist -czf dist/$(FOLDER).tar.gz $(FOLDER)
	rm -r dist/$(FOLDER)

demo: build demo/orders
	bin/auron skew --key user_id demo/orders/

demo/orders:
	go run ./testdata/demo demo

docs: build demo/orders python
	AURON_UPDATE=1 $(PY)/pytest testdata/e2e/docs -k commands_in_pages
	$(PY)/python testdata/e2e/docs/picture.py

test:
	go test ./...

# The race detector needs a C compiler, and is slow, so it runs the tests that have concurrency.
race:
	CGO_ENABLED=1 go test -race ./sample/storage ./sample/prefetch ./sample/table ./sample/table/delta
	CGO_ENABLED=1 go test -race ./sample -run 'Workers|FirstError|RemotePieces'

FUZZTIME ?= 30s
fuzz:
	testdata/damage/fuzz $(FUZZTIME) $(FUZZ_FLAGS)

python:
	test -x $(PY)/pip || python3 -m venv $(AURON_CACHE)/py
	$(PY)/pip install --quiet --disable-pip-version-check -r testdata/requirements.txt

lint: python
	$(GOLANGCI) version 2>/dev/null | grep -q '$(GOLANGCI_VERSION:v%=%) ' || \
		GOBIN=$(dir $(GOLANGCI)) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_VERSION)
	go vet ./...
	GOOS=darwin GOARCH=arm64 CGO_ENABLED=0 go vet ./...
	$(GOLANGCI) run $(PACKAGES)
	$(PY)/ruff check .
	$(PY)/ruff format --check .
	$(PY)/mypy

e2e: build demo/orders python
	$(PY)/pytest testdata/e2e/writers testdata/e2e/html testdata/e2e/docs testdata/e2e/install
	testdata/e2e/spark/run
	testdata/e2e/storage/run

# A target that one misses does not keep the other from running.
bench:
	$(MAKE) --keep-going bench-scan bench-paths

bench-python: python
	$(PY)/pip install --quiet --disable-pip-version-check -r testdata/bench/requirements.txt

bench-scan: build bench-python
	$(PY)/python testdata/bench/scan.py $(AURON) $(AURON_CACHE)/bench $(BENCH_FLAGS)

bench-paths: build bench-python
	testdata/e2e/storage/install
	set -f; $(PY)/python testdata/bench/paths.py $(AURON) $(AURON_CACHE)/bench $(CASES)

bench-jobs: build python
	$(PY)/python testdata/bench/jobs.py $(AURON) $(AURON_CACHE)/bench

bench-sample: build python
	$(PY)/python testdata/bench/sampled.py $(AURON) $(AURON_CACHE)/bench

bench-scale: build python
	$(PY)/python testdata/bench/scale.py $(AURON) $(AURON_CACHE)/bench

bench-profiles: build python
	$(PY)/python testdata/bench/profiles.py $(AURON) $(AURON_CACHE)/bench

bench-growth: build bench-python
	$(PY)/python testdata/bench/growth.py $(AURON) $(AURON_CACHE)/bench

bench-storage: build python
	testdata/e2e/storage/install
	$(PY)/python testdata/bench/storage.py $(AURON)
