package fetch

import (
	"slices"
	"sort"
)

// A Lease holds the blocks of one call of Want.
type Lease struct {
	*Reader
	spans  []span   // by offset
	blocks []*block // by offset
}

// A span is a wanted range, with those of its blocks that it has yet to pass.
type span struct {
	Range
	ahead []*block
}

// Release drops the lease's blocks and cancels their requests. It may be called
// more than once, and on nil.
func (l *Lease) Release() {
	if l == nil {
		return
	}
	p := l.owner
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, b := range l.blocks {
		p.drop(b)
	}
	l.spans, l.blocks = nil, nil
	p.leases = slices.DeleteFunc(p.leases, func(other *Lease) bool { return other == l })
	p.spent = slices.DeleteFunc(p.spent, func(b *block) bool { return b.dropped })
	p.advance()
}

func (l *Lease) blockAt(off int64) *block {
	i := sort.Search(len(l.blocks), func(i int) bool { return l.blocks[i].end() > off })
	if i == len(l.blocks) || l.blocks[i].Offset > off {
		return nil
	}
	return l.blocks[i]
}

// pass notes a read. Spans are read front to back, so whatever lies before the
// read's end in a span that it touches is no longer wanted, read or not.
func (l *Lease) pass(read Range) {
	i := sort.Search(len(l.spans), func(i int) bool { return l.spans[i].end() > read.Offset })
	for ; i < len(l.spans) && l.spans[i].Offset < read.end(); i++ {
		s := &l.spans[i]
		for len(s.ahead) > 0 && min(s.ahead[0].end(), s.end()) <= read.end() {
			b := s.ahead[0]
			s.ahead = s.ahead[1:]
			b.spans--
			if b.spans == 0 {
				l.owner.spend(b)
			}
		}
	}
}
