package verify

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
)

// A region is something that has some of the file's bytes to itself.
type region struct {
	pages.Range
	kind          string
	group, column int
}

// checkFooter checks what opening a file does not need.
func (v *verifier) checkFooter() {
	var magic [2][4]byte
	for i, offset := range []int64{0, v.file.Size() - 4} {
		if _, err := io.ReadFull(io.NewSectionReader(v.src, offset, 4), magic[i][:]); err != nil {
			v.fail(fmt.Errorf("reading the magic at offset %d: %w", offset, err))
			return
		}
	}
	if magic[0] != magic[1] {
		v.fail(fault.Format("the file begins with %+q, but ends with %+q", magic[0], magic[1]))
	}
	footer, s := v.file.Metadata(), within(v.fail, "footer")
	s.count("rows", footer.NumRows, v.file.NumRows())
	if orders := len(footer.ColumnOrders); orders > 0 {
		s.count("column orders", int64(orders), int64(len(v.file.Schema().Leaves)))
	}
}

func (v *verifier) addParts(c *pages.Chunk) {
	add := func(kind string, at pages.Range) {
		if at.Length > 0 {
			v.parts = append(v.parts, region{at, kind, c.RowGroup, c.Leaf.Column})
		}
	}
	add("pages", c.Range())
	add("column index", c.ColumnIndexRange())
	add("offset index", c.OffsetIndexRange())
	if c.BloomFilterLength.Set {
		add("bloom filter", c.BloomRange())
	}
}

func (v *verifier) checkOverlaps() {
	slices.SortStableFunc(v.parts, func(a, b region) int { return cmp.Compare(a.Offset, b.Offset) })
	leaves := v.file.Schema().Leaves
	var furthest region
	for _, p := range v.parts {
		end := furthest.Offset + furthest.Length
		if p.Offset < end {
			within(v.fail, "row group %d, column %q, %s", p.group, leaves[p.column], p.kind).faultf(
				"offset %d is inside the %s of row group %d, column %q", p.Offset, furthest.kind, furthest.group, leaves[furthest.column])
		}
		if p.Offset+p.Length > end {
			furthest = p
		}
	}
}
