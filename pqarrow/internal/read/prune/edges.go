package prune

import (
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// EdgesOf returns bounds that need no judging, such as a writer's own, in a leaf's layout.
func EdgesOf(node *schema.Node, s *format.Statistics, order stats.Order) (lower, upper Edge) {
	domain := eval.DomainOf(node)
	l := Leaf{domain: domain, stored: storageOf(node, domain)}
	return l.edge(s.MinValue, order, false, s.IsMinValueExact.Value), l.edge(s.MaxValue, order, true, s.IsMaxValueExact.Value)
}
