package pqarrow_test

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
)

var lockerKeys = pages.KeyMap{
	"footer": []byte("secret of footer"), "a": []byte("secret of a, in 192 bits"), "b": []byte("secret of b, which has 256 bits."),
}

// lockedFile has three row groups of four pages. Column a counts in twos and has
// a bloom filter, b has a dictionary, and only c is not encrypted.
func lockedFile(t *testing.T, how *pages.Encryption) []byte {
	key := func(name string) pages.Key { return pages.Key{Secret: lockerKeys[name], Metadata: []byte(name)} }
	if how != nil {
		how.Footer, how.Columns = key("footer"), map[string]pages.Key{"a": key("a"), "b": key("b")}
	}
	return encoded(t, &pqarrow.WriteOptions{
		Encryption: how, RowGroupRows: 400, PageRows: 100, SkipChecksums: true,
		Columns: map[string]pqarrow.ColumnOptions{"a": {Bloom: pqarrow.On, Dictionary: pqarrow.Off}},
	}, batchOfArrays(
		int64sBy(1200, func(i int) int64 { return int64(2 * i) }),
		stringsBy(1200, func(i int) string { return []string{"ant", "cow"}[i%2] }),
		int64sBy(1200, counting),
	))
}

func unlockFile(t *testing.T, data []byte, with *pages.Decryption) (*pqarrow.File, error) {
	return pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), &pqarrow.OpenOptions{Name: "locked", Decryption: with})
}

func unlockRows(t *testing.T, data []byte, with *pages.Decryption, options *pqarrow.ReadOptions) ([][]any, error) {
	f, err := unlockFile(t, data, with)
	if err != nil {
		return nil, err
	}
	table, err := f.ReadTable(t.Context(), options)
	if err != nil {
		return nil, err
	}
	defer table.Release()
	return arrowtest.TableRows(table), nil
}

func TestEncryptedFilesArePrunedAtEveryStage(t *testing.T) {
	with := &pages.Decryption{Keys: lockerKeys}
	for _, how := range []*pages.Encryption{{}, {PlaintextFooter: true}, {CTR: true}} {
		data := lockedFile(t, how)
		f, err := unlockFile(t, data, with)
		succeed(t, err)
		for _, c := range []struct {
			filter pqarrow.Filter
			stage  pqarrow.Stage // in the last row group
			kept   int64
			rows   [][]any
		}{
			{pqarrow.Col("a").Lt(0), pqarrow.ByBounds, 0, nil},
			{pqarrow.Col("a").Eq(2101), pqarrow.ByBloom, 0, nil},
			{pqarrow.Col("b").Eq("bee"), pqarrow.ByDictionary, 0, nil},
			{pqarrow.Col("a").Eq(2102), pqarrow.ByPageIndex, 100, [][]any{{int64(2102), "cow", int64(1051)}}},
		} {
			options := &pqarrow.ReadOptions{Filter: c.filter}
			plan, err := f.Explain(t.Context(), options)
			succeed(t, err)
			expectEqual(t, "plan", pqarrow.RowGroupPlan{RowGroup: 2, Rows: 400, Kept: c.kept, PrunedBy: c.stage}, plan.RowGroups[2])
			rows, err := unlockRows(t, data, with, options)
			succeed(t, err)
			expectEqual(t, "rows", "", arrowtest.Diff(c.rows, rows))
		}
	}
}

func TestAReadNeedsOnlyTheKeysOfItsColumns(t *testing.T) {
	for name, c := range map[string]struct {
		how     pages.Encryption
		with    *pages.Decryption
		columns []string
		want    []any
	}{
		"no keys":   {pages.Encryption{PlaintextFooter: true}, nil, []string{"c"}, []any{int64(7)}},
		"some keys": {pages.Encryption{}, &pages.Decryption{Keys: lockerKeysWith("a", nil)}, []string{"b", "c"}, []any{"cow", int64(7)}},
	} {
		t.Run(name, func(t *testing.T) {
			data := lockedFile(t, &c.how)
			rows, err := unlockRows(t, data, c.with, &pqarrow.ReadOptions{Columns: c.columns, Filter: pqarrow.Col("c").Eq(7)})
			succeed(t, err)
			expectEqual(t, "rows", [][]any{c.want}, rows)

			// Nothing may be learnt of the other column, not even from its bounds.
			f, err := unlockFile(t, data, c.with)
			succeed(t, err)
			_, whole := f.ReadTable(t.Context(), nil)
			_, filtered := f.ReadTable(t.Context(), &pqarrow.ReadOptions{Columns: c.columns, Filter: pqarrow.Col("a").Lt(0)})
			_, aggregated := f.Aggregate(t.Context(), nil, pqarrow.Aggregate{Func: pqarrow.Max, Column: "a"})
			for _, err := range []error{whole, filtered, aggregated} {
				expectError(t, err, `locked: row group 0, column "a": encrypted with the key "a": no key was given`)
				expectEqual(t, "is ErrNoKey", true, errors.Is(err, pages.ErrNoKey))
			}
		})
	}
}

func lockerKeysWith(name string, secret []byte) pages.KeyMap {
	keys := maps.Clone(lockerKeys)
	keys[name] = secret
	return keys
}

func TestFailedDecryptionNamesItsPlaceAndNoKey(t *testing.T) {
	data, wrong := lockedFile(t, &pages.Encryption{}), []byte("secret and wrong")
	f, err := unlockFile(t, data, &pages.Decryption{Keys: lockerKeys})
	succeed(t, err)
	chunk, err := f.Pages().Chunk(2, 0)
	succeed(t, err)
	at, err := chunk.Locate(bytes.NewReader(data))
	succeed(t, err)
	changed := func(offset int64) []byte {
		file := slices.Clone(data)
		file[offset] ^= 1
		return file
	}
	swapped := slices.Concat(data[:at[1].Offset], data[at[2].Offset:at[3].Offset], data[at[1].Offset:at[2].Offset], data[at[3].Offset:])

	for _, c := range []struct {
		data []byte
		keys pages.KeyMap
		kind error
		want string
	}{
		{data, lockerKeysWith("footer", nil), pages.ErrNoKey, `footer: encrypted with the key "footer"`},
		{data, lockerKeysWith("footer", wrong), pqarrow.ErrChecksum, "footer: decryption failed: the key or AAD prefix is wrong"},
		{data, lockerKeysWith("b", wrong), pqarrow.ErrChecksum, `column "b": decryption failed`},
		{changed(at[3].Offset - 40), lockerKeys, pqarrow.ErrChecksum, `row group 2, column "a", page 2: decryption failed`},
		{changed(chunk.BloomRange().Offset + 99), lockerKeys, pqarrow.ErrChecksum, `column "a", bloom filter: decryption failed`},
		{changed(chunk.ColumnIndexRange().Offset + 30), lockerKeys, pqarrow.ErrChecksum, `column "a", column index: decryption failed`},
		{changed(chunk.OffsetIndexRange().Offset + 30), lockerKeys, pqarrow.ErrChecksum, `column "a", offset index: decryption failed`},
		{swapped, lockerKeys, pqarrow.ErrChecksum, `row group 2, column "a", page 2: decryption failed`},
	} {
		_, err := unlockRows(t, c.data, &pages.Decryption{Keys: c.keys}, &pqarrow.ReadOptions{Filter: pqarrow.Col("a").Eq(2102)})
		expectError(t, err, "locked: ", c.want)
		expectEqual(t, c.want+": is of its kind", true, errors.Is(err, c.kind))
		expectEqual(t, "shows a key", false, strings.Contains(fmt.Sprintf("%+v", err), "secret"))
	}
}
