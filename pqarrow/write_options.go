package pqarrow

import (
	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/thriftlite/format"
)

// WriteOptions say how a file is written. Nil and the zero value are the
// defaults. A Writer keeps no reference to them, but for Encryption.
type WriteOptions struct {
	// Codec compresses pages. The default is Snappy.
	Codec codecs.Codec
	// Level is the codec's level, or 0 for its default.
	Level int
	// Dictionary is by default used where it pays. On uses it up to
	// DictionaryBytes even where it does not. A dictionary that a reader kept is
	// judged like a dense column. One that the schema declares is written whole,
	// unless Off, which loses its order and its unused entries.
	Dictionary Switch
	// DropUnusedEntries writes only those entries of a declared dictionary that a
	// row group uses, in their order, and drops the field metadata in which Polars
	// lists an enum's. Without it, the values of rows that were filtered out remain
	// in the file.
	DropUnusedEntries bool
	// Statistics are bounds, counts and sizes, and are written unless Off.
	Statistics Switch
	// Columns overrides the above by dotted name. A struct, list or map stands for
	// the leaves below it, and the longer name wins. An unknown name is an error.
	Columns map[string]ColumnOptions

	// RowGroupRows is the most rows in a row group. The default is 1,048,576.
	RowGroupRows int64
	// RowGroupBytes is the most that a row group's rows take as Arrow, so before
	// compression. The default is 256 MiB, or BlockBytes if that is less.
	RowGroupBytes int64
	// BlockBytes, if set, pads the file so that a row group that would lie across
	// a multiple of it starts there.
	BlockBytes int64
	// PageRows is the most rows in a page. The default is 20,000.
	PageRows int
	// PageBytes is the most that a page's values take before they are encoded,
	// unless it holds a single row. The default is 1 MiB.
	PageBytes int
	// DictionaryBytes is the size past which a column gives up a dictionary that
	// is not declared, for the rest of the row group. The default is 1 MiB.
	DictionaryBytes int
	// BoundBytes is the length to which bounds of text and binary columns are
	// shortened. The default is 64.
	BoundBytes int
	// PageVersion is 1, the default, or 2.
	PageVersion int

	// SortedBy records that every row group is in this order. It is not checked.
	SortedBy []SortKey
	// Metadata is added to the schema's, and replaces its keys of the same name.
	// It is written as it is, whereas a key of the schema's that describes the
	// data, such as Spark's or pandas', is corrected or dropped if it does not fit.
	Metadata map[string]string
	// CreatedBy replaces Chevron's name in the footer. parquet-java ignores
	// statistics unless it has the form "<app> version <x.y.z> (build <hash>)".
	// Chevron's name then goes under the footer key "chevron:writer".
	CreatedBy string
	// Int96 stores timestamps as INT96, for old versions of Hive and Impala.
	Int96 bool
	// IntegerDecimals stores decimals of up to 9 digits as INT32, and of up to 18 as INT64,
	// as Iceberg prescribes. By default all are FIXED_LEN_BYTE_ARRAY.
	IntegerDecimals bool
	// TotalOrder gives the bounds of floats in IEEE 754 total order, and gives
	// INT96 bounds at all. Without it, a column that holds a NaN has no chunk bounds.
	//
	// Set it only if every reader of the file knows these orders. DuckDB 1.5 and
	// Spark 4.1 do not, and their filters lose rows that hold NaN. Polars refuses
	// a file with the INT96 order.
	TotalOrder bool

	// SkipPageIndex, SkipChecksums and SkipArrowSchema leave those out. Without
	// ARROW:schema, a reader gets only the types that Parquet itself has.
	SkipPageIndex, SkipChecksums, SkipArrowSchema bool

	// RefuseBadBatches checks each batch before any of it is written. One that has
	// another schema, or a value that cannot be written, is refused whole with a
	// [*BatchError], and the Writer goes on. Without it, such a value fails the Writer,
	// in the call that brought it or in a later one.
	RefuseBadBatches bool
	// Journal lets [Recover] rescue every row group that was flushed, if the file is never
	// closed. The sink must be an empty *os.File, or have its methods Name, Stat and Sync.
	// After each row group the file is synced, and its metadata is added to a journal
	// beside it, ".NAME.journal", which Close removes.
	Journal bool

	// Encryption, if set, encrypts the file.
	Encryption *pages.Encryption
	// Threads bounds the goroutines at work, and does not change the bytes
	// written. The default is GOMAXPROCS, or all the threads of the Budget.
	Threads int
	// Budget, if set, is shared with other reads and writes. When it is short of
	// memory, row groups end early, so the bytes written can differ from run to run.
	Budget *Budget
}

// ColumnOptions say how a column is written. A zero field leaves that choice to
// the group above it, or to the [WriteOptions].
type ColumnOptions struct {
	// Codec, if it is another one, starts again from its own default level.
	Codec codecs.Codec
	Level int
	// Encoding takes the place of PLAIN, and of the dictionary unless that is On
	// here. For PLAIN alone, turn Dictionary Off.
	Encoding   format.Encoding
	Dictionary Switch
	Statistics Switch
	// Bloom writes a bloom filter for each chunk, sized for its distinct values.
	// Booleans get none.
	Bloom Switch
	// BloomRate is the filter's rate of false positives, and implies Bloom. The
	// default is 0.01.
	BloomRate float64
	// Metadata is stored with each of the column's chunks.
	Metadata map[string]string
}

// A Switch is an option that can also be left at its default, the zero value.
type Switch uint8

// The settings of a Switch.
const (
	On Switch = iota + 1
	Off
)

// A SortKey is one leaf of a sort order.
type SortKey struct {
	Column                 string
	Descending, NullsFirst bool
}
