# CONTRIBUTING.md tells what each target needs. None of them needs root.

# As a release is built, so that every target but race shares one compile.
export CGO_ENABLED := 0
export GOFLAGS := -trimpath

MODULES := . $(patsubst %/go.mod,%,$(shell git ls-files '*/go.mod'))
NESTED := $(filter-out .,$(MODULES))

.PHONY: build test lint race integration node-modules tidy snapshot release

build:
	go build -o build/ ./cmd/weatherwake

test:
	go test ./...

lint:
	set -e; for module in $(MODULES); do ( \
		cd $$module; \
		go mod tidy -diff; \
		go vet -tags integration ./...; \
		golangci-lint run --build-tags integration; \
	); done

# The detector needs cgo. The programs that tests build do not, and so come from the cache.
race:
	CGO_ENABLED=1 go test -race -vet=off -exec 'env CGO_ENABLED=0' ./...

# Only the packages that have tests behind the tag run again.
integration:
	git grep -l '^//go:build integration' -- '*.go' $(NESTED:%=':!%') | \
		xargs -n1 dirname | sort -u | sed 's|^|./|' | xargs go test -tags integration -timeout 20m -p 3
	set -e; for module in $(NESTED); do go test -C $$module -tags integration ./...; done

node-modules:
	set -e; for lock in $$(git ls-files '*/package-lock.json'); do \
		npm ci --prefix $$(dirname $$lock) --ignore-scripts --no-audit --no-fund --loglevel=error; \
	done

tidy:
	set -e; for module in $(MODULES); do go mod tidy -C $$module; done

# The archive, the package and the bundle for linux/amd64 alone, in dist/.
snapshot:
	ONLY_LINUX_AMD64=1 goreleaser release --clean --snapshot
	packaging/mcpb/server-json.sh

# The same for every platform, from a tagged commit. It publishes nothing.
release:
	goreleaser release --clean --skip=publish
	packaging/mcpb/server-json.sh
