package verify

import (
	"errors"
	"fmt"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
)

// readRules returns the rules by which reads judge each leaf's statistics.
func readRules(f *pqarrow.File) (rules []stats.Rules, _ error) {
	leaves, err := f.Leaves()
	rules = make([]stats.Rules, len(f.Pages().Schema().Leaves))
	for _, leaf := range leaves {
		rules[leaf.Stored().Column] = leaf.Rules()
	}
	return rules, err
}

// A harmless is a mistake in a file that no read depends on.
type harmless struct {
	error
	topic, why string
}

// unused returns a site whose faults are only notes.
func (s site) unused(topic, why string) site {
	return func(err error) {
		if isFault(err) {
			err = harmless{err, topic, why}
		}
		s(err)
	}
}

// about returns the site for claims of one kind, which are only noted if reads do
// not rely on them.
func (c *chunkCheck) about(kind stats.Kind, s site) site {
	if c.trusts(kind) {
		return s
	}
	return s.unused(kind.String(), c.readRules[c.chunk.Leaf.Column].Doubt(kind, c.chunk.ColumnMetaData))
}

func (c *chunkCheck) trusts(kind stats.Kind) bool {
	return c.readRules[c.chunk.Leaf.Column].Trusts(kind, c.chunk.ColumnMetaData)
}

// take is the chunk's outermost site.
func (c *chunkCheck) take(err error) {
	err = c.chunk.Place(err)
	h, ok := errors.AsType[harmless](err)
	switch {
	case !ok:
		c.fail(err)
	case !c.noted[h.topic] && !c.stopped():
		c.noted[h.topic] = true
		c.Note(c.named(fmt.Errorf("%w (reads do not use it: %s)", err, h.why)))
	}
}
