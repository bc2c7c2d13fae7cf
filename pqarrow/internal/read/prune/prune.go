// Package prune works out from a file's statistics which of its rows can pass a filter.
// It imports eval, assemble, cache, stats and pages.
//
// Start at [Pruner.Prune]. Each stage of it is a method in chunk.go, and zones.go
// judges bounds and searches them.
package prune

import (
	"io"
	"slices"

	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
)

// A Reason is a stage of pruning.
type Reason uint8

// The stages, cheapest first.
const (
	NotPruned Reason = iota
	ByBounds
	ByBloom
	ByDictionary
	ByPageIndex
)

// A Verdict is what statistics say about the rows of a row group.
type Verdict struct {
	Maybe rows.Ranges // no others pass
	Sure  rows.Ranges // all of these pass
	By    Reason      // the last stage that removed rows
}

func (v Verdict) isSettled() bool { return v.Maybe.Count() == v.Sure.Count() }

// A Pruner judges the row groups of one file. It is safe for concurrent use.
type Pruner struct {
	*eval.Predicate
	// Paths lead to the predicate's columns in the file. Those that it no longer
	// tests have nil.
	Paths [][]*schema.Node

	file   cache.File
	leaves []*Leaf // by column
}

// NewPruner takes a settled predicate, and the path of each column that it still tests.
// The hashes may be shared by all the files of a query.
func NewPruner(predicate *eval.Predicate, file cache.File, paths [][]*schema.Node, trust stats.Policy, hashes *Hashes) *Pruner {
	p := &Pruner{Predicate: predicate, Paths: make([][]*schema.Node, len(paths)), file: file, leaves: make([]*Leaf, len(paths))}
	predicate.Root.EachAtom(func(a *eval.Atom) {
		if i := a.Index; p.leaves[i] == nil {
			p.Paths[i], p.leaves[i] = paths[i], newLeaf(file, paths[i][len(paths[i])-1], a.Domain, trust)
			p.leaves[i].hashes = hashes
		}
	})
	return p
}

// ByFooter judges a row group by its bounds and counts, without reading.
func (p *Pruner) ByFooter(rowGroup int) (Verdict, error) { return p.prune(nil, rowGroup, ByBounds) }

// Prune judges a row group by everything that may pay for its reading. It
// passes over structures that are damaged.
func (p *Pruner) Prune(src io.ReaderAt, rowGroup int) (Verdict, error) {
	return p.prune(src, rowGroup, ByPageIndex)
}

// A judgement narrows the verdict on each clause of one row group, stage by stage.
type judgement struct {
	*Pruner
	src      io.ReaderAt
	rowGroup int
	all      rows.Ranges
	verdicts []Verdict          // by clause
	chunks   []*chunkStatistics // by column
}

func (p *Pruner) prune(src io.ReaderAt, rowGroup int, last Reason) (Verdict, error) {
	j := &judgement{Pruner: p, src: src, rowGroup: rowGroup, all: rows.All(p.file.Metadata().RowGroups[rowGroup].NumRows)}
	j.verdicts, j.chunks = slices.Repeat([]Verdict{{Maybe: j.all}}, p.Clauses), make([]*chunkStatistics, len(p.leaves))
	result := Verdict{Maybe: j.all}
	for stage := ByBounds; stage <= last; stage++ {
		v, err := j.narrow(p.Root, stage)
		if err != nil {
			return Verdict{}, err
		}
		v.By = result.By
		if v.Maybe.Count() < result.Maybe.Count() {
			v.By = stage
		}
		result = v
	}
	return result, nil
}

func (j *judgement) narrow(c *eval.Clause, stage Reason) (Verdict, error) {
	v := &j.verdicts[c.ID]
	if v.isSettled() {
		return *v, nil
	}
	var err error
	switch {
	case c.Atom != nil:
		err = j.narrowAtom(v, c.Atom, stage)
	case c.Items != nil:
		*v, err = j.narrowItems(c.Items, stage)
	default:
		*v, err = j.narrowParts(c, stage)
	}
	return *v, err
}

// narrowItems judges the rows that hold some lists. For a clause about items, a verdict's
// Maybe is the rows in which an item may pass, and its Sure is not used.
func (j *judgement) narrowItems(s *eval.Items, stage Reason) (Verdict, error) {
	if s.Key == nil && s.Otherwise {
		return Verdict{Maybe: j.all}, nil // which lists are null, only their levels tell
	}
	key := Verdict{Maybe: j.all}
	var err error
	if s.Key != nil {
		key, err = j.narrow(s.Key, stage)
	}
	switch {
	case err != nil:
		return Verdict{}, err
	case s.Otherwise:
		return Verdict{Maybe: j.all, Sure: j.all.Subtract(key.Maybe)}, nil
	case len(key.Maybe) == 0:
		return Verdict{}, nil
	}
	test, err := j.narrow(s.Test, stage)
	return Verdict{Maybe: key.Maybe.Intersect(test.Maybe)}, err
}

func (j *judgement) narrowParts(c *eval.Clause, stage Reason) (Verdict, error) {
	v, join := Verdict{}, rows.Ranges.Union
	if c.All {
		v, join = Verdict{Maybe: j.all, Sure: j.all}, rows.Ranges.Intersect
	}
	for _, part := range c.Parts {
		next, err := j.narrow(part, stage)
		if err != nil {
			return Verdict{}, err
		}
		v = Verdict{Maybe: join(v.Maybe, next.Maybe), Sure: join(v.Sure, next.Sure)}
		if c.All && len(v.Maybe) == 0 || !c.All && v.Sure.Count() == j.all.Count() {
			break
		}
	}
	return v, nil
}

func (j *judgement) narrowAtom(v *Verdict, a *eval.Atom, stage Reason) error {
	leaf := j.leaves[a.Index]
	if !leaf.canJudge(a) {
		return nil
	}
	var err error
	if j.chunks[a.Index] == nil {
		j.chunks[a.Index], err = leaf.newChunk(j.src, j.rowGroup)
		if err != nil {
			return err
		}
	}
	c := j.chunks[a.Index]
	var absent bool
	switch stage {
	case ByBounds:
		c.byBounds(v, a)
	case ByBloom:
		absent, err = c.absentFromBloom(a)
	case ByDictionary:
		absent, err = c.absentFromDictionary(a)
	default:
		err = c.byPages(v, a)
	}
	if absent {
		*v = Verdict{}
	}
	return c.Place(err)
}
