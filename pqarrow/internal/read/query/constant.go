package query

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/read/scan"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// heap holds single values, which then need no releasing.
var heap = memory.NewGoAllocator()

// A constant is a column that is the same throughout a file: a partition, or one that
// the file lacks. Its batches are slices of one array.
type constant struct {
	dataType arrow.DataType
	value    arrow.ArrayData // one row without wrappers, or nil for null
	full     arrow.ArrayData
}

func (q *Query) constantsOf(f *fragment, declared *schema.Tree) hive.Values {
	constants := hive.Values{}
	if len(q.table.Defaults) > 0 {
		for i, j := range q.matcher.Match(q.all.Fields, declared.Fields) {
			name := q.all.Fields[i].Field.Name
			if value, ok := q.table.Defaults[name]; ok && j < 0 {
				constants[name] = value
			}
		}
	}
	for _, key := range q.keys {
		if value, ok := f.Values[key.Name]; ok {
			constants[key.Name] = value
		}
	}
	return constants
}

func (f *openFragment) isConstant(field *schema.Node) bool {
	_, ok := f.constants[field.Field.Name]
	return ok
}

// newConstant returns the constant of an absent field. It leaves room for it in the
// projection's batches, within their bytes and within what its run ends can count.
func (f *openFragment) newConstant(field *schema.Node, p *scan.Projection) (c *constant, err error) {
	c = &constant{dataType: field.Field.Type}
	if value, ok := f.constants[field.Field.Name]; ok {
		c.value, err = value.Parse(field.Layout)
		p.AddedBytes += float64(len(value.Text))
	}
	p.AddedBytes += max(schema.NullBytes(c.dataType, 0), 1)
	p.MostRows = min(p.MostRows, arrays.MaxRows(c.dataType))
	return c, err
}

// rows returns a new array of n rows.
func (c *constant) rows(mem memory.Allocator, n int) (_ arrow.ArrayData, err error) {
	if c.full == nil || c.full.Len() < n {
		c.release()
		c.full, err = c.repeat(mem, n)
		if err != nil {
			return nil, err
		}
	}
	if c.full.Len() == n {
		c.full.Retain()
		return c.full, nil
	}
	return array.NewSliceData(c.full, 0, int64(n)), nil
}

func (c *constant) repeat(mem memory.Allocator, n int) (arrow.ArrayData, error) {
	if c.value == nil {
		return arrays.Nulls(mem, c.dataType, n), nil
	}
	one, err := arrays.Wrap(heap, c.value, c.dataType)
	if err != nil {
		return nil, err
	}
	return arrays.Take(mem, one, make([]int32, n))
}

// release may be called on nil.
func (c *constant) release() {
	if c != nil && c.full != nil {
		c.full.Release()
		c.full = nil
	}
}
