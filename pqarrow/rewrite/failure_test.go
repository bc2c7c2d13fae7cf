package rewrite_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/rewrite"
)

func failsWith(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}

func TestInputsOfOtherSchemasAreRefusedByColumn(t *testing.T) {
	nested := func(dt arrow.DataType) arrow.Field { return col("s", arrow.ListOf(arrow.StructOf(col("x", dt)))) }
	first := written(t, nil, batchOf(t, `{"a": 1}`, col("a", int64s), nested(text)))
	for want, fields := range map[string][]arrow.Field{
		`"s" differs: this input lacks it`:       {col("a", int64s)},
		`"z" differs: the first input lacks it`:  {col("a", int64s), nested(text), col("z", text)},
		`"a" differs: this input has "s"`:        {nested(text), col("a", int64s)},
		`"s.x" differs: it is utf8 in the first`: {col("a", int64s), nested(int64s)},
		"not null here":                          {{Name: "a", Type: int64s}, nested(text)},
	} {
		_, _, err := try(t, options{}, first, written(t, nil, batchOf(t, `{"a": 1}`, fields...)))
		failsWith(t, err, want, "convert")
	}
	rewritten(t, options{}, first, written(t, nil, batchOf(t, `{"a": 1}`, col("a", int64s), nested(arrow.BinaryTypes.LargeString))))
}

func TestChangesThatCannotBeMadeAreRefused(t *testing.T) {
	in := written(t, nil, batchOf(t, `{"a": 1}, {"a": 2}`, col("a", int64s), col("m", arrow.MapOf(text, text))))
	add := func(rows, name string) options {
		batch := batchOf(t, rows, col(name, int64s))
		reader, err := array.NewRecordReader(batch.Schema(), []arrow.RecordBatch{batch})
		check(t, err)
		return options{Add: reader}
	}
	for want, o := range map[string]options{
		`Options.Drop: no column is named "b"`: {Drop: []string{"b"}},
		`Options.Bloom: no column is named`:    {Drop: []string{"a"}, Bloom: []string{"a"}},
		`no column is named "c"`:               {Filter: where(t, "c = 1")},
		"no column would be left":              {Drop: []string{"a", "m"}},
		`two columns would be named "m"`:       {Rename: map[string]string{"a": "m"}},
		`two columns would be named "a"`:       add(`{}, {}`, "a"),
		"a map needs its keys and its values":  {Drop: []string{"m.value"}},
		"the keys of a map cannot be null":     {Nullify: []string{"m.key"}},
		"fixes the names":                      {Rename: map[string]string{"m.key": "k"}},
		"is the writer's own":                  {Metadata: map[string]string{"ARROW:schema": ""}},
		"has no levels":                        {Codec: codecs.Snappy, Level: 3},
		"ends after 1 rows":                    add(`{}`, "b"),
		"more than the inputs' 2 rows":         add(`{}, {}, {}`, "b"),
	} {
		_, _, err := try(t, o, in)
		failsWith(t, err, want)
	}
}

func TestTheOutputAppearsWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	path, sound := filepath.Join(folder, "people.parquet"), people(t, 0, pqarrow.WriteOptions{})
	damaged := bytes.Clone(sound.data)
	at := sound.chunk(t, 1, 1).Range()
	damaged[at.Offset+at.Length-1]++
	check(t, os.WriteFile(path, damaged, 0o666))

	_, err := rewrite.Files(t.Context(), []string{path}, path, nil)
	failsWith(t, err, `people.parquet: row group 1, column "name", page 1`)
	same(t, "is ErrChecksum", true, errors.Is(err, pqarrow.ErrChecksum))
	same(t, "the file", damaged, openPath(t, path).data)

	_, err = rewrite.Files(t.Context(), []string{path, path}, path, &options{Drop: []string{"name"}})
	check(t, err)
	same(t, "rows", 16, openPath(t, path).NumRows())
	left, err := os.ReadDir(folder)
	check(t, err)
	same(t, "files", 1, len(left))
}

// FuzzRewrite holds that a file which reads is rewritten to the same rows, and that none panics.
func FuzzRewrite(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/fixtures/*.parquet")
	random := rand.New(rand.NewPCG(1, 2))
	for _, path := range append(paths, "../../testdata/sample.parquet") {
		data, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for change := range uint8(24) {
			f.Add(bytes.Clone(data), change)
			data[random.IntN(len(data))] ^= change / 4
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, change uint8) {
		limits := pqarrow.Limits{ReadMemory: 1 << 22, DecompressedBytes: 1 << 22}
		in, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &pqarrow.OpenOptions{Limits: limits, SkipChecksums: true})
		if err != nil || in.NumRows() > 1<<16 {
			return
		}
		o := []options{{}, {PageIndex: true}, {Codec: codecs.Zstd}, {MergeRows: 1 << 20}}[change%4]
		table, err := in.ReadTable(t.Context(), nil)
		if err != nil {
			if !errors.Is(err, pqarrow.ErrLimit) {
				_, _ = rewrite.Write(t.Context(), io.Discard, []*pqarrow.File{in, in}, &o)
			}
			return
		}
		defer table.Release()
		if out, _, err := try(t, o, file{in, data}, file{in, data}); err == nil && table.NumCols() > 0 {
			same(t, "rows", file{File: in}.all(t), open(t, out).all(t)[:in.NumRows()])
		}
	})
}
