package verify

import (
	"errors"
	"fmt"

	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// readRules returns the rules by which reads judge each leaf's statistics.
func readRules(file *pages.File, policy stats.Policy) (rules []stats.Rules) {
	for _, leaf := range file.Schema().Leaves {
		rules = append(rules, policy.Rules(file.Metadata(), leaf))
	}
	footer := schema.Footer{FileMetaData: file.Metadata(), Root: file.Schema().Root, Chunk: func(int, int) *format.ColumnMetaData { return nil }}
	trust := filter.TrustIn(file, policy, schema.ReadOptions{})
	for _, field := range schema.FromParquet(footer, schema.ReadOptions{}).Fields {
		for _, node := range field.Leaves() {
			if node.Source != nil && node.Source.IsLeaf() {
				rules[node.Source.Column] = filter.NewLeaf(file, node, node, trust).Rules()
			}
		}
	}
	return rules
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
