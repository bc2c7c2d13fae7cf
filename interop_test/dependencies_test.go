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
		internal/fault internal/cast internal/guard internal/bitpack internal/bitmap internal/vector internal/rows
		internal/atomicfile internal/crypt
		thriftlite thriftlite/format internal/createdby
		internal/snappy codecs
		pages/encoding
		stats
		pages pages/envelope internal/forge
		internal/fetch
		pqarrow/store`)
	core = strings.Fields(`
		internal/recycle internal/arrays internal/arrowtest internal/arrowschema/flatbuf internal/arrowschema internal/ipcfile
		internal/schema internal/assemble internal/filter internal/scan
		internal/shred internal/encode
		pqarrow
		internal/verify
		pqarrow/dataset`)
	remoteStores = strings.Fields(`pqarrow/httpstore pqarrow/s3store`)
	flight       = strings.Fields(`pqarrow/pqflight`)
	command      = strings.Fields(`internal/render cmd/chevron`)

	packageOrder = slices.Concat(belowArrow, core, remoteStores, flight, command)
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
		arrowModule:                           slices.Concat(core, flight, command),
		arrowModule + "/v18/parquet":          command, // For the variant decoder.
		arrowModule + "/v18/arrow/compute":    command,
		arrowModule + "/v18/arrow/extensions": command,
		"google.golang.org/grpc":              {"pqarrow/pqflight", "cmd/chevron"},
		"github.com/aws":                      {"pqarrow/s3store", "cmd/chevron"},
		"github.com/spf13":                    command,
		"github.com/mattn/go-runewidth":       command,
		"golang.org/x/term":                   command,
		"github.com/google/go-cmp":            {"internal/guard", "internal/arrowtest"},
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
