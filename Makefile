SHELL := bash
.SHELLFLAGS := -euo pipefail -c

# With cgo, kpt links a WebAssembly runtime that pkgvar does not use.
export CGO_ENABLED ?= 0

CONTROLLER_GEN_VERSION := v0.20.1
GOLANGCI_LINT_VERSION := v2.12.2
CONTROLLER_GEN := bin/tools/controller-gen-$(CONTROLLER_GEN_VERSION)
GOLANGCI_LINT := bin/tools/golangci-lint-$(GOLANGCI_LINT_VERSION)
GENERATED := api config/crd/bases config/schemas
FAULT_SEEDS ?= 10000
PACKAGES ?= ./...
# The code that shares memory between goroutines, and the tests that run the controller as a process.
RACE_PACKAGES := ./controllers/... ./internal/controller/... ./internal/cli/fleet ./internal/porch ./test/cli ./test/e2e ./test/sets

.PHONY: help demo build quick test test-race test-rest faults containers bench lint generate check-generated dist

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' Makefile

demo: ## Run the bundled example, with no cluster
	go build -o bin/ ./cmd/pkgvar
	hack/demo.sh

build: ## Write pkgvar and pkgvar-controller to bin/
	go build -o bin/ ./cmd/...

quick: ## Run the tests that need no server
	go test $(TESTFLAGS) $$(go list ./api/... ./cmd/... ./hack/... ./internal/... ./pkg/... | grep -v /internal/controller/objects)

# One package at a time, because several start a kube-apiserver of their own.
test: ## Run all tests; fetches kube-apiserver, etcd and helm if need be
	assets=$$(hack/tools.sh kube); helm=$$(hack/tools.sh helm); PATH=$$PATH:$$helm KUBEBUILDER_ASSETS=$$assets go test -p 1 -timeout 30m $(TESTFLAGS) $(PACKAGES)

test-race: ## Run the concurrent packages' tests, and the controller, with the race detector; needs a C compiler
	$(MAKE) --no-print-directory test CGO_ENABLED=1 TESTFLAGS='-race $(TESTFLAGS)' PACKAGES='$(RACE_PACKAGES)'

test-rest: ## Run the tests that test-race leaves out
	$(MAKE) --no-print-directory test PACKAGES="$$(go list ./... | grep -vxFf <(go list $(RACE_PACKAGES)) | xargs)"

faults: ## Run the fault test on FAULT_SEEDS seeds
	FAULT_SEEDS=$(FAULT_SEEDS) go test -count 1 -timeout 0 ./test/faults

containers: ## Test container functions and the controller's image; needs podman
	assets=$$(hack/tools.sh kube); KUBEBUILDER_ASSETS=$$assets PKGVAR_TEST_CONTAINERS=1 go test -count 1 -timeout 30m $(TESTFLAGS) ./test/containers

bench: ## Measure the CLI and the controller on large fleets
	assets=$$(hack/tools.sh kube); KUBEBUILDER_ASSETS=$$assets go test -run '^$$' -bench . -benchtime 1x -timeout 0 ./test/bench

# golangci-lint caches findings by content but with absolute paths. A cache filled at another path
# reports that checkout's files, and misses their nolint comments once it is gone.
lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint
	go vet ./...
	GOLANGCI_LINT_CACHE="$$PWD/bin/lint-cache/$$(pwd | cksum | cut -d ' ' -f 1)" $(GOLANGCI_LINT) run ./...

generate: $(CONTROLLER_GEN) ## Regenerate DeepCopy, the CRDs and the JSON schemas
	$(CONTROLLER_GEN) object paths=./api/...
	$(CONTROLLER_GEN) crd paths='./api/v1alpha1;./api/v1alpha2/...' output:crd:dir=config/crd/bases
	go run ./hack/schemas config/crd/bases config/schemas

check-generated: $(CONTROLLER_GEN) ## Fail if a generated file is stale
	@sums() { find $(GENERATED) -type f -exec cksum {} + | sort -k 3; }; \
	before=$$(sums); $(MAKE) --no-print-directory generate; \
	diff <(echo "$$before") <(sums) || { echo "generated files were stale: commit the result of 'make generate'" >&2; exit 1; }

dist: ## Write release archives to dist/
	hack/dist.sh

$(CONTROLLER_GEN):
	GOBIN=$(CURDIR)/bin/tools go install sigs.k8s.io/controller-tools/cmd/controller-gen@$(CONTROLLER_GEN_VERSION)
	mv bin/tools/controller-gen $@

$(GOLANGCI_LINT):
	GOBIN=$(CURDIR)/bin/tools go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(GOLANGCI_LINT_VERSION)
	mv bin/tools/golangci-lint $@
