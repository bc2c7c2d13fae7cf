package sorter

import (
	"bytes"
	"io"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/order"
)

// A run is rows that are in order, and that can be read once.
type run struct {
	bytes int64 // of memory, to merge it
	open  func() (stream, error)
}

// fanIn returns how many of some runs, from the first on, can be merged at a time.
func (j *job) fanIn(runs []run) (n int, bytes int64) {
	for room := j.room(); n < min(len(runs), mostRuns) && (n < 2 || bytes+runs[n].bytes <= room); n++ {
		bytes += runs[n].bytes
	}
	return n, bytes
}

func (j *job) fits(runs []run) bool {
	n, _ := j.fanIn(runs)
	return n == len(runs)
}

// merge returns the rows of all the runs in order. Of equal rows, an earlier run's go first.
func (j *job) merge(runs []run) (_ stream, err error) {
	for err == nil && !j.fits(runs) {
		runs, err = j.mergePass(runs)
	}
	if err != nil {
		return nil, err
	}
	return j.newMerger(runs, j.outputBytes())
}

// mergePass makes longer runs of neighbours, until few enough are left or it has met them all.
func (j *job) mergePass(runs []run) ([]run, error) {
	spill := &spiller{job: j}
	defer spill.abandon()
	for len(runs) > 1 && !j.fits(slices.Concat(spill.runs, runs)) {
		n, _ := j.fanIn(runs)
		merged, err := j.newMerger(runs[:n], j.spillBytes())
		if err == nil {
			err = spill.add(merged)
		}
		if err == nil {
			err = spill.endRun()
		}
		if err != nil {
			return nil, err
		}
		runs = runs[n:]
	}
	return append(spill.runs, runs...), nil
}

// A merger goes in rounds. It holds some rows of each run, and takes from all of them those
// that no unread row can come before:
//
//	run 0   1 4 │ 6 8 …
//	run 1   2 5 │ …          the least of the last rows held is the bound
//	run 2   3   │ 7 9 …
//
// Those are put in order as any rows in memory are. That is faster than a heap of runs,
// since it goes by radix and by columns, and costs nothing where runs do not overlap.
type merger struct {
	*job
	heads      []*head
	batchBytes int64
	round      stream
}

// A head is the rows of a run that have been read, and not yet taken.
type head struct {
	source stream // nil once it has ended
	parts  []part
	last   []byte // the key of the last row read
}

// A part is the rest of a batch.
type part struct {
	batch    arrow.RecordBatch
	key      order.Encoder
	from     int
	rowBytes int64
}

func (j *job) newMerger(runs []run, batchBytes int64) (stream, error) {
	m := &merger{job: j, batchBytes: batchBytes, round: &sliced{}}
	var held int64
	for _, r := range runs {
		source, err := r.open()
		if err != nil {
			m.close()
			return nil, err
		}
		m.heads, held = append(m.heads, &head{source: source}), held+r.bytes
	}
	j.hold(held)
	return m, nil
}

func (m *merger) next() (arrow.RecordBatch, error) {
	for {
		batch, err := m.round.next()
		if err != io.EOF { //nolint:errorlint // a wrapped one is a failure
			return batch, err
		}
		m.round.close()
		m.round = &sliced{}
		batches, err := m.takeRound()
		if err != nil {
			return nil, err
		}
		round, err := m.sortBatches(batches, m.batchBytes)
		if err != nil {
			return nil, err
		}
		m.round = round
	}
}

func (m *merger) takeRound() (batches []arrow.RecordBatch, _ error) {
	if err := m.ctx.Err(); err != nil {
		return nil, err
	}
	var bound *head
	least := m.spillBytes() / 2
	for _, h := range m.heads {
		if err := h.fill(m.order, least); err != nil {
			return nil, err
		}
		if h.source != nil && (bound == nil || bytes.Compare(h.last, bound.last) < 0) {
			bound = h
		}
	}
	// The bound's run may have more rows that equal it, and those go before any of later runs.
	later := false
	for _, h := range m.heads {
		batches = h.take(batches, func(key []byte) bool {
			return bound != nil && (bytes.Compare(key, bound.last) > 0 || later && bytes.Equal(key, bound.last))
		})
		later = later || h == bound
	}
	if batches == nil {
		return nil, io.EOF
	}
	return batches, nil
}

// fill reads on until the head has a row and so many bytes, which keeps rounds large.
func (h *head) fill(by order.Order, least int64) error {
	var held int64
	for _, p := range h.parts {
		held += p.rowBytes * (p.batch.NumRows() - int64(p.from))
	}
	for h.source != nil && held <= least {
		batch, err := h.source.next()
		if err == io.EOF { //nolint:errorlint // a wrapped one is a failure
			h.source.close()
			h.source = nil
			break
		} else if err != nil {
			return err
		}
		size := footprintOf(batch)
		p := part{batch: batch, key: by.Encoder(batch), rowBytes: size.values / size.rows}
		h.parts, h.last, held = append(h.parts, p), p.key(h.last[:0], int(size.rows)-1), held+size.values
	}
	return nil
}

// take appends the rows before the first whose key must wait.
func (h *head) take(batches []arrow.RecordBatch, mustWait func(key []byte) bool) []arrow.RecordBatch {
	var key []byte
	for len(h.parts) > 0 {
		p := &h.parts[0]
		rows := int(p.batch.NumRows())
		to := p.from + sort.Search(rows-p.from, func(i int) bool {
			key = p.key(key[:0], p.from+i)
			return mustWait(key)
		})
		if to > p.from {
			batches = append(batches, p.batch.NewSlice(int64(p.from), int64(to)))
		}
		p.from = to
		if to < rows {
			break
		}
		p.batch.Release()
		h.parts = slices.Delete(h.parts, 0, 1)
	}
	return batches
}

func (m *merger) close() {
	m.round.close()
	for _, h := range m.heads {
		for _, p := range h.parts {
			p.batch.Release()
		}
		if h.source != nil {
			h.source.close()
		}
	}
	m.heads = nil
}
