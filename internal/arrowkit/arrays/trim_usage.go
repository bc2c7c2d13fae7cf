package arrays

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/fault"
)

var heap = memory.NewGoAllocator()

// A usage records which of a dictionary's entries the rows so far have used.
type usage struct {
	entries arrow.ArrayData
	bytes   int64
	used    []bool
	count   int
	holders int

	// trimmed holds the entries that were used when it was made, in their order.
	// numbers has their places in it, and is nil if they are all there.
	trimmed arrow.ArrayData
	numbers []uint32
}

func newUsage(dictionary arrow.ArrayData) *usage {
	entries := EntriesOrNone(dictionary)
	entries.Retain()
	return &usage{entries: entries, bytes: Size(entries, 0, entries.Len()), used: make([]bool, entries.Len()), holders: 1}
}

func (u *usage) release() {
	if u == nil {
		return
	}
	u.holders--
	if u.holders == 0 {
		u.entries.Release()
		u.setTrimmed(nil)
	}
}

func (u *usage) setTrimmed(entries arrow.ArrayData) {
	if u.trimmed != nil {
		u.trimmed.Release()
	}
	u.trimmed = entries
}

func (u *usage) isFull() bool { return u.count == len(u.used) }

// covers reports whether trimmed has the first n entries that were used.
func (u *usage) covers(n int) bool { return u.trimmed != nil && n <= u.trimmed.Len() }

// isOf reports whether a dictionary array has these entries. Each row group brings
// its own copy of an ordered dictionary, which is taken for the same so that one
// order holds for all.
func (u *usage) isOf(dictionary arrow.ArrayData) bool {
	entries := Entries(dictionary)
	return entries == u.entries || Storage(dictionary.DataType()).(*arrow.DictionaryType).Ordered && sameEntries(entries, u.entries)
}

// mark notes the entries that the rows [from, to) of data lead to along a path.
// What lies under a null leads nowhere.
func (u *usage) mark(data arrow.ArrayData, path dictionaryPath, from, to int) {
	if from == to || u.isFull() {
		return
	}
	if len(path) == 0 {
		u.markIndices(data, from, to)
		return
	}
	if data.NullN() != 0 {
		for row := from; row < to; row++ {
			if maskedAt(data, row) {
				u.markChild(data, path, from, row)
				from = row + 1
			}
		}
	}
	u.markChild(data, path, from, to)
}

func (u *usage) markIndices(dictionary arrow.ArrayData, from, to int) {
	hasNulls := dictionary.NullN() != 0
	for row, index := range borrowIndices(dictionary, from, to) {
		if uint(index) < uint(len(u.used)) && !u.used[index] && (!hasNulls || !maskedAt(dictionary, from+row)) {
			u.used[index] = true
			u.count++
		}
	}
}

// markChild is mark for rows of a nested array, none of which is null.
func (u *usage) markChild(data arrow.ArrayData, path dictionaryPath, from, to int) {
	if from == to {
		return
	}
	child, below := data.Children()[path[0]], path[1:]
	switch dt := Storage(data.DataType()).(type) {
	case *arrow.StructType:
		u.mark(child, below, data.Offset()+from, data.Offset()+to)
	case *arrow.RunEndEncodedType:
		u.mark(child, below, runAt(data, from), runAt(data, to-1)+1)
	case *arrow.ListViewType, *arrow.LargeListViewType:
		for row := from; row < to; row++ {
			first, last := spanAt(data, dt, row)
			u.mark(child, below, first, last)
		}
	case arrow.ListLikeType:
		first, last := spanOf(data, dt, from, to)
		u.mark(child, below, first, last)
	}
}

// trim returns data with a trimmed dictionary at the end of the path, which has at
// least the first needed entries that were used.
func (u *usage) trim(data arrow.ArrayData, path dictionaryPath, needed int) (arrow.ArrayData, error) {
	if len(path) == 0 {
		if !u.covers(needed) {
			if err := u.gather(); err != nil {
				return nil, err
			}
		}
		return u.renumber(data), nil
	}
	if _, isUnion := Storage(data.DataType()).(arrow.UnionType); isUnion {
		return nil, fault.Unsupported("a dictionary inside a union cannot be trimmed")
	}
	children := slices.Clone(data.Children())
	child, err := u.trim(children[path[0]], path[1:], needed)
	if err != nil {
		return nil, err
	}
	defer child.Release()
	children[path[0]] = child
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
}

// gather makes trimmed of the entries that have been used.
func (u *usage) gather() error {
	inner := dictionaryPaths(nil, nil, []arrow.Field{{Type: u.entries.DataType()}}, func(arrow.Field) bool { return true })
	if u.isFull() && inner == nil {
		u.entries.Retain()
		u.setTrimmed(u.entries)
		u.numbers = nil
		return nil
	}
	rows := make([]int32, 0, u.count)
	u.numbers = make([]uint32, len(u.used))
	for i, used := range u.used {
		if used {
			u.numbers[i], rows = uint32(len(rows)), append(rows, int32(i))
		}
	}
	entries, err := Take(heap, u.entries, rows)
	if err != nil {
		return err
	}
	u.setTrimmed(entries)
	if _, isView := Storage(entries.DataType()).(arrow.BinaryViewDataType); isView {
		u.setTrimmed(withOwnBytes(entries))
	}
	for _, path := range inner {
		if err := u.trimInside(path[1:]); err != nil {
			return err
		}
	}
	return nil
}

// trimInside trims a dictionary that lies in the entries of this one.
func (u *usage) trimInside(path dictionaryPath) error {
	inner := newUsage(follow(u.trimmed, path))
	defer inner.release()
	inner.mark(u.trimmed, path, 0, u.trimmed.Len())
	entries, err := inner.trim(u.trimmed, path, inner.count)
	if err == nil {
		u.setTrimmed(entries)
	}
	return err
}

// renumber returns a dictionary array over trimmed. A slot that no row leads to
// gets the first entry, or a blank one if there is none: it may not be nullable.
func (u *usage) renumber(dictionary arrow.ArrayData) arrow.ArrayData {
	dt, n := dictionary.DataType(), dictionary.Len()
	if u.numbers == nil {
		return array.NewDataWithDictionary(dt, n, dictionary.Buffers(), dictionary.NullN(), dictionary.Offset(), u.trimmed.(*array.Data))
	}
	d := &draft{mem: heap}
	defer d.release()
	d.shareValidity(dictionary)
	if u.trimmed.Len() == 0 && d.nulls < n {
		d.dictionary = blank(heap, u.trimmed.DataType(), 1, false)
	} else {
		u.trimmed.Retain()
		d.dictionary = u.trimmed
	}
	indices := Indices(nil, dictionary, 0, n)
	for row, index := range indices {
		indices[row] = 0
		if uint(index) < uint(len(u.numbers)) {
			indices[row] = u.numbers[index]
		}
	}
	addIntegers(d, indices, byteWidth(Storage(dt)))
	return d.finish(dt, n)
}
