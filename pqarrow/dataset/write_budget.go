package dataset

import (
	"cmp"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// route writes rows if their partition has a file or may open one. Otherwise they
// wait, since closing a file for each would turn shuffled rows into countless tiny files.
func (w *Writer) route(o *output, rows arrow.RecordBatch) error {
	if !slices.Contains(w.open, o) && len(w.open) == w.opts.OpenFiles {
		rows.Retain()
		o.waiting, o.waitingBytes = append(o.waiting, rows), o.waitingBytes+sizeOf(rows)+arrayBytes*rows.NumCols()
		w.waiting.count(rows, +1)
		return nil
	}
	if err := w.admit(o); err != nil {
		return err
	}
	return o.write(rows)
}

// admit makes o the most recent of the open outputs, and writes its waiting rows.
func (w *Writer) admit(o *output) error {
	w.open = append(slices.DeleteFunc(w.open, func(other *output) bool { return other == o }), o)
	if len(w.open) > w.opts.OpenFiles {
		oldest := w.open[0]
		w.open = slices.Delete(w.open, 0, 1)
		if err := oldest.commit(); err != nil {
			return err
		}
	}
	for _, rows := range o.waiting {
		w.waiting.count(rows, -1)
	}
	return o.drain()
}

func (w *Writer) held() int64 {
	bytes := w.waiting.bytes
	for _, o := range w.open {
		bytes += o.fileMemory()
	}
	return bytes
}

// fileMemory returns all that the partition's open file holds, hash tables included. It
// counts twice: Go's collector lets as much garbage gather beside what stays in memory.
func (o *output) fileMemory() int64 {
	if o.file == nil {
		return 0
	}
	return 2 * o.file.InUse()
}

// leastMetadata is what a file may always keep of its finished row groups.
const leastMetadata = 256 << 10

// relieve ends a partition's row group. It ends the file too if the metadata that
// remains would crowd out the next row groups, and so make ever more of itself.
func (w *Writer) relieve(o *output) error {
	if err := o.flush(); err != nil || o.fileMemory() <= max(w.opts.Memory/4/int64(max(len(w.open), 1)), leastMetadata) {
		return err
	}
	return o.commit()
}

// makeRoom writes out the partitions that hold most, once memory is short. It frees
// a quarter of the budget, so that they are seldom sorted.
func (w *Writer) makeRoom() error {
	if w.held() <= w.opts.Memory {
		return nil
	}
	fullest := slices.Clone(w.outputs)
	slices.SortStableFunc(fullest, func(a, b *output) int {
		return cmp.Compare(b.fileMemory()+b.waitingBytes, a.fileMemory()+a.waitingBytes)
	})
	for _, o := range fullest {
		if w.held() <= w.opts.Memory-w.opts.Memory/4 {
			break
		}
		var err error
		if o.waiting != nil {
			err = w.admit(o)
		} else if o.file != nil {
			err = w.relieve(o)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// arrayBytes is about what an array takes besides its buffers.
const arrayBytes = 512

// A ledger counts the memory that batches keep alive. They share dictionaries and
// the buffers of views, which count once.
type ledger struct {
	users map[*memory.Buffer]int
	bytes int64
}

// count adds a batch if change is +1, and takes it away if it is -1.
func (l *ledger) count(rows arrow.RecordBatch, change int) {
	if l.users == nil {
		l.users = map[*memory.Buffer]int{}
	}
	for _, column := range rows.Columns() {
		l.countArray(column.Data(), change)
	}
}

func (l *ledger) countArray(data arrow.ArrayData, change int) {
	l.bytes += int64(change) * arrayBytes
	for _, buffer := range data.Buffers() {
		before := l.users[buffer]
		l.users[buffer] += change
		if l.users[buffer] == 0 {
			delete(l.users, buffer)
		}
		if buffer != nil && (before == 0 || before+change == 0) {
			l.bytes += int64(change * buffer.Cap())
		}
	}
	for _, child := range data.Children() {
		l.countArray(child, change)
	}
	if arrays.Storage(data.DataType()).ID() == arrow.DICTIONARY {
		l.countArray(data.Dictionary(), change)
	}
}
