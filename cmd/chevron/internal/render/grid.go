package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"
)

const (
	// A Grid measures this many rows or bytes before it prints them.
	blockRows, blockBytes = 1000, 4 << 20
	// narrowest is the width down to which text is cut before columns are left out.
	narrowest = 20
	// widest is the most that a cell is padded to, so that one long value costs only its own line.
	widest = 200
	gap    = "  "
)

// A Grid prints rows of cells in aligned columns, passing them through [Escape].
// It measures a block of rows at a time, and repeats its header if columns widen.
type Grid struct {
	sink    io.Writer
	limit   int
	header  []string
	numbers []bool
	natural []int // the widest cell of each column so far
	widths  []int // of the columns that are shown
	rows    [][]string
	size    int
}

// NewGrid returns a grid that fits its lines to limit, unless that is 0.
func NewGrid(sink io.Writer, limit int, header ...string) *Grid {
	g := &Grid{sink: sink, limit: limit, numbers: make([]bool, len(header)), natural: make([]int, len(header))}
	g.header = g.measure(header)
	return g
}

// Numbers marks columns that are aligned right and never cut.
func (g *Grid) Numbers(columns ...int) {
	for _, column := range columns {
		g.numbers[column] = true
	}
}

// Add takes over a row, which has a cell for each column.
func (g *Grid) Add(cells ...string) error {
	g.rows = append(g.rows, g.measure(cells))
	if len(g.rows) < blockRows && g.size < blockBytes {
		return nil
	}
	return g.flush()
}

// Close prints the remaining rows, and says how many columns did not fit.
func (g *Grid) Close() error {
	err := g.flush()
	if hidden := len(g.header) - len(g.widths); err == nil && hidden > 0 {
		_, err = fmt.Fprintln(g.sink, runewidth.Truncate(fmt.Sprintf("… %d of %d columns do not fit", hidden, len(g.header)), g.limit, ""))
	}
	return err
}

func (g *Grid) measure(cells []string) []string {
	for i := range cells {
		cells[i] = Escape(cells[i])
		g.natural[i] = max(g.natural[i], min(widthOf(cells[i]), widest))
		g.size += len(cells[i])
	}
	return cells
}

func widthOf(cell string) int {
	for i := range len(cell) {
		if cell[i] > '~' {
			return runewidth.StringWidth(cell)
		}
	}
	return len(cell)
}

// fit shows as many columns as it can, and cuts the widest text first.
func (g *Grid) fit() []int {
	widths := slices.Clone(g.natural)
	if g.limit == 0 {
		return widths
	}
	used := -len(gap)
	for i := range widths {
		if !g.numbers[i] {
			widths[i] = min(widths[i], narrowest, g.limit)
		}
		if i > 0 && used+len(gap)+widths[i] > g.limit {
			widths = widths[:i]
			break
		}
		used += len(gap) + widths[i]
	}
	for before := -1; before != used; {
		before = used
		for i := range widths {
			if used < g.limit && widths[i] < g.natural[i] {
				widths[i]++
				used++
			}
		}
	}
	return widths
}

func (g *Grid) flush() error {
	var text []byte
	if widths := g.fit(); !slices.Equal(widths, g.widths) {
		if g.widths != nil {
			text = append(text, '\n')
		}
		g.widths = widths
		rule := make([]string, len(widths))
		for i, width := range widths {
			rule[i] = strings.Repeat("-", width)
		}
		text = g.appendRow(g.appendRow(text, g.header), rule)
	}
	for _, row := range g.rows {
		text = g.appendRow(text, row)
	}
	g.rows, g.size = g.rows[:0], 0
	_, err := g.sink.Write(text)
	return err
}

func (g *Grid) appendRow(dst []byte, cells []string) []byte {
	owed := 0 // spaces are written only before a cell, so that none trail
	for i, width := range g.widths {
		cell := cells[i]
		if g.limit > 0 && widthOf(cell) > width {
			cell = runewidth.Truncate(cell, width, "…")
		}
		spare := max(width-widthOf(cell), 0)
		if g.numbers[i] {
			owed, spare = owed+spare, 0
		}
		for ; owed > 0 && cell != ""; owed-- {
			dst = append(dst, ' ')
		}
		dst, owed = append(dst, cell...), owed+spare+len(gap)
	}
	return append(dst, '\n')
}
