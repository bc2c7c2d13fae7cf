package pqstruct_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/pqstruct"
)

func TestAServiceOutlivesABadRowAndItsContext(t *testing.T) {
	folder := t.TempDir()
	ctx, cancel := context.WithCancel(t.Context())
	w, err := pqstruct.NewDatasetWriter[one[string]](ctx, folder, &dataset.WriteOptions{KeepFinished: true})
	check(t, err)
	acknowledged := 0
	ack := func() error { acknowledged++; return nil }
	check(t, w.WriteAndAck([]one[string]{{"a"}}, ack))
	bad, _ := errors.AsType[*pqarrow.BatchError](w.WriteAndAck([]one[string]{{"refused"}, {"\xff"}}, ack))
	if bad == nil || bad.Row != 1 || bad.Column != "V" {
		t.Fatalf("the refusal is %v", bad)
	}
	check(t, w.Roll())
	same(t, 1, acknowledged)
	check(t, w.Write(one[string]{"b"}))
	cancel()
	fails(t, w.Write(one[string]{"late"}), "canceled")
	check(t, w.Close())

	d, err := dataset.Open(t.Context(), folder, nil)
	check(t, err)
	defer d.Close()
	rows, err := pqstruct.Read[one[string]](t.Context(), d, nil)
	check(t, err)
	same(t, []one[string]{{"a"}, {"b"}}, rows)
}

func TestAJournaledFileIsWrittenInPlace(t *testing.T) {
	path := written(t, []one[int]{{1}}, &pqarrow.WriteOptions{Journal: true})
	left, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	same(t, 1, len(left))
	rows, err := pqstruct.Take[one[int]](t.Context(), opened(t, path), []int64{0, 0}, nil)
	check(t, err)
	same(t, []one[int]{{1}, {1}}, rows)
}
