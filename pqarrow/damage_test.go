package pqarrow_test

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
)

var mutations = flag.Uint64("mutations", 2000, "how many damaged files to read")

func FuzzFile(f *testing.F) {
	for i, data := range seedFiles(f) {
		f.Add(data, uint64(i))
	}
	f.Fuzz(readDamaged)
}

func TestDamageGivesAnErrorOrValidArrow(t *testing.T) {
	files := seedFiles(t)
	for seed := range *mutations {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			readDamaged(t, mutate(t, files, rand.New(rand.NewPCG(seed, 0))), seed)
		})
	}
}

// A few bytes can really hold billions of values. So many of them are read.
const (
	trialRows  = 500
	trialBytes = 1 << 18
)

// A trial reads a file that may hold anything, in ways that a seed picks.
type trial struct {
	*testing.T
	*arrowtest.Generator
	file *pqarrow.File
}

func readDamaged(t *testing.T, data []byte, seed uint64) {
	r := trial{T: t, Generator: arrowtest.New(seed, memory.DefaultAllocator)}
	var err error
	r.file, err = pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &pqarrow.OpenOptions{
		Limits:            pqarrow.Limits{DecompressedBytes: trialBytes, ReadMemory: trialBytes, FixedRowBytes: trialBytes / trialRows},
		IgnoreArrowSchema: r.IntN(4) == 0, TextAsBinary: r.IntN(4) == 0,
	})
	if r.isError(err) {
		return
	}
	all, err := r.read(pqarrow.ReadOptions{Rows: []pqarrow.RowRange{{To: trialRows}}, Dictionaries: pqarrow.Declared})
	if !r.isError(err) && int64(len(all)) != min(r.file.NumRows(), trialRows) {
		t.Fatalf("read %d of %d rows, without an error", len(all), r.file.NumRows())
	}
	sound := r.file.NumRows() <= trialRows && r.verifies(data)
	if sound && err != nil && !errors.Is(err, pqarrow.ErrLimit) {
		t.Fatalf("the file verifies, but reading it fails: %v", err)
	}
	if sound = sound && err == nil; sound {
		r.ask(all)
	} else {
		r.ask(nil)
	}
	for range 3 {
		options := r.options()
		some, partErr := r.read(options)
		if errors.Is(partErr, errBadOptions) || r.isError(partErr) || !sound {
			continue
		}
		// Whatever is skipped, a sound file gives the same values.
		for _, row := range some {
			index := row[len(row)-1].(int64)
			if diff := arrowtest.Diff(all[index], row[:len(row)-1]); diff != "" {
				t.Fatalf("row %d differs under %+v:\n%s", index, options, diff)
			}
		}
	}
}

func isOfAKind(err error) bool {
	return errors.Is(err, pqarrow.ErrFormat) || errors.Is(err, pqarrow.ErrUnsupported) ||
		errors.Is(err, pqarrow.ErrChecksum) || errors.Is(err, pqarrow.ErrLimit)
}

// isError also requires an error to be of one of the four kinds.
func (r trial) isError(err error) bool {
	if err != nil && !isOfAKind(err) {
		r.Fatalf("an error of no kind: %v", err)
	}
	return err != nil
}

func (r trial) verifies(data []byte) bool {
	ctx, cancel := context.WithTimeout(r.Context(), time.Second)
	defer cancel()
	faults := 0
	err := verify.File(ctx, r.file, bytes.NewReader(data), func(error) { faults++ })
	if err != nil && ctx.Err() == nil {
		r.Fatalf("verifying stopped: %v", err)
	}
	return err == nil && faults == 0
}

// ask puts the questions that the footer and the indexes may answer. Any may fail,
// as the leaf may not suit it. Rows are those of a sound file.
func (r trial) ask(rows [][]any) {
	leaves, ctx := r.file.Pages().Schema().Leaves, r.Context()
	if len(leaves) == 0 {
		return
	}
	leaf, o := arrowtest.Pick(r.Generator, leaves...), r.options()
	name := leaf.String()
	r.file.Splits(100)
	_, _ = r.file.ChunkBounds(0, name)
	_, _ = r.file.PageBounds(ctx, 0, name)
	_, _ = r.file.Explain(ctx, &o)
	for batch, err := range r.file.Layers(ctx, name, &o) {
		if err == nil {
			succeed(r.T, arrowtest.Validate(batch.Values.Data()))
		}
	}
	answers, err := r.file.Aggregate(ctx, &pqarrow.ReadOptions{Rows: []pqarrow.RowRange{{To: trialRows}}},
		pqarrow.Aggregate{Column: name}, pqarrow.Aggregate{Func: pqarrow.Min, Column: name}, pqarrow.Aggregate{Func: pqarrow.Max, Column: name})
	if err != nil {
		return
	}
	succeed(r.T, arrowtest.ValidateBatch(answers.Batch()))
	if rows != nil && len(leaves) == 1 && len(leaf.Path()) == 1 {
		values := slices.DeleteFunc(slices.Clone(rows), func(row []any) bool { return row[0] == nil })
		expectEqual[any](r.T, "count", int64(len(values)), arrowtest.Value(answers[0].Value, 0))
	}
}

func (r trial) options() pqarrow.ReadOptions {
	o := pqarrow.ReadOptions{
		RowIndex: "the row's index", Dictionaries: pqarrow.DictionaryMode(r.IntN(3)), Offset: r.Int64N(2) * r.Int64N(12),
		BatchRows: r.IntN(2) * r.IntN(20), BatchBytes: r.IntN(2) * r.IntN(100), Threads: 1 + r.IntN(2),
	}
	for from := r.Int64N(10); from < 30; from += 3 + r.Int64N(12) {
		o.Rows = append(o.Rows, pqarrow.RowRange{From: from, To: from + 1 + r.Int64N(3)})
	}
	if r.IntN(2) == 0 {
		o.Rows = []pqarrow.RowRange{{To: trialRows}}
	}
	schema, err := r.file.Schema(r.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
	if err != nil || schema.NumFields() == 0 {
		return o
	}
	field := schema.Field(r.IntN(schema.NumFields()))
	if x := pqarrow.Col(field.Name); r.IntN(2) == 0 {
		value := arrowtest.Pick[any](r.Generator, 0, 100, 2.5, true, "m", "2001-02-03")
		o.Filter = arrowtest.Pick(r.Generator, x.IsNull(), x.IsNotNull(), x.Eq(value), x.Ne(value), x.Lt(value), x.In(value, value), x.HasPrefix("a"))
		if list, ok := field.Type.(arrow.ListLikeType); ok && r.IntN(4) > 0 {
			var nulls []pqarrow.Filter
			if item, ok := list.Elem().(*arrow.StructType); ok {
				for _, inner := range item.Fields() {
					nulls = append(nulls, pqarrow.Col(inner.Name).IsNull())
				}
			}
			o.Filter = arrowtest.Pick(r.Generator, x.Any(pqarrow.AnyOf(nulls...).Not()), x.Contains(value).Not(), x.Key(value).IsNull())
		}
	}
	if r.IntN(3) == 0 {
		field.Type = r.otherForm(field.Type)
		o.Target = arrow.NewSchema([]arrow.Field{field}, nil)
	}
	return o
}

// otherForm returns a type that has the same values.
func (r trial) otherForm(dt arrow.DataType) arrow.DataType {
	switch dt := dt.(type) {
	case *arrow.DictionaryType:
		return dt.ValueType
	case *arrow.ListType:
		return arrow.LargeListOf(r.otherForm(dt.Elem()))
	case *arrow.StringType:
		return arrowtest.Pick(r.Generator, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView)
	default:
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: dt}
	}
}

var errBadOptions = errors.New("the options do not suit the file")

func (r trial) read(o pqarrow.ReadOptions) ([][]any, error) {
	mem := memory.NewCheckedAllocator(pqarrow.NewRecyclingAllocator())
	defer mem.AssertSize(r, 0)
	o.Allocator = mem
	reader, err := r.file.NewReader(r.Context(), &o)
	if err != nil {
		if o.RowIndex != "" {
			err = errBadOptions
		}
		return nil, err
	}
	defer reader.Release()
	return validRows(r.T, reader), reader.Err()
}

// validRows reads to the end, and requires every batch to be valid Arrow.
func validRows(t *testing.T, reader array.RecordReader) (rows [][]any) {
	t.Helper()
	for reader.Next() {
		if err := arrowtest.ValidateBatch(reader.RecordBatch()); err != nil {
			t.Fatalf("invalid Arrow: %v\n%s", err, reader.Schema())
		}
		rows = append(rows, arrowtest.Rows(reader.RecordBatch())...)
	}
	return rows
}
