package interop

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	module      = "github.com/chevron/chevron/"
	arrowModule = "github.com/apache/arrow-go"
)

// A package imports only packages on earlier lines, or earlier on its own.
var (
	belowArrow = strings.Fields(`
		internal/fault internal/uncleared internal/sizeclass internal/atomicfile internal/crypt internal/fetch internal/vector
		internal/kernels/cast internal/testkit/guard internal/kernels/bitpack internal/kernels/bitmap internal/kernels/vector internal/kernels/snappy
		thriftlite thriftlite/format internal/createdby
		codecs
		pages/encoding
		stats
		pages pages/envelope internal/testkit/forge
		pqarrow/store
		pqarrow/internal/option pqarrow/internal/friend pqarrow/internal/budget pqarrow/internal/cache pqarrow/internal/read/rows`)
	core = strings.Fields(`
		internal/arrowkit/arrays internal/arrowkit/arrowschema/flatbuf internal/arrowkit/arrowschema internal/arrowkit/metadata internal/arrowkit/ipcfile
		internal/testkit/arrowtest
		pqarrow/internal/recycle pqarrow/internal/schema pqarrow/internal/order
		pqarrow/internal/read/expr pqarrow/internal/read/eval pqarrow/internal/hive
		pqarrow/internal/read/assemble pqarrow/internal/read/prune pqarrow/internal/read/scan pqarrow/internal/read/query
		pqarrow/internal/write/journal pqarrow/internal/write/shred pqarrow/internal/write/encode
		pqarrow
		pqarrow/verify pqarrow/dataset pqarrow/diff pqarrow/sorter pqarrow/rewrite
		pqarrow/pqstruct/internal/tags pqarrow/pqstruct/internal/bridge pqarrow/pqstruct`)
	remoteStores = strings.Fields(`pqarrow/httpstore pqarrow/s3store pqarrow/blobstore`)
	service      = strings.Fields(`pqarrow/pqflight`)
	command      = strings.Fields(`cmd/chevron/internal/render cmd/chevron`)

	packageOrder = slices.Concat(belowArrow, core, remoteStores, service, command)
)

func TestPackagesImportOnlyThoseAboveThem(t *testing.T) {
	for name, dependencies := range listPackages(t, "Deps") {
		rank := slices.Index(packageOrder, name)
		if rank < 0 {
			t.Errorf("%s has no place in packageOrder", name)
			continue
		}
		for _, dependency := range dependencies {
			if ours, ok := strings.CutPrefix(dependency, module); ok && !slices.Contains(packageOrder[:rank], ours) {
				t.Errorf("%s imports %s, which is not above it", name, ours)
			}
		}
	}
}

func TestLibrariesAreLinkedOnlyWhereTheyBelong(t *testing.T) {
	linked := map[string][]string{
		arrowModule:                           slices.Concat(core, service, command, []string{"pqarrow/blobstore"}), // Azure's SDK has it.
		arrowModule + "/v18/parquet":          command,                                                              // For the variant decoder.
		arrowModule + "/v18/arrow/compute":    command,
		arrowModule + "/v18/arrow/extensions": command,
		"google.golang.org/grpc":              {"pqarrow/pqflight", "pqarrow/blobstore", "cmd/chevron"}, // Google's SDK has it.
		"gocloud.dev":                         {"pqarrow/blobstore", "cmd/chevron"},
		"cloud.google.com":                    {"pqarrow/blobstore", "cmd/chevron"},
		"github.com/Azure":                    {"pqarrow/blobstore", "cmd/chevron"},
		"github.com/aws":                      {"pqarrow/s3store", "cmd/chevron"},
		"github.com/spf13":                    command,
		"github.com/mattn/go-runewidth":       command,
		"golang.org/x/term":                   command,
		"github.com/google/go-cmp":            {"internal/testkit/guard", "internal/testkit/arrowtest"},
		"pgregory.net/rapid":                  nil,
		"github.com/mmcloughlin/avo":          nil,
	}
	for name, dependencies := range listPackages(t, "Deps") {
		for library, allowed := range linked {
			if !slices.Contains(allowed, name) && slices.ContainsFunc(dependencies, within(library)) {
				t.Errorf("%s links %s", name, library)
			}
		}
	}
}

func TestNoProductCodeUsesAnotherParquetLibrary(t *testing.T) {
	for name, dependencies := range listPackages(t, "Deps") {
		for _, library := range []string{"/v18/parquet/file", "/v18/parquet/pqarrow"} {
			if slices.Contains(dependencies, arrowModule+library) {
				t.Errorf("%s links %s", name, arrowModule+library)
			}
		}
	}
}

func TestNoPackageUsesCgo(t *testing.T) {
	for name, files := range listPackages(t, "CgoFiles") {
		if len(files) > 0 {
			t.Errorf("%s uses cgo in %s", name, files)
		}
	}
}

func within(library string) func(string) bool {
	return func(path string) bool { return strings.HasPrefix(path+"/", library+"/") }
}

// listPackages returns one of `go list`'s fields for each package of the product.
func listPackages(t *testing.T, field string) map[string][]string {
	t.Helper()
	list := exec.Command("go", "list", "-deps", "-f", `{{.ImportPath}} {{join .`+field+` " "}}`, "../...")
	list.Stderr = os.Stderr
	out, err := list.Output()
	check(t, err)
	packages := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		words := strings.Fields(line)
		if name, ok := strings.CutPrefix(words[0], module); ok && !within("interop_test")(name) {
			packages[name] = words[1:]
		}
	}
	if _, ok := packages["pqarrow"]; !ok {
		t.Fatalf("go list did not find pqarrow in:\n%s", out)
	}
	return packages
}
