package encode

import (
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/write/shred"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// A pageBuilder gathers whole rows, and is then sealed on any goroutine.
type pageBuilder struct {
	column *Column
	out    *pages.ChunkWriter

	rows, levels, values int
	size                 int // as counted against Column.PageBytes
	rep                  []uint8
	def                  []uint8 // empty until a level is not the highest; bits if the highest is 1

	// The values are indices into a dictionary of so many entries, or else plain,
	// which is either staged or borrowed.
	indexed       bool
	entries       int
	indices       []uint32
	plain, staged []byte
	borrowed      bool
	measured      int    // of the values, in stats
	waiting       blocks // plain values, until the page ends

	// Sealing sets the rest.
	err                  error
	sealed               *pages.SealedPage
	stats                *stats.Accumulator
	repCounts, defCounts []int64
	plainSize            int
	hashes               []uint64
}

func newPage(c *Column, out *pages.ChunkWriter) *pageBuilder {
	return &pageBuilder{column: c, out: out, stats: stats.NewAccumulator(c.Leaf, c.Order)}
}

func (p *pageBuilder) release() {
	p.rep, p.def, p.indices, p.staged, p.hashes = recycle(p.rep), recycle(p.def), recycle(p.indices), recycle(p.staged), recycle(p.hashes)
	p.plain = nil
}

// addLevels counts a piece in, after its values have been added.
func (p *pageBuilder) addLevels(piece *shred.Piece) {
	p.rep = push(p.rep, piece.Rep...)
	if p.values < p.levels || piece.Values < piece.Levels {
		if p.column.Leaf.MaxDef == 1 {
			p.addDefinedBits(piece)
		} else {
			p.addDefinitions(piece)
		}
	}
	p.rows, p.levels, p.values = p.rows+piece.Rows, p.levels+piece.Levels, p.values+piece.Values
}

func (p *pageBuilder) addDefinedBits(piece *shred.Piece) {
	p.def, _ = extend(p.def, bitmap.Size(p.levels+piece.Levels)-len(p.def))
	if p.values == p.levels {
		bitmap.Fill(p.def, 0, p.levels, true)
	}
	if piece.Defined == nil {
		bitmap.Fill(p.def, p.levels, piece.Levels, true)
	} else {
		bitmap.Copy(p.def, p.levels, piece.Defined, piece.DefinedFrom, piece.Levels)
	}
}

func (p *pageBuilder) addDefinitions(piece *shred.Piece) {
	var highest []uint8
	p.def, highest = extend(p.def, p.levels+piece.Levels-len(piece.Def)-len(p.def))
	vector.Fill(highest, []byte{p.column.Leaf.MaxDef})
	p.def = push(p.def, piece.Def...)
}

// addPlain adds a piece's values. Those that are all of the page are borrowed.
func (p *pageBuilder) addPlain(piece *shred.Piece, whole bool) {
	switch {
	case whole:
		p.plain, p.borrowed = piece.Plain, !piece.IsInArray
	case p.column.physical() == format.Boolean:
		p.staged, _ = extend(p.staged, bitmap.Size(p.values+piece.Values)-len(p.staged))
		bitmap.Copy(p.staged, p.values, piece.Plain, 0, piece.Values)
		p.plain = p.staged
	default:
		p.waiting.add(piece.Plain)
	}
}

// join puts the values that came in pieces together.
func (p *pageBuilder) join() {
	if p.waiting.size > 0 {
		p.staged = p.waiting.take()
		p.plain = p.staged
	}
}

// own copies what the page has borrowed from a shredder, so that it can wait for another thread.
func (p *pageBuilder) own() {
	if p.borrowed {
		p.staged = push(p.staged, p.plain...)
		p.plain, p.borrowed = p.staged, false
	}
}
