package dataset

import (
	"cmp"
	"math"
	"time"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// WriteOptions say how a dataset is written. Nil and the zero value are good
// defaults. What they point to must not change while a Writer uses it.
type WriteOptions struct {
	// Store takes the files. The default is the local file system.
	Store store.Store

	// PartitionBy names the columns that become folders, outermost first, and that
	// the files leave out. They may hold integers, floats, decimals, booleans, text,
	// binary, dates, times or timestamps.
	PartitionBy []string

	// File is how each file is written.
	File *pqarrow.WriteOptions

	// FileBytes is about the size at which a file ends and the next begins. The
	// default is 512 MiB.
	FileBytes int64

	// FileRows, if set, is the most rows in a file.
	FileRows int64

	// FileAge, if set, is how long a row may wait for its file to be finished. The
	// Writer then does as [Writer.Roll] does, whether or not it is being called. If
	// that fails, its next call returns the error.
	FileAge time.Duration

	// OpenFiles is the most files that are open at a time. Rows for other
	// partitions wait in memory. The default is 64.
	OpenFiles int

	// Memory is about the most bytes that waiting rows and unfinished row groups
	// take. Less of it makes for smaller row groups and more files. The default is
	// 256 MiB.
	Memory int64

	// Existing says what becomes of files that are already in the folder. A service
	// that restarts needs [Append].
	Existing Existing

	// RawTableFiles lets Existing replace files in a folder of a Delta, Iceberg or
	// Hudi table, which breaks the table. That is otherwise an error that matches
	// [pqarrow.ErrUnsupported].
	RawTableFiles bool

	// KeepFinished is for a service, which must not lose rows that it has acknowledged:
	//
	//   - No failure and no Abort removes a finished file.
	//   - A bad batch is refused whole, as by [pqarrow.WriteOptions.RefuseBadBatches].
	//   - Once the context has ended Write takes no more rows, but Roll and Close still
	//     finish the files.
	KeepFinished bool

	// OnFinished, if set, is told of each file once it is visible and durable. It needs
	// KeepFinished. Its error fails the Writer, and the file stays.
	//
	// Calls come one at a time, from inside the Writer's own calls or, with FileAge,
	// on another goroutine. The Writer waits for each, so they must not call its methods.
	OnFinished func(FinishedFile) error

	// KeepSummaries keeps each file's footer and metrics in memory for [Writer.Finished].
	KeepSummaries bool
}

// settle checks the options and fills in the defaults.
func (o *WriteOptions) settle() error {
	for name, wrong := range map[fault.Option]bool{
		"WriteOptions.FileBytes": o.FileBytes < 0, "WriteOptions.FileRows": o.FileRows < 0, "WriteOptions.FileAge": o.FileAge < 0,
		"WriteOptions.OpenFiles": o.OpenFiles < 0, "WriteOptions.Memory": o.Memory < 0, "WriteOptions.Existing": o.Existing > ReplaceAll,
	} {
		if wrong {
			return fault.Errorf("%v is out of range", name)
		}
	}
	if o.OnFinished != nil && !o.KeepFinished {
		return needsKeepFinished("WriteOptions.OnFinished")
	}
	o.FileBytes, o.OpenFiles, o.Memory = cmp.Or(o.FileBytes, 512<<20), cmp.Or(o.OpenFiles, 64), cmp.Or(o.Memory, 256<<20)
	o.FileRows, o.Store = cmp.Or(o.FileRows, math.MaxInt64), orLocal(o.Store)
	return nil
}

func needsKeepFinished(what string) error {
	return fault.Errorf("%s needs %v, or a file could be removed after it was called durable", what, fault.Option("WriteOptions.KeepFinished"))
}
