package main

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pqarrow"
)

func dropUnusedFlag(cmd *cobra.Command, drop *bool) {
	cmd.Flags().BoolVar(drop, "drop-unused-entries", false, "leave out the entries of declared dictionaries that no row uses")
}

// writeArrow writes rows as Arrow IPC. Unless they are all of their inputs' rows,
// the kept dictionaries lose the values of the others.
func (r *rows) writeArrow(sink io.Writer, format fileFormat, dropUnused bool) error {
	create := ipcfile.NewStreamWriter
	if format == arrowFile {
		create = ipcfile.NewFileWriter
	}
	if !r.whole || dropUnused {
		trimmed := r.trimmed(dropUnused)
		defer trimmed.Release()
		r = rowsIn(trimmed)
	}
	w, err := create(sink, r.schema)
	if err != nil {
		return err
	}
	defer w.Release()
	return r.writeTo(w)
}

// trimmed returns the rows without the dictionary entries that none of them uses.
func (r *rows) trimmed(declared bool) array.RecordReader {
	source := r.reader()
	defer source.Release()
	return pqarrow.TrimDictionaries(source, &pqarrow.TrimOptions{Declared: declared})
}
