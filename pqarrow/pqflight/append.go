package pqflight

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/dataset"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// appendTo adds files to a dataset, and takes them back if the call fails. Their names
// are new, so any number of calls may append at once.
func (s *service) appendTo(ctx context.Context, t target, receive receiver) (written receipt, err error) {
	if err := t.checkFolder(); err != nil {
		return written, err
	}
	batches, err := receive()
	if err != nil {
		return written, blameClient(err)
	}
	keys, err := s.fitDataset(ctx, t, batches.Schema())
	if err != nil {
		return written, err
	}
	w, err := dataset.NewWriter(ctx, t.Path, batches.Schema(), &dataset.WriteOptions{Store: s.files, PartitionBy: keys, File: s.Write, Existing: dataset.Append})
	if err != nil {
		return written, blameClient(err)
	}
	if written.Rows, err = copyBatches(w.Write, batches); err != nil {
		return written, errors.Join(err, w.Abort())
	}
	if err := w.Close(); err != nil {
		return written, blameClient(err)
	}
	for _, file := range w.Files() {
		written.Files, written.Bytes = written.Files+1, written.Bytes+file.Size
	}
	return written, nil
}

func (t target) checkFolder() error {
	switch {
	case !t.Append || t.Replace:
		return errors.New(`a dataset can only be added to: send "append": true, and no "replace"`)
	case strings.HasSuffix(t.Path, ".parquet") || strings.Contains("/"+t.Path, "/.") || strings.ContainsAny(t.Path, "*?["):
		return fmt.Errorf(`cannot append to %q: the path must be a folder, and no name in it may begin with "."`, t.Path)
	}
	return checkName(t.Path)
}

// fitDataset returns the partitions to write, and refuses rows that would leave the dataset
// unreadable. It goes by the last of the files, so that its cost does not grow with them.
func (s *service) fitDataset(ctx context.Context, t target, sent *arrow.Schema) (keys []string, _ error) {
	d, err := dataset.Open(ctx, t.Path, s.datasetOptions())
	if errors.Is(err, fs.ErrNotExist) {
		return t.PartitionBy, nil
	} else if err != nil {
		return nil, err
	}
	defer d.Close()
	if keys = d.Partitions(); t.PartitionBy != nil && !slices.Equal(t.PartitionBy, keys) {
		return nil, fmt.Errorf(`"partition_by" is %q, but the dataset is partitioned by %q`, t.PartitionBy, keys)
	}
	last, closer, err := d.OpenFile(ctx, len(d.Files())-1)
	if err != nil {
		return nil, err
	}
	defer closer.Close()
	stored, err := last.Schema(ctx, &pqarrow.ReadOptions{Dictionaries: pqarrow.Declared})
	if err != nil {
		return nil, err
	}
	union := schema.Matcher{}.Unify([]schema.FileFields{
		{Name: last.Name(), Fields: stored.Fields()}, {Name: "the upload", Fields: schema.AsDeclared(sent).Fields()},
	})
	return keys, union.Conflict(schema.FromArrow(stored).Fields)
}
