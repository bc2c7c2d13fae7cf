package rewrite

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/store"
)

// Options say what changes. Nil and the zero value change nothing.
//
// Columns have dotted names, as in [pqarrow.ReadOptions]. They are those of the input, but
// ColumnCodecs and Bloom also take a new name, and Encryption takes only that.
type Options struct {
	// Columns, if set, are those to keep, in this order.
	Columns []string
	// Drop names columns to leave out.
	Drop []string
	// Rename gives fields new names. A nested one stays where it is: {"user.id": "key"}.
	Rename map[string]string
	// Nullify replaces the values of these columns with nulls, and makes them optional.
	Nullify []string
	// Add gives more columns, which go after the others. It must have a row for each row
	// of the inputs, also for those that Filter removes. The caller releases it.
	Add array.RecordReader
	// IgnoreCase matches all names in any case.
	IgnoreCase bool

	// Filter keeps the rows that pass it. No value of another row stays in a dictionary,
	// a bound or a bloom filter.
	Filter pqarrow.Filter
	// MergeRows joins neighbouring row groups, as long as they have at most so many rows
	// together, and at most 256 MiB before compression.
	MergeRows int64

	// Metadata adds keys to the file's metadata, or replaces their values.
	Metadata map[string]string
	// RemoveMetadata names keys to leave out, if they are there.
	RemoveMetadata []string

	// Codec, if set, compresses all columns, at a Level or else at its default.
	Codec codecs.Codec
	Level int
	// ColumnCodecs does so for single columns. Level holds for those whose codec is Codec,
	// and for all if there is no Codec.
	ColumnCodecs map[string]codecs.Codec

	// Statistics works out those that a chunk lacks, or that are not trusted.
	Statistics bool
	// PageIndex does so too, and gives each chunk a page index.
	PageIndex bool
	// Bloom names the columns that get a bloom filter, whose rate of false positives is
	// BloomRate, or else 0.01.
	Bloom     []string
	BloomRate float64

	// Encryption, if set, encrypts the output. By default it is encrypted as the inputs
	// are, with the same keys, and they must then agree.
	Encryption *pages.Encryption
	// Decrypt writes the output in the clear.
	Decrypt bool

	// Threads bounds the goroutines at work, and does not change the bytes written. The
	// default is GOMAXPROCS, or all the threads of the Budget.
	Threads int
	// Budget, if set, is shared with other reads and writes.
	Budget *pqarrow.Budget

	// Store and Open are for [Files], which opens the inputs and creates the output too.
	Store store.Store
	Open  *pqarrow.OpenOptions
}

func (o *Options) check() error {
	switch {
	case o.MergeRows < 0 || o.Threads < 0:
		return fault.Errorf("%v and %v cannot be negative", named("MergeRows"), named("Threads"))
	case o.Decrypt && o.Encryption != nil:
		return fault.Errorf("%v and %v contradict each other", named("Decrypt"), named("Encryption"))
	case o.Level != 0 && o.Codec == 0 && len(o.ColumnCodecs) == 0:
		return fault.Errorf("%v needs %v", named("Level"), named("Codec"))
	case !(o.BloomRate >= 0 && o.BloomRate < 1):
		return fmt.Errorf("Options.BloomRate is %v, outside 0 to 1", o.BloomRate)
	}
	return nil
}

func named(field string) fault.Option { return fault.Option("Options." + field) }

func (o *Options) changesColumns() bool {
	return o.Columns != nil || len(o.Drop)+len(o.Rename)+len(o.Nullify) > 0 || o.Add != nil
}
