package pqarrow

import (
	"io"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/write/journal"
)

const journalOption = fault.Option("WriteOptions.Journal")

// openJournal returns the writer through which a sink's bytes must go.
func openJournal(sink io.Writer) (*journal.Writer, error) {
	file, ok := sink.(journal.File)
	if !ok {
		return nil, fault.Errorf("%v needs a local file that is written under its own name, such as an *os.File", journalOption)
	}
	j, err := journal.New(file)
	return j, fault.At(err, "%v", journalOption)
}

// checkpoint records that the file could end here, after so many rows.
func (w *Writer) checkpoint(rows int64) error {
	keys, err := w.footer.finish(rows)
	if err != nil {
		return err
	}
	checkpoint, err := w.out.Checkpoint(keys)
	if err != nil {
		return err
	}
	return w.journal.Record(checkpoint)
}

// A pendingFile is one of the two kinds in package atomicfile.
type pendingFile interface {
	io.Writer
	Commit() error
	Abort() error
}

// createForWriteFile starts a file that appears whole, or one that can be recovered.
func createForWriteFile(path string, journaled bool) (pendingFile, error) {
	if journaled {
		return atomicfile.CreateInPlace(path)
	}
	return atomicfile.Create(path)
}
