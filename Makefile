GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
RUFF_VERSION := 0.17.8
MYPY_VERSION := 2.5.0
PYTHON_LINTERS := bin/ruff-$(RUFF_VERSION)-mypy-$(MYPY_VERSION)

.PHONY: build dist docs setup-ocr test test-integration lint eval bench bench-peers bench-searchable examples clean

build: ## Build bin/vlmocr
	go build -o bin/vlmocr ./cmd/vlmocr

dist: ## Build a release archive in dist/; TARGET=windows/amd64 or linux/arm64 cross-compiles
	scripts/dist.sh dist $(TARGET)

docs: ## Write docs/commands.md again
	go run ./internal/cli/gendocs > docs/commands.md

setup-ocr: build ## Install ONNX Runtime and pull the OCR models; DEVICE=cuda takes the GPU build
	scripts/setup-ocr.sh $(DEVICE)
	bin/vlmocr models pull

# Without atexit_sleep_ms, each process that a test starts lingers for a second. Vetting is left to lint.
test: ## Run the tests that need only Go and a C compiler
	GORACE=atexit_sleep_ms=0 go test -race -vet=off ./...

test-integration: ## Run the slow tier, which installs and starts real servers and engines
	scripts/test-integration.sh

lint: $(GOLANGCI_LINT) $(PYTHON_LINTERS) ## Run golangci-lint, go vet, ruff, mypy and, if it is installed, shellcheck
	$(GOLANGCI_LINT) run --build-tags integration ./...
	go vet -tags integration ./...
	$(PYTHON_LINTERS)/bin/ruff check --no-cache .
	$(PYTHON_LINTERS)/bin/mypy --strict --ignore-missing-imports --cache-dir /dev/null benchmarks/peers benchmarks/olmbench
	@if command -v shellcheck >/dev/null; then shellcheck scripts/*.sh .ci/run; else echo "shellcheck is not installed: scripts not checked"; fi

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

$(PYTHON_LINTERS):
	python3 -m venv $@ && $@/bin/python -m pip install --quiet ruff==$(RUFF_VERSION) mypy==$(MYPY_VERSION) || { rm -rf $@; exit 1; }

eval: build ## Score every set under CORPUS=DIR; FLAGS replaces --offline, and OUT=DIR keeps the Markdown
	OUT="$(OUT)" scripts/eval.sh "$(CORPUS)" $(FLAGS)

bench: ## Run the Go benchmarks
	go test -run '^$$' -bench . -timeout 30m ./benchmarks

bench-peers: build ## Time other converters beside bin/vlmocr on CORPUS=DIR; FLAGS=-ocr compares OCR
	scripts/bench-peers.sh "$(CORPUS)" $(FLAGS)

bench-searchable: build ## Check searchable PDFs, beside OCRmyPDF's, on CORPUS=DIR
	scripts/bench-searchable.sh "$(CORPUS)" $(FLAGS)

examples: ## Write the sample documents again
	go run ./examples/generate examples

clean:
	rm -rf bin dist out
