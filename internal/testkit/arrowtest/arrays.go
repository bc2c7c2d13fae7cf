package arrowtest

import (
	"encoding/binary"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/cast"
)

// Batch returns n rows as [Generator.Array] makes them. The caller releases it.
func (g *Generator) Batch(schema *arrow.Schema, n int) arrow.RecordBatch {
	columns := make([]arrow.Array, schema.NumFields())
	for i := range columns {
		columns[i] = g.Array(schema.Field(i), n)
		defer columns[i].Release()
	}
	return array.NewRecordBatch(schema, columns, int64(n))
}

// Array returns n values that Parquet can store, extremes among them. It and its
// children may be slices, and hold garbage under their nulls. Dictionaries may
// have repeated, unused and null entries. The caller releases it.
func (g *Generator) Array(field arrow.Field, n int) arrow.Array {
	data := g.data(field.Type, field.Nullable, n)
	defer data.Release()
	return array.MakeFromData(data)
}

func (g *Generator) data(dt arrow.DataType, nullable bool, n int) arrow.ArrayData {
	if g.IntN(2) == 0 {
		return g.whole(dt, nullable, n)
	}
	before := g.IntN(11)
	data := g.whole(dt, nullable, before+n+g.IntN(3))
	defer data.Release()
	return array.NewSliceData(data, int64(before), int64(before+n))
}

// parts are what an array is made of.
type parts struct {
	n          int
	validity   []byte
	buffers    [][]byte
	children   []arrow.ArrayData
	dictionary arrow.ArrayData
}

func (p *parts) null(i int) bool { return p.validity != nil && bitutil.BitIsNotSet(p.validity, i) }

func (g *Generator) whole(dt arrow.DataType, nullable bool, n int) arrow.ArrayData {
	p := &parts{n: n}
	storage := arrays.Storage(dt)
	if id := storage.ID(); nullable && id != arrow.NULL && id != arrow.RUN_END_ENCODED && g.IntN(5) > 0 {
		p.validity = g.bits(n, Pick(g, 0, 0.1, 0.5, 0.8, 0.8, 0.8, 0.97, 1))
	}
	switch storage := storage.(type) {
	case *arrow.NullType:
	case *arrow.BooleanType:
		p.buffers = [][]byte{g.bits(n, Pick(g, 0, 0.5, 0.5, 1))}
	case *arrow.DictionaryType:
		g.dictionary(p, storage, nullable)
	case arrow.FixedWidthDataType:
		p.buffers = [][]byte{slices.Concat(g.cells(p, storage)...)}
	case *arrow.BinaryViewType, *arrow.StringViewType:
		g.views(p, g.cells(p, storage))
	case arrow.BinaryDataType:
		cells := g.cells(p, storage)
		offsets, _ := offsetsOf(storage, n, func(i int) int { return len(cells[i]) })
		p.buffers = [][]byte{offsets, slices.Concat(cells...)}
	case *arrow.FixedSizeListType:
		g.child(p, storage.ElemField(), n*int(storage.Len()))
	case *arrow.ListViewType, *arrow.LargeListViewType:
		g.listViews(p, storage.(arrow.ListLikeType))
	case arrow.ListLikeType:
		longest := Pick(g, 0, 1, 3, 3, 3, 5)
		offsets, items := offsetsOf(storage, n, func(int) int { return g.IntN(longest + 1) })
		p.buffers = [][]byte{offsets}
		g.child(p, storage.ElemField(), items)
	case *arrow.StructType:
		for _, field := range storage.Fields() {
			g.child(p, field, n)
		}
	case *arrow.RunEndEncodedType:
		g.runs(p, storage, nullable)
	}
	return g.finish(p, dt)
}

func (g *Generator) finish(p *parts, dt arrow.DataType) arrow.ArrayData {
	buffers, nulls := []*memory.Buffer{nil}, 0
	if p.validity != nil {
		buffers[0], nulls = g.buffer(p.validity), p.n-bitutil.CountSetBits(p.validity, 0, p.n)
	}
	if arrays.Storage(dt).ID() == arrow.NULL {
		nulls = p.n
	}
	for _, bytes := range p.buffers {
		buffers = append(buffers, g.buffer(bytes))
	}
	data := array.NewData(dt, p.n, buffers, p.children, nulls, 0)
	memory.ReleaseBuffers(buffers)
	for _, child := range p.children {
		child.Release()
	}
	if p.dictionary != nil {
		data.SetDictionary(p.dictionary)
		p.dictionary.Release()
	}
	return data
}

func (g *Generator) buffer(bytes []byte) *memory.Buffer {
	buffer := memory.NewResizableBuffer(g.mem)
	buffer.Resize(len(bytes))
	copy(buffer.Bytes(), bytes)
	return buffer
}

// bits returns a bitmap with about the given share set, and garbage after its end.
func (g *Generator) bits(n int, share float64) []byte {
	bitmap := g.garbage((n + 7) / 8)
	for i := range n {
		bitutil.SetBitTo(bitmap, i, g.Float64() < share)
	}
	return bitmap
}

func (g *Generator) child(p *parts, field arrow.Field, n int) {
	p.children = append(p.children, g.data(field.Type, field.Nullable, n))
}

func appendInteger(dst []byte, value uint64, width int) []byte {
	return binary.LittleEndian.AppendUint64(dst, value)[:len(dst)+width]
}

// slotWidth is the size of an offset or a dictionary index of dt, or of an integer.
func slotWidth(dt arrow.DataType) int { return dt.Layout().Buffers[1].ByteWidth }

func offsetsOf(dt arrow.DataType, n int, length func(i int) int) (offsets []byte, end int) {
	width := slotWidth(dt)
	offsets = make([]byte, width)
	for i := range n {
		end += length(i)
		offsets = appendInteger(offsets, uint64(end), width)
	}
	return offsets, end
}

func (g *Generator) views(p *parts, cells [][]byte) {
	views, heaps := make([]arrow.ViewHeader, p.n), make([][]byte, 2)
	for i, cell := range cells {
		views[i].SetBytes(cell)
		if heap := g.IntN(2); !views[i].IsInline() {
			views[i].SetIndexOffset(int32(heap), int32(len(heaps[heap])))
			heaps[heap] = append(heaps[heap], cell...)
		}
	}
	p.buffers = append([][]byte{cast.Bytes(views)}, heaps...)
}

// listViews makes rows that overlap, are out of order and leave items unused.
func (g *Generator) listViews(p *parts, dt arrow.ListLikeType) {
	items, width := g.IntN(2*p.n+2), slotWidth(dt)
	var offsets, sizes []byte
	for range p.n {
		from := g.IntN(items + 1)
		offsets = appendInteger(offsets, uint64(from), width)
		sizes = appendInteger(sizes, uint64(g.IntN(min(items-from, 3)+1)), width)
	}
	p.buffers = [][]byte{offsets, sizes}
	g.child(p, dt.ElemField(), items)
}

func (g *Generator) dictionary(p *parts, dt *arrow.DictionaryType, nullable bool) {
	entries, width := Pick(g, 1, 3, 7, 20), slotWidth(dt.IndexType)
	var indices []byte
	for i := range p.n {
		index := uint64(g.IntN(entries))
		if p.null(i) {
			index = g.Uint64()
		}
		indices = appendInteger(indices, index, width)
	}
	p.buffers = [][]byte{indices}
	p.dictionary = g.data(dt.ValueType, nullable && g.IntN(4) == 0, entries)
}

func (g *Generator) runs(p *parts, dt *arrow.RunEndEncodedType, nullable bool) {
	ends := &parts{buffers: [][]byte{nil}}
	for end, longest := 0, Pick(g, 1, 4, 40); end < p.n; ends.n++ {
		end = min(end+1+g.IntN(longest), p.n)
		ends.buffers[0] = appendInteger(ends.buffers[0], uint64(end), slotWidth(dt.RunEnds()))
	}
	p.children = []arrow.ArrayData{g.finish(ends, dt.RunEnds()), g.data(dt.Encoded(), nullable && dt.ValueNullable, ends.n)}
}
