package verify

import (
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/friend"
)

// fieldsWithout returns the names of the other top fields, once each.
func (v *verifier) fieldsWithout(damaged map[string]bool) (names []string) {
	seen := map[string]bool{}
	for _, leaf := range v.file.Schema().Leaves {
		if name := leaf.Path()[0]; !damaged[name] && !seen[name] {
			names, seen[name] = append(names, name), true
		}
	}
	return names
}

// checkArrays reads some fields of some row groups as Arrow. A read ends at its
// first error, so what fails is halved until each fault stands alone.
func (v *verifier) checkArrays(groups []int, fields []string) {
	if len(groups) == 0 || len(fields) == 0 || v.stopped() {
		return
	}
	// The zone of Spark's legacy calendar changes what a value means, not whether it is sound.
	file := friend.Of(v.arrow).InAnyZone(v.arrow)
	var err error
	for _, err = range file.Batches(v.ctx, &pqarrow.ReadOptions{
		RowGroups: groups, Columns: fields, Dictionaries: pqarrow.Declared, Allocator: pqarrow.NewRecyclingAllocator(),
	}) {
	}
	switch {
	case isFault(err) && len(groups) > 1:
		v.checkArrays(groups[:len(groups)/2], fields)
		v.checkArrays(groups[len(groups)/2:], fields)
	case isFault(err) && len(fields) > 1:
		v.checkArrays(groups, fields[:len(fields)/2])
		v.checkArrays(groups, fields[len(fields)/2:])
	default:
		v.take(err)
	}
}
