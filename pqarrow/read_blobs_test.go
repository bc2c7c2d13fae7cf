package pqarrow_test

import (
	"bytes"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// blobs returns 20 MB of text in 300 rows. Every seventh is null, which is empty here.
func blobs(isLarge bool) (values []string, column arrow.Array) {
	random, noise := rand.New(rand.NewPCG(1, 2)), make([]byte, 200_000)
	for i := range noise {
		noise[i] = byte('0' + random.IntN(64))
	}
	b := array.NewBuilder(memory.DefaultAllocator, map[bool]arrow.DataType{false: arrow.BinaryTypes.String, true: arrow.BinaryTypes.LargeString}[isLarge])
	values = make([]string, 300)
	for i := range values {
		if i%7 == 0 {
			b.AppendNull()
			continue
		}
		values[i] = "é" + string(noise[i:][:random.IntN(160_000)])
		b.(array.StringLikeBuilder).Append(values[i])
	}
	return values, b.NewArray()
}

// inOnePage has all of a column go into one page: its dictionary's, or one of an encoding.
func inOnePage(codec codecs.Codec, encoding format.Encoding) *pqarrow.WriteOptions {
	o := &pqarrow.WriteOptions{Codec: codec, PageBytes: 64 << 20, DictionaryBytes: 64 << 20, Dictionary: pqarrow.On}
	if encoding != format.RLEDictionary {
		o.Dictionary, o.Columns = pqarrow.Off, map[string]pqarrow.ColumnOptions{"a": {Encoding: encoding}}
	}
	return o
}

func textsRead(t *testing.T, f *pqarrow.File, options pqarrow.ReadOptions) (texts []string) {
	t.Helper()
	options.Dictionaries = pqarrow.Declared
	table, err := f.ReadTable(t.Context(), &options)
	succeed(t, err)
	for _, chunk := range table.Column(0).Data().Chunks() {
		succeed(t, array.ValidateFull(chunk))
		for i := range chunk.Len() {
			texts = append(texts, chunk.(array.StringLike).Value(i))
		}
	}
	return texts
}

func TestHugePagesReadRightHoweverTheyAreCut(t *testing.T) {
	for i, encoding := range []format.Encoding{format.Plain, format.RLEDictionary, format.DeltaLengthByteArray, format.DeltaByteArray} {
		values, column := blobs(i%2 == 1)
		f := openData(t, encoded(t, inOnePage([]codecs.Codec{codecs.Snappy, codecs.Uncompressed}[i/2], encoding), batchOfArrays(column)), nil)
		present := slices.DeleteFunc(slices.Clone(values), func(v string) bool { return v == "" })
		for name, c := range map[string]struct {
			options pqarrow.ReadOptions
			want    []string
		}{
			"whole":       {pqarrow.ReadOptions{}, values},
			"in halves":   {pqarrow.ReadOptions{BatchRows: 150}, values},
			"from inside": {pqarrow.ReadOptions{Offset: 20, Limit: 250}, values[20:270]},
			"with a gap":  {pqarrow.ReadOptions{Rows: []pqarrow.RowRange{{To: 100}, {From: 103, To: 300}}}, slices.Concat(values[:100], values[103:])},
			"tested too":  {pqarrow.ReadOptions{Filter: pqarrow.Col("a").Like("%é%"), BatchRows: 150}, present},
		} {
			// A second read must not write over what the first has returned.
			first, second := textsRead(t, f, c.options), textsRead(t, f, pqarrow.ReadOptions{Offset: 1})
			if !slices.Equal(first, c.want) || !slices.Equal(second, values[1:]) {
				t.Errorf("%v, %s: the values differ", encoding, name)
			}
		}
	}
}

func TestAListMayGoOnAfterAHugePageIsKept(t *testing.T) {
	lists := array.NewListBuilder(memory.DefaultAllocator, arrow.BinaryTypes.String)
	lists.Append(true)
	for i := range 5000 { // more than are decoded at a time
		lists.ValueBuilder().(*array.StringBuilder).Append(strings.Repeat(string(rune('a'+i%26)), 3000+i%9))
	}
	want := lists.NewArray()
	table, err := openData(t, encoded(t, &pqarrow.WriteOptions{Dictionary: pqarrow.Off}, batchOfArrays(want)), nil).ReadTable(t.Context(), nil)
	succeed(t, err)
	expectEqual(t, "the same", true, array.Equal(want.(*array.List).ListValues(), table.Column(0).Data().Chunk(0).(*array.List).ListValues()))
}

func TestTheTextOfAHugePageIsChecked(t *testing.T) {
	values, column := blobs(false)
	for _, encoding := range []format.Encoding{format.Plain, format.RLEDictionary} {
		options := inOnePage(codecs.Uncompressed, encoding)
		options.SkipChecksums = true
		data := encoded(t, options, batchOfArrays(column))
		data[bytes.Index(data, []byte(values[200]))+1] = 'x'
		_, err := openData(t, data, nil).ReadTable(t.Context(), &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
		expectError(t, err, "is not UTF-8")
	}
}

func TestAHugePageIsInMemoryOnce(t *testing.T) {
	values, column := blobs(false)
	size := uint64(len(strings.Join(values, "")))
	for _, encoding := range []format.Encoding{format.Plain, format.RLEDictionary} {
		f := openData(t, encoded(t, inOnePage(codecs.Uncompressed, encoding), batchOfArrays(column)), nil)
		var before, after runtime.MemStats
		runtime.GC()
		runtime.GC() // which empties the pools
		runtime.ReadMemStats(&before)
		textsRead(t, f, pqarrow.ReadOptions{})
		runtime.ReadMemStats(&after)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > size+size/2 {
			t.Errorf("%v: reading %d bytes allocated %d", encoding, size, taken)
		}
	}
}
