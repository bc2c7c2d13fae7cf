package dataset_test

import (
	"encoding/json"
	"errors"
	"testing"
	"testing/fstest"
	"time"

	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/store"
)

// reopen opens a split as another process would.
func reopen(t *testing.T, files fstest.MapFS, split dataset.Split, opts dataset.Options) *dataset.Dataset {
	t.Helper()
	ticket, err := json.Marshal(split)
	check(t, err)
	var received dataset.Split
	check(t, json.Unmarshal(ticket, &received))
	opts.Store = watch(t, store.FS(files))
	d, err := dataset.OpenSplit(t.Context(), received, &opts)
	check(t, err)
	t.Cleanup(func() { check(t, d.Close()) })
	return d
}

func TestSplitsTogetherGiveTheWholeReadWithItsSchema(t *testing.T) {
	files := numbered(t, 6, "top=0/k=007/f", "top=0/k=1/f", "top=0/k=2/f")
	files["top=0/k=3/f"] = encode(t, batchOf(t, `{"s": "x", "id": 18}`, col("s", text), col("id", int32s)), &pqarrow.WriteOptions{Dictionary: pqarrow.On})
	files["top=0/k=4/f"] = fileOf(t, "", col("id", int32s))
	reads := []read{
		{}, {Columns: []string{}}, {Columns: []string{"ID"}, IgnoreCase: true, Filter: where("ID > 2"), RowIndex: "row"},
		{Rows: []pqarrow.RowRange{{From: 5, To: 15}}}, {RowGroups: []int{0, 2}}, {Dictionaries: pqarrow.KeepAll},
	}
	for name, opts := range map[string]dataset.Options{"top=0": {FileColumn: "file"}, "top=0/k=1/f": {}} {
		d, _ := open(t, files, name, opts)
		for _, r := range reads {
			for _, bytes := range []int64{1, 2000, 1 << 30} {
				splits, err := d.Splits(t.Context(), &r, bytes)
				check(t, err)
				want, err := d.Schema(t.Context(), &r)
				check(t, err)
				var rows []string
				for _, split := range splits {
					share := reopen(t, files, split, opts)
					got, err := share.Schema(t.Context(), &r)
					check(t, err)
					same(t, "", arrowtest.DiffSchemas(want, got))
					rows = append(rows, rowsOf(t, share, r)...)
				}
				same(t, rowsOf(t, d, r), rows)
			}
		}
	}
}

func TestSmallFilesShareASplitAndLargeOnesAreCut(t *testing.T) {
	files := numbered(t, 4, "k=1/f", "k=2/f", "k=3/f", "k=4/f")
	d, opts := openAll(t, files), read{Columns: []string{"id"}, Filter: where("k != 2")}
	for bytes, want := range map[int64][][]string{
		1:                                       {{"0", "1"}, {"2", "3"}, {"8", "9"}, {"10", "11"}, {"12", "13"}, {"14", "15"}},
		int64(len(files["k=1/f"].Data)) * 5 / 2: {{"0", "1", "2", "3", "8", "9", "10", "11"}, {"12", "13", "14", "15"}},
	} {
		splits, err := d.Splits(t.Context(), &opts, bytes)
		check(t, err)
		var got [][]string
		for _, split := range splits {
			got = append(got, rowsOf(t, reopen(t, files, split, dataset.Options{}), opts))
		}
		same(t, want, got)
	}
	_, err := d.Splits(t.Context(), &read{Limit: 1}, 1)
	failsWith(t, err, "limit")
}

func TestASplitOfAChangedFileIsAnError(t *testing.T) {
	files := threeFiles(t)
	splits, err := openAll(t, files).Splits(t.Context(), nil, 1<<30)
	check(t, err)
	files["k=2/f"].ModTime = time.Unix(1, 0)
	if err := readError(t, reopen(t, files, splits[0], dataset.Options{}), read{}); !errors.Is(err, store.ErrChanged) {
		t.Errorf("got %v", err)
	}
}

func TestADamagedSplitIsRefused(t *testing.T) {
	for want, split := range map[string]dataset.Split{
		"no pieces":      {},
		"no schema":      {Pieces: make([]dataset.Piece, 2)},
		"split's schema": {Pieces: make([]dataset.Piece, 1), Schema: "AAAA"},
		"out of range":   {Pieces: []dataset.Piece{{Name: "f", Base: 2}}},
	} {
		_, err := dataset.OpenSplit(t.Context(), split, &dataset.Options{Store: store.FS(fstest.MapFS{})})
		failsWith(t, err, want)
	}
}
