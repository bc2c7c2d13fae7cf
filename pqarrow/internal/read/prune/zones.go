package prune

import (
	"slices"
	"sort"

	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/stats"
)

// A zone is what statistics say that a row group or a page may hold, with its bounds as keys.
type zone struct {
	nulls, nans, values bool
	lo                  []byte
	hi                  eval.Cut
}

func (l *Leaf) zoneOf(s stats.Summary) zone {
	counted := s.Values != stats.Unknown
	z := zone{nulls: s.Nulls != 0}
	if counted && s.Nulls == s.Values {
		return z
	}
	z.nans = l.domain.Class == eval.FloatClass && s.NaNs != 0
	if z.nans && counted && s.NaNs != stats.Unknown && max(s.Nulls, 0)+s.NaNs == s.Values {
		return z
	}
	// An unknown bound leaves the keys of NaN in, which is only cautious.
	z.values, z.lo, z.hi = true, []byte(l.domain.Least()), eval.End
	if key, ok := l.stored.keyOf(s.Min, l.Rules().Order(), false); ok {
		z.lo = []byte(key)
	}
	if key, ok := l.stored.keyOf(s.Max, l.Rules().Order(), true); ok {
		z.hi = eval.Cut{Key: key}
	}
	return z
}

// judge says whether any of the zone's rows may pass, and whether any may fail.
func (z *zone) judge(a *eval.Atom) (pass, fail bool) {
	if z.nulls {
		pass, fail = a.Nulls, !a.Nulls
	}
	if z.nans {
		passes := a.Keys.Contains(a.NaNKey())
		pass, fail = pass || passes, fail || !passes
	}
	switch {
	case !z.values:
		return pass, fail
	case a.Matches != nil:
		return true, true
	}
	members, others := a.Keys.Meets(z.lo, z.hi)
	return pass || members, fail || others
}

// join returns a zone that may hold whatever either may.
func (z zone) join(other zone) zone {
	z.nulls, z.nans = z.nulls || other.nulls, z.nans || other.nans
	if other.values && (!z.values || string(other.lo) < string(z.lo)) {
		z.lo = other.lo
	}
	if other.values && (!z.values || other.hi.End || !z.hi.End && other.hi.Key > z.hi.Key) {
		z.hi = other.hi
	}
	z.values = z.values || other.values
	return z
}

// zones are those of successive row groups or pages. Joining them from either end gives
// zones that only grow, so the first and the last that an atom may pass are found by
// bisection, however the column is sorted. In one that is, few lie between the two.
//
//	each       1-3  4-6  7-9        x = 5
//	fromFirst  1-3  1-6  1-9        may pass from the second on
//	toLast     1-9  4-9  7-9        may pass up to the second
type zones struct{ each, fromFirst, toLast []zone }

func newZones(each []zone) *zones {
	z := &zones{each, slices.Clone(each), slices.Clone(each)}
	for i, last := 1, len(each)-1; i <= last; i++ {
		z.fromFirst[i] = z.fromFirst[i-1].join(each[i])
		z.toLast[last-i] = z.toLast[last-i+1].join(each[last-i])
	}
	return z
}

func (z *zones) bytes() (size int64) {
	const threeZones = 3 * 64
	for i := range z.each {
		size += threeZones + int64(len(z.each[i].lo)+len(z.each[i].hi.Key))
	}
	return size
}

// visit calls found for each zone in which a row may pass.
func (z *zones) visit(a *eval.Atom, found func(i int, fail bool)) {
	mayPass := func(z *zone) bool {
		pass, _ := z.judge(a)
		return pass
	}
	from := sort.Search(len(z.each), func(i int) bool { return mayPass(&z.fromFirst[i]) })
	to := sort.Search(len(z.each), func(i int) bool { return !mayPass(&z.toLast[i]) })
	for i := from; i < to; i++ {
		if pass, fail := z.each[i].judge(a); pass {
			found(i, fail)
		}
	}
}

// RowGroups returns the indices of those that their bounds and counts do not rule out.
// It decodes the metadata of all the tested chunks, once for as long as the cache keeps it.
// Unlike the other methods, it is for one goroutine.
func (p *Pruner) RowGroups() rows.Ranges {
	all := rows.All(int64(len(p.file.Metadata().RowGroups)))
	var search func(c *eval.Clause) rows.Ranges
	search = func(c *eval.Clause) (found rows.Ranges) {
		switch {
		case c.Atom != nil && !p.leaves[c.Atom.Index].canJudge(c.Atom), c.Items != nil && c.Items.Otherwise:
			return all
		case c.Items != nil && c.Items.Key != nil:
			return search(c.Items.Key).Intersect(search(c.Items.Test))
		case c.Items != nil:
			return search(c.Items.Test)
		case c.Atom != nil:
			p.leaves[c.Atom.Index].rowGroupZones().visit(c.Atom, func(i int, _ bool) {
				found = found.Append(rows.Range{From: int64(i), To: int64(i) + 1})
			})
		case c.All:
			found = all
			for i := 0; i < len(c.Parts) && len(found) > 0; i++ {
				found = found.Intersect(search(c.Parts[i]))
			}
		default:
			for _, part := range c.Parts {
				found = found.Union(search(part))
			}
		}
		return found
	}
	return search(p.Root)
}

func (l *Leaf) rowGroupZones() *zones {
	if l.zones != nil {
		return l.zones
	}
	column := l.node.Source.Column
	l.zones, _ = cache.Get(l.file.Scope, cache.Key{Kind: cache.RowGroupZones, Column: column}, func() (*zones, int64, error) {
		each := make([]zone, len(l.file.Metadata().RowGroups))
		for g := range each {
			// A chunk that cannot be decoded may hold anything, and pruning it reports why.
			summary := stats.Summary{Values: stats.Unknown, Nulls: stats.Unknown, NaNs: stats.Unknown}
			if chunk, err := l.file.File.Chunk(g, column); err == nil {
				summary = l.Rules().Chunk(chunk.ColumnMetaData)
			}
			each[g] = l.zoneOf(summary)
		}
		z := newZones(each)
		return z, z.bytes(), nil
	})
	return l.zones
}
