export CGO_ENABLED := 0
export PATH := $(CURDIR)/bin:$(PATH)

# docs/architecture.md says what these save. Every target has the same flags, so that all share one build cache.
# No inlining where little or none of the code runs. Storage's tag leaves out gRPC's service mesh.
SELDOM_RUN := go.temporal.io/server go.temporal.io/api cloud.google.com google.golang.org/api go.opentelemetry.io \
	github.com/aws github.com/olivere github.com/jackc github.com/lib/pq github.com/gocql github.com/go-sql-driver \
	github.com/gogo github.com/openai github.com/minio
export GOFLAGS := -tags=disable_grpc_modules -gcflags=all=-dwarf=false $(SELDOM_RUN:%='-gcflags=%/...=-dwarf=false -l') \
	$(shell go env GOFLAGS 2>/dev/null)

.PHONY: build bundle demo test test-busy test-waiting test-quick lint bench corpus cases load eval gallery stacks realapps dist dist-npm

OUT = bin/uidebug

# The compiler is a sixth faster when it collects less garbage.
build:
	GOGC=400 go build -ldflags='-s -w' -o "$(OUT)" ./cmd/uidebug

# The scripts that run in a page.
bundle:
	@scripts/provide tests
	node scripts/bundle.mjs

demo:
	@scripts/provide runtime
	@echo "Building uidebug. The first build takes some minutes."
	@$(MAKE) --no-print-directory build
	bin/uidebug demo

# These packages drive many browsers or services.
BUSY := ./cmd/uidebug ./internal/rules ./internal/audit ./internal/explain/verify
TEAM := ./test/team
WAITING := ./internal/session ./test/attach ./test/native ./test/review ./adapters/web/bidi
QUICK = $(filter-out $(shell go list $(BUSY) $(TEAM) $(WAITING)),$(shell go list ./...))

# A package that has not changed since it passed is not run again.
test-quick:
	@scripts/provide runtime tests service native
	@go test -vet=off $(QUICK)

# Two lanes share two cores: one of suites that keep them busy, and one of suites that mostly wait.
test:
	@scripts/provide runtime tests service native firefox shell
	@$(MAKE) --no-print-directory build
	@$(MAKE) --no-print-directory -j2 test-busy test-waiting

GO_TEST := go test -vet=off -p 1 -parallel 3 -count 1 -timeout 20m
NODE_TEST := node --test --test-concurrency=1
# Chromium's headless shell is its engine without its own window, and takes half the processor time. The suites that are
# about the browser itself use the whole of it, and so do all with UIDEBUG_CHROME=chromium.
IN_SHELL := PATH="$(CURDIR)/bin/shell:$$PATH"
SHELL_SCRIPTS := test/careless.test.mjs test/sources.test.mjs

test-busy:
	$(IN_SHELL) $(GO_TEST) $(BUSY)
	$(IN_SHELL) $(NODE_TEST) $(SHELL_SCRIPTS)

test-waiting:
	$(IN_SHELL) $(GO_TEST) $(TEAM)
	$(GO_TEST) $(WAITING)
	@$(GO_TEST) $(QUICK)
	$(NODE_TEST) $(filter-out $(SHELL_SCRIPTS),$(wildcard test/*.test.mjs))

# The linter's cache holds paths, so one that another checkout has filled reports that checkout's files.
lint:
	@scripts/provide tests linter
	GOLANGCI_LINT_CACHE="$(CURDIR)/bin/.lint-cache" golangci-lint run
	npx eslint .
	node scripts/bundle.mjs --check
	for project in $$(git ls-files '*tsconfig.json'); do npx tsc -p $$project || exit 1; done

bench:
	@scripts/provide runtime tests
	@$(MAKE) --no-print-directory build
	cd bench && npm install --no-package-lock && node awkward.mjs && node goal.mjs && node changed.mjs && node growth.mjs && node endurance.mjs && node peers.mjs && node axe.mjs
	go test -p 1 -run '^$$' -bench . -benchtime 5x ./internal/session ./internal/explain/verify
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 30m ./test/native ./cmd/uidebug

# For example: make corpus ARGS='--only mail-inbox', or make cases ARGS=bench/cases/safety.mjs
corpus:
	@scripts/provide runtime tests
	@$(MAKE) --no-print-directory build
	node bench/corpus/score.mjs --verify $(ARGS)

cases:
	@scripts/provide runtime tests
	@$(MAKE) --no-print-directory build
	node bench/cases/run.mjs $(ARGS)

load:
	@scripts/provide runtime service
	go test -run '^$$' -bench . -benchtime 1x -timeout 30m ./test/team

# Audits each page of widgets. `make test` only works them by steps.
gallery:
	@scripts/provide runtime tests
	@$(MAKE) --no-print-directory build
	node --test --test-reporter spec $(ARGS) test/gallery/audit.test.mjs

# Other people's apps call home, so they get a network with only loopback in it. It needs Linux.
realapps:
	@scripts/provide runtime tests realapps
	@$(MAKE) --no-print-directory build
	unshare --map-root-user --net sh -c 'ip link set lo up && node --test --test-reporter spec $(ARGS) test/realapps/*.test.mjs'

# Audits apps of our own on Next.js, SvelteKit, Nuxt and htmx. The frameworks call home too.
stacks:
	@scripts/provide runtime tests service
	@$(MAKE) --no-print-directory build
	cd test/realapps/stacks && npm ci
	unshare --map-root-user --net sh -c 'ip link set lo up && node --test --test-reporter spec $(ARGS) test/realapps/stacks/stacks.test.mjs'

# With no ARGS, it tries the scripted drivers.
# For example: OPENAI_BASE_URL=http://localhost:8080/v1 make eval ARGS='--model local --criteria'
eval:
	@scripts/provide runtime tests
	@$(MAKE) --no-print-directory build
	$(if $(ARGS),node bench/eval/run.mjs $(ARGS),node --test --test-reporter spec test/careless.test.mjs)

PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
dist:
	rm -rf dist
	for platform in $(PLATFORMS); do \
	  GOOS=$${platform%/*} GOARCH=$${platform#*/} GOFLAGS="$$GOFLAGS -trimpath" $(MAKE) build OUT=bin/$$platform/uidebug || exit 1; \
	done
	scripts/dist dist $(foreach platform,$(PLATFORMS),$(platform)=bin/$(platform)/uidebug)

# The npm packages of the archives in dist/.
VERSION ?= 0.0.0-dev
dist-npm: dist
	node scripts/dist-npm.mjs dist $(VERSION)
