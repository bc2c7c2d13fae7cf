package stats

import "fmt"

// A Policy says how far a reader relies on what a file says about its values.
type Policy uint8

const (
	// TrustProven uses each kind of statistic only where the file's writer is
	// known to get it right.
	TrustProven Policy = iota
	// TrustNone uses no statistics.
	TrustNone
	// TrustAll uses all that are well formed, whoever wrote them. A writer's
	// fault can then change an answer.
	TrustAll
)

// A Kind is a kind of statistic, which a writer gets right or wrong as a whole.
type Kind uint8

// The kinds.
const (
	Bounds      Kind = iota // that a minimum and a maximum enclose the values
	Exactness               // that a bound is one of the values
	NullCount               // of a chunk or of a page
	NaNCount                // of a chunk or of a page
	PageIndex               // all that a column index says
	BloomFilter             // that a value which it rules out is absent
	BoundingBox             // of geometries
)

// String names the kind in words.
func (k Kind) String() string {
	if k > BoundingBox {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return [...]string{"bounds", "exactness of bounds", "null counts", "NaN counts", "page index", "bloom filters", "bounding boxes"}[k]
}
