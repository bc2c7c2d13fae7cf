package encode

import (
	"bytes"

	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// An indexer turns a chunk's values into dictionary indices, for as long as
// that is worthwhile.
type indexer struct {
	column     *Column
	dictionary dictionary
	source     arrowDictionary // the Arrow dictionary that the values come in, if any

	pages   int // that hold indices
	entries int // that those pages may refer to
	values  int
	used    []bool // by entry of a declared dictionary, if there are statistics
}

func newIndexer(c *Column) *indexer {
	return &indexer{column: c, dictionary: dictionary{width: c.Leaf.Width()}}
}

func (x *indexer) release() {
	x.source.set(nil)
	x.source.entries = recycle(x.source.entries)
	x.dictionary.release()
}

// deferredBytes is how much of a chunk's first page waits as PLAIN, where it takes less
// than a table would. So the many short chunks of wide or partitioned data have a table
// only for a moment, one after the other.
const deferredBytes = 256 << 10

// add appends a piece's values to a page.
func (x *indexer) add(w *worker, p *pageBuilder, piece *shred.Piece) (err error) {
	x.values += piece.Values
	p.plainSize += piece.Size
	if x.dictionary.n == 0 && piece.Dictionary == nil && p.plainSize <= deferredBytes && p.rows+piece.Rows < x.column.PageRows {
		p.addPlain(piece, false)
		return nil
	}
	x.numberDeferred(p)
	switch {
	case piece.Dictionary != nil:
		p.indices, err = x.translate(w, p.indices, piece.Indices)
	case piece.Spans != nil:
		var indices []uint32
		p.indices, indices = extend(p.indices, piece.Values)
		x.dictionary.numberSpans(indices, piece.Data, piece.Spans)
	default:
		x.addPlain(p, piece.Plain, piece.Values)
	}
	return err
}

// addPlain also measures numbers, which is quicker now than by their entries later.
func (x *indexer) addPlain(p *pageBuilder, plain []byte, n int) {
	p.indices = x.dictionary.appendIndices(p.indices, plain, n)
	if c := x.column; c.Statistics && c.Declared == nil && c.physical() != format.ByteArray && c.physical() != format.FixedLenByteArray {
		p.stats.Add(plain, n)
		p.measured += n
	}
}

func (x *indexer) numberDeferred(p *pageBuilder) {
	if p.waiting.size > 0 {
		plain := p.waiting.take()
		x.addPlain(p, plain, p.values)
		recycle(plain)
	}
}

// endPage readies a page for sealing, and reports whether the dictionary goes
// on. If that is given up, the page gets its values back.
func (x *indexer) endPage(p *pageBuilder, last bool) bool {
	x.numberDeferred(p)
	d := &x.dictionary
	if x.column.Declared == nil && x.loses(p, last) {
		p.staged = d.appendValues(p.staged, p.indices)
		p.plain = p.staged
		p.stats.Reset()
		d.truncate(x.entries)
		return false
	}
	x.pages, x.entries = x.pages+1, d.n
	p.indexed, p.entries = true, d.n
	if x.column.Statistics && (x.column.Declared != nil || p.measured < p.values) {
		p.stats.Reset()
		x.measure(p)
	}
	return true
}

const (
	// enoughRepeats is how many must be expected for their absence to mean something.
	enoughRepeats = 32
	// textSlack is what a dictionary of byte arrays may lose. One plain chunk,
	// however short, makes readers expand the whole column.
	textSlack = 256
)

func (x *indexer) loses(p *pageBuilder, last bool) bool {
	c, d := x.column, &x.dictionary
	switch {
	case len(d.plain) > c.DictionaryBytes:
		return true
	case c.Dictionary == UpToLimit || d.n == 0:
		return false
	case last && x.entries == 0 && d.width == 0:
		return d.cost(p.values) > p.plainSize+textSlack
	case last && x.entries == 0:
		return d.cost(p.values) > p.plainSize
	}
	return x.willOverflow(x.values)
}

// losesAtOnce judges a chunk's first piece by its start, if it is long, as those of lists are.
// The values that it enters are the first that adding the piece would.
func (x *indexer) losesAtOnce(piece *shred.Piece) bool {
	const sample = 20_000
	c := x.column
	if x.values > 0 || x.pages > 0 || piece.Values < 2*sample || piece.Plain == nil || c.Declared != nil || c.Dictionary == UpToLimit {
		return false
	}
	recycle(x.dictionary.appendIndices(nil, piece.Plain, sample))
	return x.willOverflow(sample)
}

// willOverflow judges by so many values. Drawn from as many as the dictionary has room for,
// they would repeat about as often as expected here.
func (x *indexer) willOverflow(values int) bool {
	d := &x.dictionary
	n, room := int64(values), int64(x.column.DictionaryBytes)*int64(d.n)/int64(len(d.plain))
	if n > room {
		return false
	}
	expected := n * n / (2*room + 2*n/3)
	return expected >= enoughRepeats && n-int64(d.n) < expected-expected/8
}

// measure finds a page's statistics from the entries that it uses.
func (x *indexer) measure(p *pageBuilder) {
	d := &x.dictionary
	distinct := d.appendDistinct(nil, p.indices)
	defer recycle(distinct)
	if x.column.Declared != nil {
		p.plainSize = d.plainSize(p.indices)
		x.used = append(x.used, make([]bool, d.n-len(x.used))...)
		for _, entry := range distinct {
			x.used[entry] = true
		}
	}
	plain := d.appendValues(nil, distinct)
	p.stats.Add(plain, len(distinct))
	if p.stats.NaNs > 0 {
		p.stats.Reset() // each NaN counts
		plain = d.appendValues(plain[:0], p.indices)
		p.stats.Add(plain, len(p.indices))
	}
	recycle(plain)
}

// countDistinct returns how many entries the measured pages use. It is 0 if both float
// zeros are among them, which some readers take for one value and some for two.
func (x *indexer) countDistinct() (n int) {
	d, zeros := &x.dictionary, 0
	floats := stats.OrderOf(x.column.Leaf, format.TypeDefinedOrder) == stats.Float
	if !floats && x.column.Declared == nil {
		return x.entries
	}
	for entry := range x.entries {
		if x.column.Declared != nil && !x.used[entry] {
			continue
		}
		n++
		if floats && isZero(d.plain[entry*d.width:][:d.width]) {
			zeros++
		}
	}
	if zeros > 1 {
		return 0
	}
	return n
}

func isZero(float []byte) bool {
	last := len(float) - 1
	return float[last]<<1 == 0 && bytes.Count(float[:last], []byte{0}) == last
}

// dropUnused leaves the dictionary only the entries that the pages use, in their
// order, and renumbers the pages' indices. No value can be added afterwards.
func (x *indexer) dropUnused(pages []*pageBuilder) {
	d := &x.dictionary
	numbers := make([]uint32, d.n)
	for _, p := range pages {
		for _, i := range p.indices {
			numbers[i] = 1
		}
	}
	var used []uint32
	for i, mark := range numbers {
		if mark != 0 {
			numbers[i], used = uint32(len(used)), append(used, uint32(i))
		}
	}
	d.n, d.plain = len(used), d.appendValues(nil, used)
	for _, p := range pages {
		p.entries = d.n
		for i, index := range p.indices {
			p.indices[i] = numbers[index]
		}
	}
}
