# `make build`, `make demo` and `make test` need only Go. The other targets run the programs
# that scripts/install-tools puts in $(AIRGAP_TOOLS).
export AIRGAP_TOOLS ?= $(HOME)/.cache/airgap-tools
TESTFLAGS ?=
PREFIX ?= /usr/local
DIST ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 collection
COMMIT ?= $(shell git describe --always --dirty --abbrev=40 --exclude='*' 2>/dev/null)
# airgap runs no plugin. Without Go's loader of them, programs are smaller, and tests link several times as fast.
export TAGS = kustomize_disable_go_plugin_support
LDFLAGS = -s -w -X github.com/airgap-tools/airgap/internal/command.commit=$(COMMIT)

.PHONY: build demo test race lint e2e clean
.PHONY: bench fuzz install dist docs docs-check vuln

build:
	CGO_ENABLED=0 go build -tags $(TAGS) -trimpath -ldflags "$(LDFLAGS)" -o bin/airgap ./cmd/airgap

demo:
	@echo "Compiling airgap. The first time, that takes a few minutes."
	@$(MAKE) --no-print-directory --silent build
	@go run ./examples/demo bin/airgap

test:
	go test -tags $(TAGS) $(TESTFLAGS) ./...

# Transfers have most of the concurrency. `make test TESTFLAGS=-race` tries all the rest too, and takes much longer.
race:
	CGO_ENABLED=1 go test -race ./mirror ./mirror/internal/archive ./mirror/internal/registry

# The linter's cache holds absolute paths, so one that is shared with another checkout gives wrong findings.
lint:
	go vet -tags e2e ./...
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/lint-cache" PATH="$$PATH:$(AIRGAP_TOOLS)/main/bin" golangci-lint run

e2e: build
	go test -tags e2e -count=1 -timeout 15m $(TESTFLAGS) ./e2e/...

# In a network namespace with no way out, since oc reaches for the internet unasked. BENCH=-h lists the options.
bench: build
	go build -o bin/bench ./bench
	PATH="$$PATH:/usr/sbin:$(AIRGAP_TOOLS)/openshift/bin:$(AIRGAP_TOOLS)/main/bin" unshare --map-root-user --net sh -c 'ip link set lo up && exec bin/bench $(BENCH)'

fuzz:
	go test -run '^$$' -fuzz FuzzLocator -fuzztime 1m -fuzzminimizetime 10x ./internal/yamldoc
	go test -run '^$$' -fuzz FuzzReader -fuzztime 1m -fuzzminimizetime 10x ./mirror/internal/archive
	go test -run '^$$' -fuzz FuzzApply -fuzztime 1m -fuzzminimizetime 10x ./mirror/internal/delta
	go test -run '^$$' -fuzz FuzzContent -fuzztime 1m -fuzzminimizetime 10x ./mirror/internal/archive

to = $(DESTDIR)$(PREFIX)
install: build
	mkdir -p "$(to)/bin" "$(to)/share/bash-completion/completions" "$(to)/share/zsh/site-functions" "$(to)/share/fish/vendor_completions.d"
	install -m 755 bin/airgap "$(to)/bin/airgap"
	bin/airgap manual "$(to)/share/man/man1"
	bin/airgap completion bash >"$(to)/share/bash-completion/completions/airgap"
	bin/airgap completion zsh >"$(to)/share/zsh/site-functions/_airgap"
	bin/airgap completion fish >"$(to)/share/fish/vendor_completions.d/airgap.fish"

dist: build
	LDFLAGS="$(LDFLAGS)" packaging/dist $(DIST)

docs: build
	bin/airgap manual >docs/commands.md

docs-check: build
	@bin/airgap manual | diff -u docs/commands.md - || { echo "docs/commands.md is out of date; run 'make docs'" >&2; exit 1; }

# This needs the Go vulnerability database: the public one, or a copy named with VULNDB=file:///DIR.
vuln:
	go run golang.org/x/vuln/cmd/govulncheck@v1.10.0 $(if $(VULNDB),-db "$(VULNDB)") ./cmd/airgap

clean:
	rm -rf bin dist
