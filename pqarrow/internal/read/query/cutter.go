package query

import (
	"errors"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
)

// A cutter makes values of a scan's batches. Where a batch has more rows than a narrow
// index or run end can count, it makes several.
type cutter[T any] struct {
	scan *scan.Scan
	// build borrows a batch, and fails with arrays.ErrOverflow to be given a shorter one.
	build func(*scan.Batch) (T, error)

	batch *scan.Batch // being cut
	used  int64       // of its rows
	fits  int64       // how many rows to try
}

// next returns the next value, and whether there is one.
func (c *cutter[T]) next() (value T, ok bool, err error) {
	if c.batch == nil {
		c.batch, err = c.scan.Next()
		if c.batch == nil {
			return value, false, err
		}
		c.used, c.fits = 0, c.batch.Rows
	}
	for {
		n := min(c.fits, c.batch.Rows-c.used)
		if value, err = c.buildRows(n); errors.Is(err, arrays.ErrOverflow) && n > 1 {
			c.fits = n / 2
			continue
		}
		err = c.batch.Place(err)
		c.used += n
		if c.used == c.batch.Rows {
			c.batch.Release()
			c.batch = nil
		}
		return value, err == nil, err
	}
}

func (c *cutter[T]) buildRows(n int64) (T, error) {
	if n == c.batch.Rows {
		return c.build(c.batch)
	}
	some := c.batch.Slice(c.scan.Mem, c.used, c.used+n)
	defer some.Release()
	return c.build(some)
}

// close ends the scan. It must be called once.
func (c *cutter[T]) close() {
	defer c.scan.Close()
	if c.batch != nil {
		c.batch.Release()
	}
}

// A layout says how one fragment's pieces become the columns of a batch.
type layout[C any] struct {
	columns   []C
	constants []*constant // by column; nil for one that is stored
}

// clone returns a layout with constants of its own. This one must have made no arrays.
func (l *layout[C]) clone() *layout[C] {
	constants := make([]*constant, len(l.constants))
	for i, c := range l.constants {
		if c != nil {
			constants[i] = new(*c)
		}
	}
	return &layout[C]{l.columns, constants}
}

func (l *layout[C]) release() {
	for _, c := range l.constants {
		c.release()
	}
}

// layouts hold one for each fragment, from when it is opened until a later one's turn.
type layouts[C any] struct {
	each    []*layout[C]
	current int
}

func (l *layouts[C]) of(b *scan.Batch) *layout[C] {
	for ; l.current < b.Fragment; l.current++ {
		l.release()
	}
	return l.each[l.current]
}

// release frees the current layout's constants. The others have made none.
func (l *layouts[C]) release() {
	if l.current < len(l.each) && l.each[l.current] != nil {
		l.each[l.current].release()
		l.each[l.current] = nil
	}
}
