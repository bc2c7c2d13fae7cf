package scan

import (
	"math"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
)

type stage uint8

const (
	selecting stage = iota
	selected
	trimmed
	opening
	opened
	started
)

// A part is some rows of a row group. A job has it to itself while it is
// selecting or opening.
type part struct {
	*rowGroup
	place  int64
	wanted rows.Ranges
	later  int // about how many parts follow
	stage  stage
	err    error

	selection    rows.Selection
	count, taken int64 // of the selected rows
	numbered     rows.Cursor

	shelves map[int]*assemble.Shelf // by leaf

	batchRows int64
	tasks     []*task
	outputs   []columnOutput
	ranges    []fetch.Range // yet to be announced
	lease     *fetch.Lease

	// Bytes of pages and dictionaries: as the footer leads one to expect, and as found.
	expected, found int64
	charged         int64 // to the account, for all but its pieces
}

// retire drops the parts and files that have been delivered, and admits others.
func (s *Scan) retire() {
	for {
		s.admit()
		s.advance()
		switch {
		case len(s.parts) > 0 && s.parts[0].isDelivered():
			s.release(s.parts[0])
			s.parts[0], s.parts = nil, s.parts[1:]
		case len(s.files) > 0 && s.files[0].isDelivered():
			s.closeFile(s.files[0])
			s.files[0], s.files = nil, s.files[1:]
		default:
			return
		}
	}
}

func (p *part) isDelivered() bool { return p.stage == started && p.err == nil && p.taken == p.count }

// admit opens files and makes parts of them, as far ahead as the scan may go.
func (s *Scan) admit() {
	if s.closed || s.suspended {
		return
	}
	s.openAhead()
	for f := s.nextUncut(); f != nil && s.left > 0; f = s.nextUncut() {
		if len(s.parts) > 0 && (len(s.parts) >= f.window(s.Threads) || !s.account.HasRoom(0)) {
			return
		}
		p := s.nextPart(f)
		s.parts = append(s.parts, p)
		if !f.isFiltered() {
			p.selection, p.stage = p.selection.AppendRanges(p.wanted...), selected
			s.advance()
			continue
		}
		s.beginSelecting(p)
	}
}

func (s *Scan) beginSelecting(p *part) {
	enough := s.skip + min(s.left, math.MaxInt64-s.skip)
	s.begin(p, func() error { return s.choose(p, enough) })
}

func (s *Scan) nextPart(f *openFile) *part {
	if s.group == nil {
		s.group = s.newGroup(f, f.uncut[0])
	}
	g := s.group
	p := &part{rowGroup: g, place: s.admitted, later: len(f.uncut) - 1 + s.Fragments - 1 - f.index, wanted: g.cut()}
	s.admitted++
	f.parts++
	if len(g.Rows) == 0 {
		s.group, f.uncut = nil, f.uncut[1:]
	} else {
		g.users++
	}
	return p
}

// begin runs the work of a part's present stage.
func (s *Scan) begin(p *part, work func() error) {
	j := &budget.Job{Major: p.place, Minor: -1}
	j.Work = func() { p.err = work() }
	j.Done = func() {
		p.stage++
		s.advance()
	}
	if p.file.Input.IsRemote() {
		s.queue.Start(j)
	} else {
		s.queue.Add(j)
	}
}

// advance takes each part as far as its turn and the budget allow. If the oldest has to
// wait for memory, that is left to the caller of Next.
func (s *Scan) advance() {
	slowest, ahead := started, int64(0) // of the parts passed
	for i, p := range s.parts {
		if s.closed || s.suspended || p.stage == selecting {
			return
		}
		if p.stage == selected {
			s.trim(p)
		}
		if p.stage == trimmed && slowest >= opening {
			s.tryOpen(p, i == 0)
		}
		if p.stage >= opened && i > 0 {
			ahead += p.expected
		}
		if p.stage == opened && slowest >= opened && p.ranges != nil {
			p.lease, p.ranges = p.file.Input.announce(p.ranges), nil
		}
		fits := s.Whole || ahead <= 2*int64(s.ReadAhead)
		if p.stage == opened && slowest == started && p.err == nil && fits && s.account.TryReserve(p.expected) {
			s.start(p)
		}
		slowest = min(slowest, p.stage)
	}
}

func (s *Scan) trim(p *part) {
	passed := p.selection.Count()
	p.count = min(max(passed-s.skip, 0), s.left)
	if p.count < passed {
		p.selection = p.selection.Slice(s.skip, p.count)
	}
	s.skip, s.left, p.numbered = max(s.skip-passed, 0), s.left-p.count, p.selection.Cursor()
	p.stage = trimmed
}

// chunkBytes is about what a chunk's metadata, its stream and its reader take.
const chunkBytes = 2 << 10

func (s *Scan) tryOpen(p *part, isOldest bool) {
	bytes := int64(len(p.Columns)) * chunkBytes
	switch {
	case p.count == 0 || p.err != nil:
		p.stage = started
	case isOldest || s.account.HasRoom(bytes):
		s.charge(p, bytes)
		p.stage = opening
		s.begin(p, func() error { return s.open(p) })
	}
}

// start queues the streams of a part whose expected bytes have been reserved.
func (s *Scan) start(p *part) {
	p.stage = started
	p.charged += p.expected
	for _, k := range p.tasks {
		s.queue.Add(&k.Job)
	}
}

func (s *Scan) charge(p *part, bytes int64) {
	p.charged += bytes
	s.account.Charge(bytes)
}

// dropStreams frees all that a part holds but its selection.
func (s *Scan) dropStreams(p *part) {
	for i := range p.outputs {
		p.outputs[i].release()
	}
	for _, shelf := range p.shelves {
		shelf.Release()
	}
	p.lease.Release()
	s.charge(p, -p.charged)
	p.outputs, p.tasks, p.shelves, p.ranges, p.lease, p.expected, p.found = nil, nil, nil, nil, nil, 0, 0
}

func (s *Scan) release(p *part) {
	s.dropStreams(p)
	p.release()
	p.file.parts--
}
