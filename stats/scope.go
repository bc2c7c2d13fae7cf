package stats

import (
	"slices"

	"github.com/chevron/chevron/thriftlite/format"
)

// A scope is the chunks in which a writer's fault can occur, as far as a footer
// tells them from the others.
type scope struct {
	name     string
	includes func(leaf leafFacts, chunk *format.ColumnMetaData) bool
}

// leafFacts are what scopes know of a leaf.
type leafFacts struct {
	leaf  *format.Node
	order Order
	// fromDense says that the writer is known not to have had Arrow dictionaries.
	fromDense bool
}

func (s scope) and(other scope) scope {
	return scope{s.name + ", " + other.name, func(l leafFacts, c *format.ColumnMetaData) bool { return s.includes(l, c) && other.includes(l, c) }}
}

func (s scope) or(other scope) scope {
	return scope{s.name + "; " + other.name, func(l leafFacts, c *format.ColumnMetaData) bool { return s.includes(l, c) || other.includes(l, c) }}
}

func byLeaf(name string, includes func(leafFacts) bool) scope {
	return scope{name, func(l leafFacts, _ *format.ColumnMetaData) bool { return includes(l) }}
}

func inOrder(name string, order Order) scope {
	return byLeaf(name, func(l leafFacts) bool { return l.order == order })
}

func storedAs(name string, physical format.Type) scope {
	return byLeaf(name, func(l leafFacts) bool { return l.leaf.Type.Value == physical })
}

func annotated(name string, kind format.LogicalKind) scope {
	return byLeaf(name, func(l leafFacts) bool { return l.leaf.Annotation().Kind == kind })
}

func byFloatBound(name string, is func(float []byte) bool) scope {
	return scope{name, func(l leafFacts, c *format.ColumnMetaData) bool {
		s := &c.Statistics.Value
		// Without bounds, nothing rules such a bound out of the column index.
		return l.order.isFloat() && (s.MinValue == nil && s.Min == nil || slices.ContainsFunc([][]byte{s.MinValue, s.MaxValue, s.Min, s.Max}, func(bound []byte) bool {
			return len(bound) == l.leaf.Width() && is(bound)
		}))
	}}
}

var (
	everywhere = byLeaf("all", func(leafFacts) bool { return true })

	booleans     = storedAs("booleans", format.Boolean)
	byteArrays   = storedAs("byte arrays", format.ByteArray)
	fixedLength  = storedAs("fixed-length byte arrays", format.FixedLenByteArray)
	unsigned     = inOrder("unsigned integers", Unsigned)
	binaries     = inOrder("text or binary", Bytes)
	byteDecimals = inOrder("decimals stored as bytes", Decimal)
	floats       = byLeaf("floats", func(l leafFacts) bool { return l.order.isFloat() })
	halfFloats   = annotated("float16", format.LogicalFloat16)
	timestamps   = annotated("timestamps", format.LogicalTimestamp)
	// pandas' times have 64 bits, and NaT is the least of them.
	requiredTimes = byLeaf("required timestamps and 64-bit times", func(l leafFacts) bool {
		kind := l.leaf.Annotation().Kind
		return l.leaf.MaxDef == 0 && l.leaf.Type.Value != format.Int32 && (kind == format.LogicalTimestamp || kind == format.LogicalTime)
	})

	inList   = byLeaf("under a list", func(l leafFacts) bool { return l.leaf.MaxRep > 0 })
	inStruct = byLeaf("under a nullable struct", func(l leafFacts) bool {
		return l.leaf.MaxRep == 0 && l.leaf.Parent != nil && l.leaf.Parent.MaxDef > 0
	})
	nested = byLeaf("under a list or a nullable struct", func(l leafFacts) bool {
		return l.leaf.MaxRep > 0 || l.leaf.Parent != nil && l.leaf.Parent.MaxDef > 0
	})

	dictionaries    = scope{"dictionary-encoded", func(_ leafFacts, c *format.ColumnMetaData) bool { return hasDictionary(c) }}
	arrowDictionary = scope{"perhaps from an Arrow dictionary", func(l leafFacts, c *format.ColumnMetaData) bool {
		return !l.fromDense && hasDictionary(c)
	}}
	fellBack = scope{"chunks that gave up their dictionary", func(_ leafFacts, c *format.ColumnMetaData) bool {
		return hasDictionary(c) && (len(c.EncodingStats) == 0 || slices.ContainsFunc(c.EncodingStats, func(s format.PageEncodingStats) bool {
			return s.PageType != format.DictionaryPage && !s.Encoding.IsDictionary()
		}))
	}}

	zeroBound      = byFloatBound("floats with a bound of zero", isZero)
	infiniteBound  = byFloatBound("floats with an infinite bound", isInfinite)
	unbounded      = scope{"chunks without bounds", lacksMinValue}
	onlyDeprecated = scope{"with only the deprecated bounds", lacksMinValue}

	// A count that can only be too high is right when it is zero.
	someNulls = scope{"with nulls", func(l leafFacts, c *format.ColumnMetaData) bool {
		return l.leaf.MaxDef > 0 && known(c.Statistics.Value.NullCount) != 0
	}}
	// A count that can only be too low is right when it takes in every value.
	someValues = scope{"not all null", func(_ leafFacts, c *format.ColumnMetaData) bool {
		return known(c.Statistics.Value.NullCount) != c.NumValues
	}}
)

func hasDictionary(c *format.ColumnMetaData) bool {
	return c.DictionaryPageOffset.Value > 0 || len(c.Encodings) == 0 || slices.ContainsFunc(c.Encodings, format.Encoding.IsDictionary)
}

func lacksMinValue(_ leafFacts, c *format.ColumnMetaData) bool {
	return c.Statistics.Value.MinValue == nil
}
