package pqarrow

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/thriftlite/format"
)

// footerKeys are a file's key-value metadata. Each goes both into the footer and
// into ARROW:schema, as pyarrow looks in one place or the other.
type footerKeys struct {
	declared *arrow.Schema
	given    []format.KeyValue // by the user, in order
	hint     string            // of declared; empty if none is written
	int96    bool
	renamed  bool // whether created_by is the user's
}

// start fails now on a schema that could not be encoded at the end.
func (f *footerKeys) start(declared *arrow.Schema, o *WriteOptions) (err error) {
	f.declared, f.int96, f.renamed = declared, o.Int96, o.CreatedBy != ""
	if !o.SkipArrowSchema {
		f.hint, err = arrowschema.Encode(declared)
	}
	for _, key := range slices.Sorted(maps.Keys(o.Metadata)) {
		err = cmp.Or(err, f.set(key, o.Metadata[key]))
	}
	return err
}

func (f *footerKeys) set(key, value string) error {
	if key == arrowschema.HintKey || key == arrowschema.WriterKey {
		return fmt.Errorf("the metadata key %s is the writer's own", key)
	}
	f.given = withPair(f.given, key, value)
	return nil
}

func withPair(pairs []format.KeyValue, key, value string) []format.KeyValue {
	if i := slices.IndexFunc(pairs, func(kv format.KeyValue) bool { return kv.Key == key }); i >= 0 {
		pairs[i].Value = format.Some(value)
		return pairs
	}
	return append(pairs, format.KeyValue{Key: key, Value: format.Some(value)})
}

// finish returns the schema's keys, made to fit a file of so many rows, and the user's.
func (f *footerKeys) finish(rows int64) (pairs []format.KeyValue, err error) {
	inherited := metadata.OfFile(f.declared, rows, f.int96)
	for i, key := range inherited.Keys() {
		pairs = append(pairs, format.KeyValue{Key: key, Value: format.Some(inherited.Values()[i])})
	}
	for _, kv := range f.given {
		pairs = withPair(pairs, kv.Key, kv.Value.Value)
	}
	if hint := f.hint; hint != "" {
		if f.given != nil || !inherited.Equal(f.declared.Metadata()) {
			hint, err = f.hintWith(pairs)
		}
		pairs = withPair(pairs, arrowschema.HintKey, hint)
	}
	if f.renamed {
		pairs = withPair(pairs, arrowschema.WriterKey, createdBy())
	}
	return pairs, err
}

func (f *footerKeys) hintWith(pairs []format.KeyValue) (string, error) {
	var keys, values []string
	for _, kv := range pairs {
		keys, values = append(keys, kv.Key), append(values, kv.Value.Value)
	}
	metadata := arrow.NewMetadata(keys, values)
	return arrowschema.Encode(arrow.NewSchema(f.declared.Fields(), &metadata))
}

// createdBy names this build of Chevron, in the form that parquet-java parses.
var createdBy = sync.OnceValue(func() string {
	var version string
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
			if module.Path == "github.com/chevron/chevron" {
				version = module.Version
			}
		}
	}
	return describeBuild(version)
})

// describeBuild takes a module's version, which names a commit unless it is a release.
func describeBuild(version string) string {
	release, commit := "0.0.0", "unknown"
	if match := regexp.MustCompile(`^v(\d+\.\d+\.\d+)(?:-.*-([0-9a-f]{12}))?`).FindStringSubmatch(version); match != nil {
		if release, commit = match[1], match[2]; commit == "" {
			commit = "v" + release
		}
	}
	return "chevron version " + release + " (build " + commit + ")"
}
