package sorter

import (
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/option"
	"github.com/chevron/chevron/pqarrow/internal/order"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A boundKey is a key under the name that the schema has for it, and its field.
type boundKey struct {
	pqarrow.SortKey
	node *schema.Node
}

// bind leaves out a key that repeats an earlier one, as it could decide nothing.
func bind(s *arrow.Schema, keys []pqarrow.SortKey, o *Options) (bound []boundKey, by order.Order, _ error) {
	if len(keys) == 0 {
		return nil, nil, errors.New("there are no keys to sort by")
	}
	floats := order.NaNGreatest
	if o.TotalOrder {
		floats = order.TotalOrder
	}
	tree := schema.FromArrow(s)
	for _, key := range keys {
		path, err := tree.FindSingle(key.Column, o.IgnoreCase)
		if err == nil {
			err = order.Check(path[len(path)-1].Field)
		}
		if err != nil {
			return nil, nil, fault.At(err, "sort key %q", key.Column)
		}
		node := path[len(path)-1]
		if !slices.ContainsFunc(bound, func(earlier boundKey) bool { return earlier.node == node }) {
			key.Column = schema.Name(path)
			bound = append(bound, boundKey{key, node})
			by = append(by, order.Key{Path: order.PathOf(tree.Fields, path), Descending: key.Descending, NullsFirst: key.NullsFirst, Floats: floats})
		}
	}
	return bound, by, nil
}

// SortedBy returns what to set [pqarrow.WriteOptions.SortedBy] to, for files that are
// written with these options, which may be nil. For a dataset, name its partition columns.
//
// It is as much of the order as a footer can truly state. Partition columns are left out,
// since a file has one value of each. The keys end before the first to which Parquet gives
// no order, or another: a list, a struct, an interval, the null type, INT96 without
// TotalOrder, or a float if only one of the sort and the write has TotalOrder.
func (r *Reader) SortedBy(write *pqarrow.WriteOptions, partitionBy ...string) (keys []pqarrow.SortKey) {
	w := option.ValueOf(write)
	for _, key := range r.job.keys {
		switch id := key.node.Layout.ID(); {
		case slices.Contains(partitionBy, key.Column):
			continue
		case !key.node.IsLeaf(), id == arrow.NULL, id == arrow.INTERVAL_MONTHS,
			id == arrow.TIMESTAMP && w.Int96 && !w.TotalOrder,
			arrow.IsFloating(id) && w.TotalOrder != r.job.TotalOrder:
			return keys
		}
		keys = append(keys, key.SortKey)
	}
	return keys
}
