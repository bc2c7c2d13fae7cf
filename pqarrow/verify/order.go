package verify

import (
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/internal/order"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A declaredOrder is the sorting columns of a row group, as far as they can be checked.
type declaredOrder struct {
	keys    order.Order // with paths into a read of the columns
	columns []string
	names   []string // of the keys, with their directions
	// loose lists the keys whose floats have no place for NaN.
	loose []int
}

// checkOrders holds the rows of some row groups to their sorting columns.
func (v *verifier) checkOrders(groups []int) {
	tree, err := friend.Of(v.arrow).File(v.arrow).Tree()
	if err != nil {
		return // reading as Arrow has said so
	}
	paths := map[int][]*schema.Node{}
	for _, path := range tree.Paths() {
		paths[path[len(path)-1].Source.Column] = path
	}
	for _, group := range groups {
		declared := v.declaredOrder(group, tree, paths)
		if len(declared.keys) == 0 || v.stopped() {
			continue
		}
		row, err := v.firstOutOfOrder(group, declared)
		switch {
		case isFault(err): // reading as Arrow has said so
		case err != nil:
			v.take(err)
		case row >= 0:
			within(v.fail, "row group %d", group).faultf(
				"it claims to be sorted by %s, but its row %d belongs before row %d", strings.Join(declared.names, ", "), row, row-1)
		}
	}
}

func (v *verifier) declaredOrder(group int, tree *schema.Tree, paths map[int][]*schema.Node) (d declaredOrder) {
	footer, leaves := v.file.Metadata(), v.file.Schema().Leaves
	var read []*schema.Node
	for _, sorting := range footer.RowGroups[group].SortingColumns {
		column := int(sorting.ColumnIdx)
		if column < 0 || column >= len(leaves) {
			within(v.fail, "row group %d", group).faultf("it claims to be sorted by column %d, but there are %d", column, len(leaves))
			break
		}
		path := paths[column]
		if err := checkKey(path); err != nil {
			v.Note(v.named(fault.At(err, "row group %d, sorting column %q", group, leaves[column])))
			break
		}
		if name := path[0].Field.Name; !slices.Contains(d.columns, name) {
			d.columns = append(d.columns, name)
			read = append(read, slices.DeleteFunc(slices.Clone(tree.Fields), func(n *schema.Node) bool { return n.Field.Name != name })...)
		}
		key := order.Key{Path: order.PathOf(read, path), Descending: sorting.Descending, NullsFirst: sorting.NullsFirst}
		if column < len(footer.ColumnOrders) && footer.ColumnOrders[column] == format.IEEE754TotalOrder {
			key.Floats = order.TotalOrder
		} else if arrow.IsFloating(path[len(path)-1].Layout.ID()) {
			d.loose = append(d.loose, len(d.keys))
		}
		d.keys, d.names = append(d.keys, key), append(d.names, describeKey(leaves[column], key))
	}
	return d
}

func checkKey(path []*schema.Node) error {
	if path == nil || slices.ContainsFunc(path, (*schema.Node).IsList) {
		return fault.Unsupported("a row has no single value of it, so the order is not checked")
	}
	return order.Check(path[len(path)-1].Field)
}

func describeKey(leaf *format.Node, key order.Key) string {
	text := fmt.Sprintf("%q", leaf)
	if key.Descending {
		text += " descending"
	}
	if key.NullsFirst {
		text += " with nulls first"
	}
	return text
}

// The specification does not say where NaN goes, nor whether -0 ties with 0, so an order
// holds if it does by any one of these.
var floatConventions = []func(order.Key) order.Floats{
	func(order.Key) order.Floats { return order.NaNGreatest },
	func(order.Key) order.Floats { return order.NaNLeast },
	func(order.Key) order.Floats { return order.TotalOrder },
	func(key order.Key) order.Floats { // beside the nulls, as pyarrow has it
		if key.Descending != key.NullsFirst {
			return order.NaNLeast
		}
		return order.NaNGreatest
	},
}

func (d *declaredOrder) checkers() (checkers []*order.Checker) {
	for _, convention := range floatConventions {
		keys := slices.Clone(d.keys)
		for _, i := range d.loose {
			keys[i].Floats = convention(keys[i])
		}
		if checkers == nil || d.loose != nil {
			checkers = append(checkers, &order.Checker{Order: keys})
		}
	}
	return checkers
}

// firstOutOfOrder returns the row at which the last convention fails, or -1.
func (v *verifier) firstOutOfOrder(group int, d declaredOrder) (int64, error) {
	var first int64
	checkers := d.checkers()
	for batch, err := range friend.Of(v.arrow).InAnyZone(v.arrow).Batches(v.ctx, &pqarrow.ReadOptions{
		RowGroups: []int{group}, Columns: d.columns, Allocator: pqarrow.NewRecyclingAllocator(),
	}) {
		if err != nil {
			return 0, err
		}
		furthest := 0
		checkers = slices.DeleteFunc(checkers, func(c *order.Checker) bool {
			descents := c.Descents(batch, 1)
			for _, row := range descents {
				furthest = max(furthest, row)
			}
			return descents != nil
		})
		if len(checkers) == 0 {
			return first + int64(furthest), nil
		}
		first += batch.NumRows()
	}
	return -1, nil
}
