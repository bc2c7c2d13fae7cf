package scan

import (
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
	"github.com/chevron/chevron/pqarrow/internal/read/rows"
)

// rangesOf returns the bytes of a remote file that hold the selected rows, and are not at hand.
func (g *rowGroup) rangesOf(chunks []*assemble.SharedChunk, shelves map[int]*assemble.Shelf, selection rows.Selection) (ranges []fetch.Range) {
	if !g.file.Input.IsRemote() {
		return nil
	}
	for _, chunk := range chunks {
		switch {
		case shelves[chunk.Leaf.Column].Covers(selection):
		case len(chunk.Locations) > 0 && !chunk.Sequential():
			ranges = appendPages(ranges, chunk, selection.Cursor())
		default:
			ranges = append(ranges, likelyPrefix(chunk, selection.Last()))
		}
	}
	return ranges
}

// appendPages adds the dictionary and the wanted pages, with neighbours as one range.
func appendPages(ranges []fetch.Range, chunk *assemble.SharedChunk, wanted rows.Cursor) []fetch.Range {
	start := chunk.Range().Offset
	run := fetch.Range{Offset: start, Length: chunk.Locations[0].Offset - start}
	if chunk.HasDictionary() {
		run.Length = 0
	}
	// Where a list ends shows only at the start of the next page.
	before := int64(min(chunk.Leaf.MaxRep, 1))
	for i, page := range chunk.Locations {
		if wanted.SkipTo(page.FirstRowIndex - before); wanted.Done() {
			break
		}
		if i+1 < len(chunk.Locations) && wanted.Row() >= chunk.Locations[i+1].FirstRowIndex {
			continue
		}
		if page.Offset != run.Offset+run.Length {
			ranges, run = append(ranges, run), fetch.Range{Offset: page.Offset}
		}
		run.Length += int64(page.CompressedPageSize)
	}
	return append(ranges, run)
}

// likelyPrefix guesses generously how much of a chunk holds the rows up to last.
func likelyPrefix(chunk *assemble.SharedChunk, last int64) fetch.Range {
	const slack = 2 << 20
	all := fetch.Range(chunk.Range())
	share := min(1.25*float64(last+1)/float64(chunk.Rows), 1)
	all.Length = min(all.Length, chunk.DictionaryRange().Length+int64(share*float64(all.Length))+slack)
	return all
}
