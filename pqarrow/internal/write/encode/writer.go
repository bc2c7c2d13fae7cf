package encode

import (
	"cmp"
	"context"
	"slices"

	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/thriftlite/format"
)

// Layout says how a file is cut into row groups. Nothing in it stands for a default.
type Layout struct {
	RowGroupRows, RowGroupBytes int64
	BlockBytes                  int64 // 0 for no alignment
	Sorting                     []format.SortingColumn
	Encrypted                   bool
	Threads                     int
	Budget                      *budget.Budget // nil for one of its own
	// AfterRowGroup, if set, is called with the rows so far whenever a row group has ended.
	AfterRowGroup func(rows int64) error
}

// A Writer writes row groups. It is for one goroutine at a time, and none of its
// own outlives a call.
type Writer struct {
	Layout
	account *budget.Account
	held    int64 // of the account
	out     *pages.Writer
	columns []*Column
	planner planner
	rows    int64 // of the row groups that have been written
	totals  []Totals
}

// NewWriter returns a Writer for the leaves of out's schema.
func NewWriter(ctx context.Context, out *pages.Writer, columns []*Column, layout Layout) *Writer {
	return &Writer{
		Layout: layout, account: layout.Budget.Open(ctx, layout.Threads), out: out, columns: columns, totals: newTotals(columns),
		planner: planner{columns: columns, maxRows: layout.RowGroupRows, maxBytes: layout.RowGroupBytes},
	}
}

// bytesPerThread is the least work that is worth starting a goroutine for.
const bytesPerThread = 128 << 10

// Write encodes parts, and writes the row groups that they complete. With flush
// it writes the last one too. After an error the Writer holds nothing, and must
// not be used.
func (w *Writer) Write(ctx context.Context, parts []Part, flush bool) error {
	w.limitGroups()
	err := w.encode(ctx, parts, flush)
	if err == nil && w.mustGiveWay() {
		err = w.encode(ctx, nil, true)
	}
	if err != nil {
		w.Release()
	}
	return err
}

func (w *Writer) encode(ctx context.Context, parts []Part, flush bool) error {
	c := &call{Writer: w, ctx: ctx, groups: w.planner.plan(parts, flush)}
	var work int64
	for _, g := range c.groups {
		work += g.work()
	}
	c.threads = int(min(int64(w.account.Threads()), 1+work/bytesPerThread))
	err := c.run()
	if g := w.planner.open; g != nil {
		g.segments = nil
		clear(g.weights)
	}
	if err == nil && (flush || c.written > 0) {
		err = w.out.Flush()
	}
	if err != nil {
		for _, g := range c.groups {
			g.release()
		}
		return err
	}
	w.hold(w.memory())
	return nil
}

// work estimates the bytes that a call has to encode for the group.
func (g *rowGroup) work() int64 {
	if g.complete {
		return g.bytes
	}
	return g.added()
}

// added returns the Arrow bytes of the rows that the current call adds.
func (g *rowGroup) added() (bytes int64) {
	for _, weight := range g.weights {
		bytes += weight
	}
	return bytes
}

// schedule returns a group's leaves in the order to encode them. That is the file's, so that
// the sink can work meanwhile, but a heavy leaf starts early enough to end with the others.
func (c *call) schedule(g *rowGroup) []int {
	leaves, starts := make([]int, len(c.columns)), make([]int64, len(c.columns))
	var total int64
	for i, column := range c.columns {
		leaves[i], starts[i] = i, total
		total += g.weights[column.Field]
	}
	for i, column := range c.columns {
		starts[i] = min(starts[i], total-int64(c.threads)*g.weights[column.Field])
	}
	slices.SortStableFunc(leaves, func(a, b int) int { return cmp.Compare(starts[a], starts[b]) })
	return leaves
}

// writeChunk writes a group's next chunk, and ends the group after the last.
func (w *Writer) writeChunk(g *rowGroup, leaf int) error {
	if leaf == 0 {
		if err := w.align(g); err != nil {
			return err
		}
	}
	if leaf < len(w.columns) {
		k := g.encoders[leaf].chunk
		g.encoders[leaf] = nil
		w.totals[leaf].add(k)
		if k.lacksBounds() {
			// iceberg-go takes a file's bounds from the chunks that have any, and would lose this one's rows.
			w.out.OmitBounds(leaf)
		}
		if err := w.out.WriteChunk(&k.out, &k.info); err != nil || leaf+1 < len(w.columns) {
			return err
		}
	}
	w.rows += g.rows
	if err := w.out.EndRowGroup(g.rows, w.Sorting); err != nil || w.AfterRowGroup == nil {
		return err
	}
	return w.AfterRowGroup(w.rows)
}

// pageCipherBytes is the most that encryption adds to a page and its header.
const pageCipherBytes = 72

// align pads the file so that a row group does not lie across a block boundary
// that it could start on. The first one follows the magic bytes.
func (w *Writer) align(g *rowGroup) error {
	if w.BlockBytes == 0 || g.ordinal == 0 {
		return nil
	}
	var size int64
	for _, e := range g.encoders {
		if size += e.chunk.out.Size(); w.Encrypted {
			size += pageCipherBytes * int64(e.chunk.pages+1)
		}
	}
	if left := w.BlockBytes - w.out.Offset()%w.BlockBytes; size > left && left < w.BlockBytes {
		return w.out.Pad(left)
	}
	return nil
}

// Work runs a function as one of the budget's workers.
func (w *Writer) Work(work func()) { w.account.Work(work) }

// Rows returns those of the row groups that have been written.
func (w *Writer) Rows() int64 { return w.rows }

// Buffered estimates the bytes that the open row group will take.
func (w *Writer) Buffered() (bytes int64) {
	if g := w.planner.open; g != nil {
		for _, e := range g.encoders {
			bytes += e.size()
		}
	}
	return bytes
}

// Release drops the open row group, the Arrow dictionaries that it holds, and its share
// of the budget.
func (w *Writer) Release() {
	if g := w.planner.open; g != nil {
		g.release()
	}
	w.planner.end()
	w.account.Close()
	w.held = 0
}

func (g *rowGroup) release() {
	for _, e := range g.encoders {
		if e != nil {
			e.release()
		}
	}
}
