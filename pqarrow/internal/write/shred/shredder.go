package shred

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A Piece is some whole rows of one leaf. Its slices belong to the Shredder or
// to the array, and are valid until the next call of Shred.
type Piece struct {
	Rows   int
	Levels int // one for each value, null and empty list
	Values int

	// Rep is nil if the leaf is not repeated. Def is nil if every level is the
	// highest, and for a leaf whose highest is 1: there Defined holds the levels
	// as bits from DefinedFrom on, or is nil if all are set.
	Rep, Def    []uint8
	Defined     []byte
	DefinedFrom int

	// The values are in Plain, where booleans are bits. If Dictionary is not nil
	// they are Indices into it instead, and none of them leads to a null.
	Plain      []byte
	Dictionary arrow.ArrayData
	Indices    []uint32
	// IsInArray says that Plain is the array's own memory, which outlasts the next call.
	IsInArray bool
	// If Spans is not nil, the values are byte arrays that lie there in Data.
	Spans []vector.Span
	Data  []byte
	// Size is what the values count for in a page: their bytes as PLAIN, but only
	// those of the indices if the dictionary is declared.
	Size int
}

// A Request says what to shred.
type Request struct {
	Column *Column
	Data   arrow.ArrayData // the top-level array
	From   int
	// The piece has at most Rows rows, and at most Bytes bytes of values and as
	// many levels. It has at least one row, whatever that takes.
	Rows, Bytes int
	// Indices asks for the indices of a dictionary array in place of its values.
	Indices bool
	// Spans allows byte arrays to be left where they are.
	Spans bool
}

// A Shredder holds scratch memory, for one goroutine. The zero value is ready.
type Shredder struct {
	piece       Piece
	rows        selection
	maxDef      uint8
	allowsSpans bool
	budget      int
	excess      int // if not 0, the size that passed the budget

	// Each pair of buffers is written in turn, one from the other.
	rep, def                [2][]uint8
	starts, lengths         []int
	present, defined        []byte
	gathered, plain         []byte
	selected, kept, aligned []byte // bitmaps, for lower
	indices                 []uint32
	spans                   []vector.Span
}

// Shred returns the next rows of a leaf.
func (s *Shredder) Shred(r Request) (*Piece, error) {
	for {
		if err := s.descend(r); err != nil {
			return nil, err
		}
		if s.excess == 0 {
			s.packLevels()
			return &s.piece, nil
		}
		share := min(float64(r.Bytes)/float64(s.excess), 0.9)
		r.Rows = max(1, int(float64(r.Rows)*share))
	}
}

// keptBytes is the most scratch memory that is worth keeping.
const keptBytes = 16 << 20

// Forget drops what the Shredder holds of the last array, and outsized scratch.
func (s *Shredder) Forget() {
	s.piece, s.rows.mask = Piece{}, nil
	if cap(s.plain)+cap(s.gathered)+cap(s.rep[0])+8*cap(s.rows.list)+8*cap(s.spans) > keptBytes {
		*s = Shredder{}
	}
}

// descend fills the piece, or else sets excess.
func (s *Shredder) descend(r Request) error {
	s.piece = Piece{Rows: r.Rows, Levels: r.Rows}
	s.maxDef, s.budget, s.excess, s.allowsSpans = r.Column.Leaf.MaxDef, r.Bytes, 0, r.Spans
	s.rows.setRange(r.From, r.Rows)
	data, path := r.Data, r.Column.path
	for s.excess == 0 && s.rows.n > 0 {
		s.rows.shift(data.Offset())
		if err := s.dropNulls(data, path[0].node); err != nil || s.rows.n == 0 {
			s.repeatNothing(r.Column)
			return err
		}
		switch dt := arrays.Storage(data.DataType()).(type) {
		case *arrow.DictionaryType:
			if r.Indices && holdsValues(dt.ValueType) {
				return s.keepIndices(data, dt, r.Column)
			}
			if err := s.followIndices(data, dt); err != nil {
				return err
			}
			data = data.Dictionary()
		case *arrow.RunEndEncodedType:
			s.followRuns(data)
			data = data.Children()[1]
		case arrow.ListLikeType:
			s.expand(data, dt, path[0].items)
			data, path = data.Children()[0], path[1:]
		case *arrow.StructType:
			data, path = data.Children()[path[0].child], path[1:]
		default:
			var err error
			s.piece.Values = s.rows.n
			s.piece.Plain, err = s.values(r.Column, data)
			s.piece.Size += len(s.piece.Plain)
			return err
		}
	}
	return nil
}

// repeatNothing gives repetition levels to rows that ended above any list.
func (s *Shredder) repeatNothing(c *Column) {
	if c.Leaf.MaxRep > 0 && s.piece.Rep == nil {
		s.piece.Rep = filled(&s.rep[0], s.piece.Levels, 0)
	}
}

// fits reports whether the piece may take size bytes or levels.
func (s *Shredder) fits(size int) bool {
	if size > s.budget && s.piece.Rows > 1 {
		s.excess = size
	}
	return s.excess == 0
}

// packLevels turns definition levels of 0 and 1 into bits.
func (s *Shredder) packLevels() {
	if p := &s.piece; s.maxDef == 1 && p.Def != nil {
		p.Defined, p.DefinedFrom = sized(&s.defined, bitmap.Size(p.Levels)), 0
		bitmap.AtLeast(p.Defined, p.Def, 1)
		p.Def = nil
	}
}

// sized returns a scratch buffer with n elements, whose contents are undefined.
func sized[T any](scratch *[]T, n int) []T {
	if cap(*scratch) < n {
		*scratch = make([]T, n, n+n/4)
	}
	*scratch = (*scratch)[:n]
	return *scratch
}
