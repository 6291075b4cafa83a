MODULES = $(shell go list -m -f '{{.Dir}}')
TS_CLIENTS = tests/clients/typescript
PLATFORMS = darwin-amd64 darwin-arm64 linux-amd64 linux-arm64 windows-amd64 windows-arm64
VERSION = $(shell sed -n 's/^const Version = "\(.*\)"/\1/p' pkg/service/*.go)
DIST = dist
FUZZTIME = 100000x
# A module outside the workspace, which only the benchmark runs.
RIVER_PEER = tests/bench/river
RELEASES = tests/release/testdata
# What it takes to build a release's binaries.
RELEASE_SOURCE = go.work go.work.sum client cmd migrations pkg services tests/go.mod tests/go.sum \
	':!*_test.go' ':!*/testdata/*' ':!*/queries/*'
# The packages whose tests write files. Naming them spares linking every other package's tests.
GENERATING_PACKAGES = $(sort $(dir $(shell grep -rl --include='*_test.go' '^func TestGenerated' ./cmd ./pkg ./services ./tests)))
# A digest of all that differs from the last commit. Go itself updates go.work.sum now and then.
CHECKOUT_STATE = { git status --porcelain -- ':!go.work.sum'; git diff -- ':!go.work.sum'; } | git hash-object --stdin
# In a pattern rule whose stem is a platform.
RELEASE_BUILD = CGO_ENABLED=0 GOOS=$(word 1,$(subst -, ,$*)) GOARCH=$(word 2,$(subst -, ,$*)) go build -trimpath -ldflags '-s -w'
GO_TEST = go test -count=1 -parallel 6 -timeout 30m $(if $(RACE),-race)
# Each tool is pinned by a module of its own under tools/, outside the workspace.
INSTALL_TOOL = GOWORK=off CGO_ENABLED=0 GOBIN=$(CURDIR)/bin go -C $(<D) install tool && touch $@

.PHONY: help build release-cli dist install test test-deploy test-s3 test-browser test-clients test-faults
.PHONY: test-a2a upgrade-dump keep-release record-calls screenshots bench
.PHONY: test-oauth test-sdks fuzz
.PHONY: generate lint check-generated check-protos check-breaking check-platforms check-modules tidy

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / { printf "%-16s %s\n", $$1, $$2 }' Makefile

build: ## Build replyslip and the four services into bin/
	CGO_ENABLED=0 go build -trimpath -o bin/ ./cmd/replyslip $(wildcard ./services/*/cmd/*)

release-cli: $(PLATFORMS:%=release-cli-%) ## Build the CLI for every platform into bin/cli/, where a relay in bin/ offers them

release-cli-%:
	$(RELEASE_BUILD) -o bin/cli/replyslip-$*$(if $(filter windows-%,$*),.exe) ./cmd/replyslip

dist: $(PLATFORMS:%=archive-%) ## Write an archive per platform, and SHA256SUMS, into dist/
	cd "$(DIST)" && $(if $(shell command -v sha256sum),sha256sum,shasum -a 256) $(PLATFORMS:%=replyslip-$(VERSION)-%.tar.gz) >SHA256SUMS

# The services' own binaries are for Linux.
binaries-%:
	$(RELEASE_BUILD) -o "$(DIST)/replyslip-$(VERSION)-$*/" ./cmd/replyslip $(if $(filter linux-%,$*),$(wildcard ./services/*/cmd/*))

archive-%: binaries-%
	cp -R LICENSE README.md .env.example docs "$(DIST)/replyslip-$(VERSION)-$*"
	cd "$(DIST)" && tar -czf replyslip-$(VERSION)-$*.tar.gz replyslip-$(VERSION)-$* && rm -r replyslip-$(VERSION)-$*

install: ## Install replyslip into Go's bin folder
	CGO_ENABLED=0 go install -trimpath ./cmd/replyslip
	@echo "Installed $$(go list -f '{{.Target}}' ./cmd/replyslip)"

test: $(if $(shell command -v npm),$(TS_CLIENTS)/node_modules examples/typescript/node_modules) ## Run the tests, on a Postgres that they start; RACE=1 adds the race detector
	$(GO_TEST) $$(go list work | grep -v -e /tests/a2a -e /tests/browser -e /tests/deploy -e /tests/faults -e /tests/oauth -e /tests/sdks)

test-deploy: ## Check Compose, the Kubernetes manifests, the archives, backups and upgrades
	$(GO_TEST) ./tests/deploy

test-s3: ## Run the tests of files again, with their bytes in a real S3 server
	go run ./tests/seaweed/with sh -c "$(GO_TEST) -tags s3 ./services/tasks/internal/file... \
		&& $(GO_TEST) -tags s3 ./tests/e2e -run 'File|Upload|Download'"

test-browser: $(TS_CLIENTS)/node_modules ## Drive the dashboard in Chromium
	$(GO_TEST) ./tests/browser

test-a2a: tests/clients/a2a/node_modules ## Run the A2A protocol's test kit, and the official JavaScript SDK
	$(GO_TEST) ./tests/a2a

test-clients: tests/clients/agents/node_modules ## Drive the real Claude Code, Codex and opencode in tmux
	go test -count=1 -timeout 20m -tags clients ./tests/terminal/...

test-sdks: ## Convert the compact tools with the real SDKs of OpenAI and Google
	$(GO_TEST) ./tests/sdks

# Each test runs a browser or a large client, so few run at once.
test-oauth: $(TS_CLIENTS)/node_modules tests/clients/agents/node_modules tests/clients/oauth/node_modules ## Sign outside clients in with OAuth
	$(GO_TEST) -parallel 2 ./tests/oauth

test-faults: ## As root, break things under load and check that nothing is lost; ARGS='-tasks 100000 -faults 200 -seed 7' runs long
	go test -count=1 -v -timeout 0 $(if $(RACE),-race) ./tests/faults $(ARGS)

# Go fuzzes one target at a time.
fuzz: ## Fuzz each parser for FUZZTIME; FUZZ=Cron picks targets by a part of their names
	@set -e; grep -rE --include='*_test.go' --exclude-dir=node_modules '^func Fuzz[A-Za-z]*$(FUZZ)' client cmd pkg services | \
	sed -E 's|/[^/]*:func ([A-Za-z0-9]*).*| \1|' | sort | while read -r package target; do \
		echo "$$package $$target"; go test "./$$package" -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $(ARGS); done

upgrade-dump: ## Keep a populated database of this version, which later versions are tested on
	go test -count=1 ./tests/deploy -run '^TestDumpAndRestore$$' -keep-dump

keep-release: bin/buf ## Keep the source and the protos of a release, as in RELEASE=0.1.0 COMMIT=277823d
	@test -n "$(RELEASE)" -a -n "$(COMMIT)" || { echo "Set RELEASE and COMMIT"; exit 1; }
	mkdir -p $(RELEASES)/$(RELEASE)
	git archive -o $(RELEASES)/$(RELEASE)/source.tar $(COMMIT) $(RELEASE_SOURCE)
	bzip2 -9 -f $(RELEASES)/$(RELEASE)/source.tar
	bin/buf build --exclude-source-info -o $(RELEASES)/$(RELEASE)/protos.binpb \
		"$$(git rev-parse --git-common-dir)#format=git,ref=$$(git rev-parse $(COMMIT))"

record-calls: ## Record 0.1.0's replies to the script in tests/release, which later versions must repeat
	go test -count=1 ./tests/release -run '^TestTheRecordingIsComplete$$' -record

screenshots: $(TS_CLIENTS)/node_modules ## Photograph every page of the dashboard into bin/screenshots/, and renew the README's
	mkdir -p bin/screenshots docs/images
	SCREENSHOTS=$(CURDIR)/bin/screenshots go test -count=1 ./tests/browser
	cp bin/screenshots/overview-light.png docs/images/overview.png
	cp bin/screenshots/task-light.png docs/images/task.png
	cp bin/screenshots/approval.png docs/images/approval.png

bench: ## Measure task cycles against the Postgres floor
	go run ./tests/bench $(ARGS)

# The operations need the protos' Go code, and grpc-gateway's handlers need the operations' routes. So buf runs twice.
generate: bin/buf bin/protoc-gen-go bin/sqlc ## Regenerate the gRPC code, the routes, the queries and the reference pages
	bin/buf generate
	go run ./services/gateway/internal/generate
	bin/buf generate
	bin/sqlc generate
	UPDATE_DOCS=1 go test -count=1 -run '^TestGenerated' $(GENERATING_PACKAGES)

# golangci-lint's cache holds absolute paths: shared between checkouts, it reports on files that are gone.
lint: export GOLANGCI_LINT_CACHE = $(CURDIR)/bin/lint-cache
lint: bin/buf bin/golangci-lint $(TS_CLIENTS)/node_modules ## Run go vet, golangci-lint, buf lint and tsc
	go vet -tags clients,s3 work
	bin/golangci-lint run --build-tags clients,s3 $(addsuffix /...,$(MODULES))
	cd $(RIVER_PEER) && GOWORK=off $(CURDIR)/bin/golangci-lint run
	bin/buf lint
	bin/buf format --diff --exit-code
	$(TS_CLIENTS)/node_modules/.bin/tsc --project $(TS_CLIENTS)

check-generated: ## Fail if generating changes anything
	@set -e; before=$$($(CHECKOUT_STATE)); $(MAKE) generate; after=$$($(CHECKOUT_STATE)); \
	test "$$before" = "$$after" || { git status --short; echo "Generated files were stale: commit the new ones"; exit 1; }

check-protos: bin/buf bin/protoc-gen-go ## Fail if the gRPC code is stale
	bin/buf generate
	@test -z "$$(git status --porcelain pkg/gen)" || { git status --short pkg/gen; echo "The gRPC code is stale: run make generate"; exit 1; }

check-breaking: bin/buf ## Fail if the protos break those of a release
	@set -e; for image in $(RELEASES)/*/protos.binpb; do echo "$$image"; bin/buf breaking --against "$$image"; done

check-platforms: ## Compile the CLI for macOS and Windows
	GOOS=darwin GOARCH=arm64 go build -o /dev/null ./cmd/replyslip
	GOOS=windows GOARCH=amd64 go build -o /dev/null ./cmd/replyslip

check-modules: ## Build each module without the workspace, and check that it is tidy
	@set -e; for module in $(MODULES); do echo "$$module"; GOWORK=off go -C "$$module" build -o /dev/null ./...; GOWORK=off go -C "$$module" mod tidy -diff; done

tidy: ## Tidy each module
	@set -e; for module in $(MODULES); do GOWORK=off go -C "$$module" mod tidy; done

bin/buf: tools/buf/go.mod
	$(INSTALL_TOOL)
bin/protoc-gen-go: tools/gen/go.mod
	$(INSTALL_TOOL)
bin/sqlc: tools/sqlc/go.mod
	$(INSTALL_TOOL)
bin/golangci-lint: tools/lint/go.mod
	$(INSTALL_TOOL)

%/node_modules: %/package-lock.json
	cd $* && npm ci
	@touch $@
