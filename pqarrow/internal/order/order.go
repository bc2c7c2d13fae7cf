// Package order says how rows compare under a list of keys, and sorts them. It imports
// arrays and schema, and knows nothing of files.
//
// An array's order is defined once, in values.go, as words or bytes that compare
// unsigned. [Rows] sorts and compares the rows that are in memory together by those.
// [Order.Encoder] joins them into one string, by which rows of different batches compare.
package order

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// An Order is keys, the most significant first.
type Order []Key

// A Key is a field of a type that passes [Check], and a direction.
type Key struct {
	// Path is the index of a column, and then of a field in each struct below it.
	Path                   []int
	Descending, NullsFirst bool
	Floats                 Floats
}

// PathOf returns the Path of a key that is the last of some nodes, the first of which is
// one of fields.
func PathOf(fields, nodes []*schema.Node) []int {
	path := make([]int, len(nodes))
	for i, node := range nodes {
		path[i], fields = slices.Index(fields, node), node.Children
	}
	return path
}

// Floats says where NaN goes. But for TotalOrder, all NaNs are equal, and so are -0 and 0.
type Floats uint8

// The conventions that writers follow.
const (
	NaNGreatest Floats = iota
	NaNLeast
	TotalOrder // of IEEE 754
)

// Check reports why a field cannot be a key.
func Check(field arrow.Field) error {
	if name, _ := arrowschema.ExtensionOf(field); arrowschema.IsVariant(name) || name == arrowschema.WKBName {
		return fault.Unsupported("values of type %s have no order", name)
	}
	layout := arrays.LayoutOf(field.Type)
	switch layout.ID() {
	case arrow.MAP, arrow.DENSE_UNION, arrow.SPARSE_UNION, arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		return fault.Unsupported("values of type %s have no order", layout)
	}
	if nested, ok := layout.(arrow.NestedType); ok {
		for _, child := range nested.Fields() {
			if err := Check(child); err != nil {
				return err
			}
		}
	}
	return nil
}

// A Checker finds the rows of successive batches that belong before the row above them.
type Checker struct {
	Order Order
	last  []byte // the keys of the last row so far
}

// Descents returns the first such rows of the next batch, up to so many.
func (c *Checker) Descents(batch arrow.RecordBatch, most int) (found []int) {
	n := int(batch.NumRows())
	if n == 0 {
		return nil
	}
	encode := c.Order.Encoder(batch)
	if string(encode(nil, 0)) < string(c.last) {
		found = append(found, 0)
	}
	c.last = encode(c.last[:0], n-1)
	rows := c.Order.Rows(func(column int) []arrow.Array { return batch.Columns()[column : column+1] }, n)
	for row := rows.NextDescent(0); row < n && len(found) < most; row = rows.NextDescent(row) {
		found = append(found, row)
	}
	return found
}
