package main

import (
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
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
	w, err := create(sink, r.schema)
	if err != nil {
		return err
	}
	defer w.Release()
	if r.whole && !dropUnused {
		return r.writeTo(w)
	}
	trimmer := arrays.NewTrimmer(r.schema, arrowschema.Trimmed(dropUnused), r.next)
	defer trimmer.Release()
	trimmed := rows{next: trimmer.Next}
	return trimmed.writeTo(releasing{w})
}

// releasing is a writer that owns the batches it is given.
type releasing struct{ batchWriter }

func (w releasing) Write(batch arrow.RecordBatch) error {
	defer batch.Release()
	return w.batchWriter.Write(batch)
}
