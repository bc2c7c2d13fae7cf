package assemble

import (
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/recycle"
	"github.com/chevron/chevron/thriftlite/format"
)

// Images and the like come in pages of tens of megabytes. Rather than be copied to as much
// new memory again, their values close up over their lengths, and the page is the array:
//
//	page    │ 3 │ a a a │ 2 │ b b │ 4 │ c c c c │
//	array       │ a a a b b c c c c │
//
// Only Go's heap allows that. Another allocator wants its own buffers back.

// hugePage is the size from which copying byte arrays out of their page costs more than
// keeping it does. pyarrow puts a thousand values in a page, however large.
const hugePage = 8 << 20

func mayKeepPages(mem memory.Allocator) bool { return mem == recycle.Heap{} }

// closeUp moves values, which are in the order of src, to lie back to back from the first.
func closeUp(src []byte, spans []vector.Span) {
	for i := 1; i < len(spans); i++ {
		start := spans[i-1].Start + spans[i-1].Len
		copy(src[start:], src[spans[i].Start:][:spans[i].Len])
		spans[i].Start = start
	}
}

func areBackToBack(spans []vector.Span) bool {
	for i := 1; i < len(spans); i++ {
		if spans[i].Start != spans[i-1].Start+spans[i-1].Len {
			return false
		}
	}
	return true
}

// adopt makes values of so many bytes the draft's data where they lie, if that is allowed and
// they are a fair part of what it keeps alive. The piece then ends, as it could grow only by a copy.
func (v *offsetValues) adopt(d *draft, src []byte, spans []vector.Span, size int) (adopted bool, _ error) {
	if size < hugePage || size < len(src)/4 || d.data.Len() > 0 || !mayKeepPages(d.mem) {
		return false, nil
	}
	if dictionary := v.indices.dictionary; dictionary != nil {
		if !dictionary.isClosedUp || !areBackToBack(spans) {
			return false, nil
		}
	} else {
		if v.page.isShared || v.encoding == format.DeltaByteArray { // whose values are in no page
			return false, nil
		}
		if v.hasUncheckedText() {
			if err := checkEachText(src, spans); err != nil {
				return false, err
			}
		}
		v.page.owner.Detach()
		closeUp(src, spans)
	}
	d.data.Release()
	d.data, d.budget = memory.NewBufferWithAllocator(src[spans[0].Start:][:size:size], d.mem), 0
	return true, nil
}

// setEnds sets where each of the first values of an array ends.
func setEnds(ends []int32, spans []vector.Span) {
	var end int32
	for i, span := range spans {
		end += int32(span.Len)
		ends[i] = end
	}
}
