package encode

import (
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
)

// A Part is some rows of every top-level column.
type Part struct {
	Columns []Slice
	Rows    int
}

// A Slice is an array from a row on.
type Slice struct {
	Data arrow.ArrayData
	From int
}

// A segment is the rows of a part that go to one row group.
type segment struct {
	part       *Part
	from, rows int
}

// A rowGroup is a row group on its way to the sink.
type rowGroup struct {
	ordinal     int
	rows, bytes int64
	maxBytes    int64
	complete    bool

	// What the current call adds, and its bytes by top-level column.
	segments []segment
	weights  []int64

	encoders []*encoder // by leaf; nil before its first task and once it is written
	finished []bool     // guarded by the queue's lock
}

// A planner cuts rows into row groups.
type planner struct {
	columns           []*Column
	maxRows, maxBytes int64

	open   *rowGroup
	groups int
	merges []merge // by leaf, for the open group
	shares []int64
}

// plan returns the row groups that the parts go to. All but the last are
// complete, and with flush the last is too.
func (p *planner) plan(parts []Part, flush bool) (groups []*rowGroup) {
	if p.open != nil {
		groups = append(groups, p.open)
	}
	for i := range parts {
		part := &parts[i]
		for from := 0; from < part.Rows; {
			if p.open == nil {
				groups = append(groups, p.start(len(part.Columns)))
			}
			from += p.take(part, from)
		}
	}
	if flush {
		p.end()
	}
	return groups
}

func (p *planner) start(fields int) *rowGroup {
	p.open = &rowGroup{ordinal: p.groups, maxBytes: p.maxBytes, weights: make([]int64, fields)}
	p.groups++
	if p.merges == nil {
		p.merges, p.shares = make([]merge, len(p.columns)), make([]int64, fields)
	}
	return p.open
}

// end completes the open group, if there is one.
func (p *planner) end() {
	if p.open != nil {
		p.open.complete, p.open = true, nil
	}
	for i := range p.merges {
		p.merges[i].reset()
	}
}

// take gives the open group as many of a part's rows as it has room for, and
// ends it if it is full. An empty group takes at least one row.
func (p *planner) take(part *Part, from int) int {
	g := p.open
	n := int(min(int64(part.Rows-from), p.maxRows-g.rows))
	if !p.mergeDictionaries(part) {
		p.end()
		return 0
	}
	size := p.size(part, from, n)
	full := size > g.maxBytes-g.bytes
	if full {
		n = p.fit(part, from, n)
		size = p.size(part, from, n)
	}
	if n > 0 {
		g.segments, g.rows, g.bytes = append(g.segments, segment{part, from, n}), g.rows+int64(n), g.bytes+size
		for i, share := range p.shares {
			g.weights[i] += share
		}
	}
	if full || g.rows == p.maxRows {
		p.end()
	}
	return n
}

// size returns the Arrow bytes of n rows, and sets each column's share. A kept
// dictionary counts as its values, since it may be written as those.
func (p *planner) size(part *Part, from, n int) (size int64) {
	field := -1
	for _, c := range p.columns {
		if c.Field != field {
			field = c.Field
			s := part.Columns[field]
			p.shares[field] = arrays.SizeAs(s.Data, c.Type, s.From+from, s.From+from+n)
			size += p.shares[field]
		}
	}
	return size
}

// fit returns how many of n rows the open group has the bytes for.
func (p *planner) fit(part *Part, from, n int) int {
	g := p.open
	n = sort.Search(n, func(i int) bool { return p.size(part, from, i+1) > g.maxBytes-g.bytes })
	if g.rows == 0 {
		return max(n, 1)
	}
	return n
}

// mergeDictionaries reports whether the open group's chunks can take the
// declared dictionaries of a part, and counts what they add.
func (p *planner) mergeDictionaries(part *Part) bool {
	for i, c := range p.columns {
		if !c.keepsDeclared() {
			continue
		}
		added, ok := p.merges[i].add(c.Column.Dictionary(part.Columns[c.Field].Data), c.Declared)
		if !ok {
			return false
		}
		p.open.bytes += added
	}
	return true
}
