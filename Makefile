GOLANGCI_LINT_VERSION := v2.15.0
GOLANGCI_LINT := bin/golangci-lint-$(GOLANGCI_LINT_VERSION)
VERSION := $(shell git describe --tags --always --dirty 2>/dev/null)

.PHONY: build setup-ocr test test-integration lint eval bench examples clean

build: ## Build bin/vlmocr
	go build -ldflags '-X vlmocr/internal/cli.version=$(VERSION)' -o bin/vlmocr ./cmd/vlmocr

setup-ocr: build ## Install ONNX Runtime and pull the OCR models; DEVICE=cuda takes the GPU build
	scripts/setup-ocr.sh $(DEVICE)
	bin/vlmocr models pull

# Without atexit_sleep_ms, each process that a test starts lingers for a second.
test: ## Run the tests that need only Go and a C compiler
	GORACE=atexit_sleep_ms=0 go test -race ./...

test-integration: ## Run the slow tier, which installs and starts real servers and engines
	scripts/test-integration.sh

lint: $(GOLANGCI_LINT) ## Run golangci-lint, go vet and, if it is installed, shellcheck
	$(GOLANGCI_LINT) run --build-tags integration ./...
	go vet -tags integration ./...
	@if command -v shellcheck >/dev/null; then shellcheck scripts/*.sh .ci/run; else echo "shellcheck is not installed: scripts not checked"; fi

$(GOLANGCI_LINT):
	GOBIN="$(CURDIR)/bin" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/golangci-lint $@

eval: build ## Score every set under CORPUS=DIR
	scripts/eval.sh "$(CORPUS)"

bench: ## Run the Go benchmarks
	go test -run '^$$' -bench . -benchtime 3x ./pipeline

examples: ## Write the sample documents again
	go run ./examples/generate examples

clean:
	rm -rf bin out
