package dataset_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

func TestAFieldThatAFileLacksIsNullWhateverItsSiblingsAre(t *testing.T) {
	for rows, sibling := range map[string]arrow.DataType{
		`[{"key": "k", "value": 1}]`: arrow.MapOf(text, int32s),
		`[[1], null]`:                arrow.ListOf(arrow.ListOf(int32s)),
		`[1, 2]`:                     arrow.FixedSizeListOf(2, int32s),
		`{"m": []}`:                  arrow.StructOf(col("m", arrow.MapOf(text, text))),
	} {
		old, young := arrow.StructOf(col("tags", sibling)), arrow.StructOf(col("x", int32s))
		d := openAll(t, fstest.MapFS{
			"1": fileOf(t, `{"s": {"tags": `+rows+`}, "l": [null, {"tags": `+rows+`}]}, {}`, col("s", old), col("l", arrow.ListOf(old))),
			"2": fileOf(t, `{"s": {"x": 5}, "l": [{"x": 6}]}`, col("s", young), col("l", arrow.ListOf(young))),
		})
		same(t, []string{`{"x":null}|[null,{"x":null}]`, "null|null", `{"x":5}|[{"x":6}]`}, rowsOf(t, d, read{Columns: []string{"s.x", "l.x"}}))
		answers, err := d.Aggregate(t.Context(), nil, asking(t, "count(s) count(s.x) max(s.x)")...)
		check(t, err)
		same(t, []string{"2|1|5"}, printRows(answers.Batch()))
	}
}

func TestLayersAreAlignedAcrossFilesThatLackThem(t *testing.T) {
	items := func(fields ...arrow.Field) arrow.Field { return col("items", arrow.ListOf(arrow.StructOf(fields...))) }
	d := openAll(t, fstest.MapFS{
		"k=1/f": fileOf(t, `{"items": [{"sku": "a"}, null]}, {}`, items(col("sku", text))),
		"k=2/f": fileOf(t, `{"items": [{"n": 3, "sku": "b"}]}, {"items": [{"n": 4}]}`, items(col("n", int32s), col("sku", text))),
		"k=3/f": fileOf(t, `{"other": 1}`, col("other", int32s)),
	})
	describe := func(leaf *pqarrow.LeafBatch) (text string) {
		for _, l := range leaf.Layers {
			nulls := 0
			if l.Validity != nil {
				nulls = l.Len - bitutil.CountSetBits(l.Validity, 0, l.Len)
			}
			text += fmt.Sprintf("%d/%d%v ", nulls, l.Len, l.Offsets)
		}
		return text + leaf.Values.String()
	}
	mem := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer mem.AssertSize(t, 0)
	opts := &read{Dictionaries: pqarrow.Declared, Allocator: mem}
	var got [][]string
	for leaves, err := range d.AlignedLayers(t.Context(), []string{"items.n", "k", "items.sku"}, opts) {
		check(t, err)
		got = append(got, []string{describe(leaves[0]), describe(leaves[1]), describe(leaves[2])})
	}
	same(t, [][]string{
		{"1/2[0 2 2] 1/2[] [(null) (null)]", "[1 1]", `1/2[0 2 2] 1/2[] ["a" (null)]`},
		{"0/2[0 1 2] 0/2[] [3 4]", "[2 2]", `0/2[0 1 2] 0/2[] ["b" (null)]`},
		{"1/1[0 0] 0/0[] []", "[3]", "1/1[0 0] 0/0[] []"},
	}, got)

	opts.Filter, got = where("k = 2"), nil
	for leaf, err := range d.Layers(t.Context(), "items.n", opts) {
		check(t, err)
		got = append(got, []string{describe(leaf)})
	}
	same(t, [][]string{{"0/2[0 1 2] 0/2[] [3 4]"}}, got)
	for _, err := range d.Layers(t.Context(), "items", nil) {
		failsWith(t, err, "2 leaves")
	}
}

func partitionNames(n int) (names []string) {
	for k := range n {
		names = append(names, fmt.Sprintf("k=%d/f", k))
	}
	return names
}

func TestALongListIsBoundOnceHoweverManyFilesThereAre(t *testing.T) {
	values := make([]any, 2000)
	for i := range values {
		values[i] = 2 * i
	}
	long := pqarrow.Col("id").In(values...).Or(pqarrow.Col("k").In(values...))
	allocations := func(files int, filter pqarrow.Filter) float64 {
		d := openAll(t, numbered(t, 1, partitionNames(files)...))
		return testing.AllocsPerRun(1, func() { check(t, drain(t.Context(), d, read{Filter: filter})) })
	}
	if few, many := allocations(2, long), allocations(50, long); many > 2*few {
		t.Errorf("%.0f allocations for 2 files, and %.0f for 50", few, many)
	}
}

// An impatient context is cancelled once it has been asked so many times.
type impatient struct {
	context.Context
	cancel context.CancelFunc
	left   atomic.Int64
}

func (c *impatient) Err() error {
	if c.left.Add(-1) == 0 {
		c.cancel()
	}
	return c.Context.Err()
}

func TestCancellingStopsThePruningOfPartitions(t *testing.T) {
	for _, schema := range []*arrow.Schema{nil, schemaOf(col("id", int64s))} {
		w := watch(t, store.FS(fstest.MapFS{}))
		d, err := dataset.OpenFiles(t.Context(), partitionNames(1000), &dataset.Options{Store: w, Schema: schema})
		check(t, err)
		w.before = func(op, name string) error { return fmt.Errorf("%s was opened", name) }
		ctx := &impatient{}
		ctx.Context, ctx.cancel = context.WithCancel(t.Context())
		ctx.left.Store(500)
		if _, err := d.Schema(ctx, &read{Filter: where("k = 999")}); !errors.Is(err, context.Canceled) || ctx.left.Load() < -10 {
			t.Errorf("got %v, after %d more looks at the context", err, -ctx.left.Load())
		}
	}
}

func TestALocalFileThatIsRewrittenDuringAReadFailsIt(t *testing.T) {
	versions := numbered(t, 40, "old", "new")
	for name, c := range map[string]struct {
		change func(path string) error
		want   error
	}{
		"in place": {func(path string) error { return os.WriteFile(path, versions["new"].Data, 0o600) }, store.ErrChanged},
		"by a rename": {func(path string) error {
			return errors.Join(os.WriteFile(path+"~", versions["new"].Data, 0o600), os.Rename(path+"~", path))
		}, nil},
	} {
		for _, asDataset := range []bool{false, true} {
			path := filepath.Join(t.TempDir(), "f")
			check(t, errors.Join(os.WriteFile(path, versions["old"].Data, 0o600), os.Chtimes(path, time.Time{}, time.Unix(1, 0))))
			f, err := pqarrow.Open(t.Context(), path, nil)
			check(t, err)
			d, err := dataset.Open(t.Context(), path, nil)
			check(t, err)
			batches := map[bool]func(context.Context, *read) iter.Seq2[arrow.RecordBatch, error]{false: f.Batches, true: d.Batches}[asDataset]
			var ids int
			var batch arrow.RecordBatch
			for batch, err = range batches(t.Context(), &read{Threads: 1}) {
				if ids == 0 {
					check(t, c.change(path))
				}
				if err == nil {
					same(t, []string{fmt.Sprint(ids), fmt.Sprint(ids + 1)}, printRows(batch))
					ids += 2
				}
			}
			if !errors.Is(err, c.want) {
				t.Errorf("%s: got %v after %d rows, want %v", name, err, ids, c.want)
			}
			check(t, errors.Join(f.Close(), d.Close()))
		}
	}
}
