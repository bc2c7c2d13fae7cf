# The peers and the tools are installed outside the checkout.
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/chevron
PEERS := $(or $(CHEVRON_PEERS),$(CACHE))

ENGINE_PACKAGES := python=3.13 pyarrow=25 polars=1.44 python-duckdb=1.5 pandas numpy ruff=0.16 mypy=1.20
# Flight is packaged for pyarrow up to 23, and Spark needs Java 17.
SPARK_PACKAGES := python=3.12 pyspark=4.1 pyarrow=23 libarrow-flight pandas openjdk=17 rclone
# More writers for the test of statistics. DataFusion is packaged for Python up to 3.12.
WRITER_PACKAGES := python=3.12 datafusion=44 deltalake=1.5 fastparquet=2025.12 pyarrow pandas
# pyiceberg, and the emulators of Google's and Azure's storage. Azurite needs Node.js 22.
LAKE_PACKAGES := python=3.13 pyiceberg=0.11 pyarrow=25 sqlalchemy nodejs=22
AZURITE_VERSION := 3.37.0
FAKE_GCS_VERSION := v1.56.1
INSTALL := micromamba create --quiet --yes --override-channels --channel conda-forge --prefix

LINTER_VERSION := 2.12.2
LINTER := $(CACHE)/golangci-lint-$(LINTER_VERSION)/bin/golangci-lint
APIDIFF_VERSION := v0.0.0-20261211212107-2c960c75c82f
APIDIFF := $(CACHE)/apidiff-$(APIDIFF_VERSION)/apidiff

PUBLIC := thriftlite thriftlite/format codecs stats pages pages/encoding pages/envelope \
	pqarrow pqarrow/dataset pqarrow/store pqarrow/httpstore pqarrow/s3store pqarrow/blobstore pqarrow/pqflight \
	pqarrow/verify pqarrow/diff pqarrow/sorter pqarrow/rewrite pqarrow/pqstruct
baseline = .ci/api/$(subst /,-,$(1)).export

FUZZTIME ?= 30s
VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64

.PHONY: test race peers tools interop lint api api-baseline bench generate fuzz heavy dist

# Needs only Go.
test:
	go test ./...

race:
	go test -race ./...

# Installs pyarrow, Polars, DuckDB, Spark, three more writers, pyiceberg and two emulators. Needs micromamba.
peers: $(addprefix $(PEERS)/,peers/bin/python spark/bin/python writers/bin/python lake/bin/azurite-blob lake/bin/fake-gcs-server)

$(PEERS)/peers/bin/python:
	$(INSTALL) "$(PEERS)/peers" $(ENGINE_PACKAGES)

$(PEERS)/spark/bin/python:
	$(INSTALL) "$(PEERS)/spark" $(SPARK_PACKAGES)

$(PEERS)/writers/bin/python:
	$(INSTALL) "$(PEERS)/writers" $(WRITER_PACKAGES)

$(PEERS)/lake/bin/python:
	$(INSTALL) "$(PEERS)/lake" $(LAKE_PACKAGES)

$(PEERS)/lake/bin/azurite-blob: | $(PEERS)/lake/bin/python
	PATH="$(@D):$$PATH" npm install --global --prefix "$(PEERS)/lake" --ignore-scripts --no-audit --no-fund --loglevel error azurite@$(AZURITE_VERSION)

$(PEERS)/lake/bin/fake-gcs-server: | $(PEERS)/lake/bin/python
	GOBIN="$(@D)" go install github.com/fsouza/fake-gcs-server@$(FAKE_GCS_VERSION)

# Live tests against the peers. PARQUET_TEST_DATA adds those of apache/parquet-testing.
interop: peers
	CHEVRON_PEERS="$(PEERS)" go test -count=1 -timeout=30m ./interop_test/... $(ARGS)

tools: $(LINTER) $(APIDIFF)

$(LINTER):
	$(INSTALL) "$(CACHE)/golangci-lint-$(LINTER_VERSION)" golangci-lint=$(LINTER_VERSION)

$(APIDIFF):
	GOBIN="$(@D)" go install golang.org/x/exp/cmd/apidiff@$(APIDIFF_VERSION)

# The assembly generator, the drivers of other Go libraries and the Iceberg example are modules of their own.
lint: $(LINTER) $(PEERS)/peers/bin/python
	! gofmt -l . | grep .
	go vet ./...
	GOGC=300 "$(LINTER)" run
	cd internal/kernels/asmgen && "$(LINTER)" run
	cd interop_test/gowriters && "$(LINTER)" run
	cd interop_test/parquetgo && "$(LINTER)" run
	cd examples/iceberg && "$(LINTER)" run
	"$(PEERS)/peers/bin/ruff" check
	"$(PEERS)/peers/bin/mypy" $$(git ls-files '*.py')

# Fails on a change that would break a user of the baseline's API.
api: $(PUBLIC:%=api/%)

api/%: $(APIDIFF)
	@broken=$$("$(APIDIFF)" -incompatible $(call baseline,$*) ./$*) && \
		echo "$*: $${broken:-compatible}" && test -z "$$broken"

# Takes today's API as the baseline. -trimpath keeps local paths out of it.
api-baseline: $(PUBLIC:%=api-baseline/%)

api-baseline/%: $(APIDIFF)
	@mkdir -p .ci/api
	GOFLAGS=-trimpath "$(APIDIFF)" -w $(call baseline,$*) ./$*

# `make bench ARGS=-help` lists the flags.
bench: $(PEERS)/peers/bin/python
	CHEVRON_PEERS="$(PEERS)" go run ./interop_test/bench $(ARGS)

generate:
	go generate ./...

# Runs every fuzz target for FUZZTIME.
fuzz:
	@set -e; for package in $$(go list ./...); do \
		tests=$$(go test -list '^Fuzz' $$package); \
		for target in $$(echo "$$tests" | grep '^Fuzz'); do \
			echo "$$package $$target"; \
			go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 10x $$package; \
		done; \
	done

# Adds the tests that take minutes and gigabytes.
heavy:
	go test -tags heavy -p 1 -timeout=2h ./...

# Builds an archive of the command for each platform, in dist/. The tag leaves out a gRPC
# transport of Google's SDK that we never use.
dist:
	@set -e; for platform in $(PLATFORMS); do \
		name=chevron-$(VERSION)-$${platform%/*}-$${platform#*/}; \
		CGO_ENABLED=0 GOOS=$${platform%/*} GOARCH=$${platform#*/} \
			go build -trimpath -tags disable_grpc_modules -ldflags "-s -w -X main.version=$(VERSION)" -o dist/$$name/ ./cmd/chevron; \
		cp LICENSE README.md dist/$$name; \
		tar -C dist -czf dist/$$name.tar.gz $$name; \
		rm -r dist/$$name; \
		echo dist/$$name.tar.gz; \
	done
