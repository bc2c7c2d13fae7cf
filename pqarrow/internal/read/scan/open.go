package scan

import (
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/read/assemble"
)

const (
	// stripeBytes is the least work that a column is cut into streams for.
	stripeBytes = 6 << 20
	// taskBytes is the least work that is worth waking another thread for.
	taskBytes = 256 << 10
)

// open cuts the part's columns into streams, and groups those into tasks.
func (s *Scan) open(p *part) error {
	sizes, err := p.returned.get(func() (sizes, error) { return s.findReturned(p) })
	if err != nil {
		return err
	}
	chunks := sizes.chunks
	p.batchRows, p.outputs = sizes.batchRows, make([]columnOutput, len(chunks))
	p.ranges, p.expected = p.rangesOf(chunks, p.shelves, p.selection), sizes.workingSet(p.count, s.Threads, s.Whole)

	whole := make([]stream, len(chunks))
	var small *task // that has room for the next column
	for i, chunk := range chunks {
		whole[i] = stream{chunk: chunk, shelf: p.shelves[chunk.Leaf.Column], end: p.count, pieceBytes: sizes.pieceBytes(i)}
		streams := whole[i : i+1]
		if s.isHeavy(p, &sizes, i) && len(chunk.Locations) > 1 {
			streams, small = cutStream(whole[i], s.stripeEnds(p, chunk, sizes.work[i])), nil
		}
		p.outputs[i].streams = streams
		for j := range streams {
			rows := streams[j].end - streams[j].next
			k, work := small, sizes.workFor(i, rows)
			if k != nil && work < taskBytes {
				k.streams = k.streams[:len(k.streams)+1]
			} else {
				k = s.newTask(p, streams[j:j+1])
				p.tasks = append(p.tasks, k)
			}
			k.Weight, k.Bytes, small = k.Weight+work, k.Bytes+int64(sizes.firstPiece(i, rows)), nil
			if k.Weight < taskBytes && &streams[0] == &whole[i] && p.count <= p.batchRows {
				small = k
			}
		}
	}
	return nil
}

func cutStream(whole stream, ends []int64) []stream {
	streams, from := make([]stream, len(ends)), int64(0)
	for i, end := range ends {
		streams[i] = whole
		streams[i].next, streams[i].end, from = from, end, end
	}
	return streams
}

// stripeEnds returns where to cut a heavy column. Cutting between batches keeps them
// whole, but the streams on either side then decode the same page. That will not do for a
// lookup, nor where there are too few batches to go round.
func (s *Scan) stripeEnds(p *part, chunk *assemble.SharedChunk, workPerRow float64) (ends []int64) {
	least := max(int64(stripeBytes/workPerRow), 1)
	stripe := (max(least, p.count/int64(len(chunk.Locations)/2))/p.batchRows + 1) * p.batchRows
	if !s.Lookup && p.count >= 2*int64(s.Threads)*stripe {
		for end := stripe; end < p.count; end += stripe {
			ends = append(ends, end)
		}
		return append(ends, p.count)
	}
	least = max(least, p.count/int64(4*s.Threads))
	var last int64
	for _, page := range chunk.Locations {
		if end := p.selection.Before(page.FirstRowIndex); end-last >= least && p.count-end > least/2 {
			ends, last = append(ends, end), end
		}
	}
	return append(ends, p.count)
}

// findReturned returns the projection's chunks, with the locations that a part needs.
func (s *Scan) findReturned(p *part) (sizes, error) {
	// What serves a few rows is likely to serve others soon. A scan would only fill the cache.
	const fewRows = 256
	file, isLookup := p.file.File, s.Lookup || p.count <= p.size/fewRows
	if !isLookup && p.count == p.size {
		file.Scope = nil
	}
	chunks, err := p.findChunks(file, p.Columns, s.Mem)
	if err == nil {
		err = p.readOffsetIndexes(chunks, p.selection)
	}
	if err != nil {
		return sizes{}, err
	}
	found := s.measure(p.Projection, chunks)
	for i, chunk := range chunks {
		if isLookup || p.file.tests(chunk.Leaf) {
			chunk.Cache = p.file.File.Scope
		}
		isSought := s.Lookup && !p.file.Input.IsRemote() && chunk.TotalCompressedSize > smallChunk
		if chunk.Locations == nil && (isSought || s.isHeavy(p, &found, i)) {
			chunk.Locations, err = file.Locate(chunk.Chunk, &p.file.Input)
			if fault.UnlessDamaged(err) != nil {
				return sizes{}, chunk.Place(err)
			}
		}
	}
	return found, nil
}

// isHeavy reports whether a column would leave threads idle if only one worked
// on it. Remote chunks are never shared out, as they arrive front to back.
func (s *Scan) isHeavy(p *part, sizes *sizes, column int) bool {
	chunk, work, inReach := sizes.chunks[column], sizes.work[column], sizes.allWork
	if s.Whole {
		inReach *= 1 + float64(p.later)
	}
	// A stream of lists looks into the page after its last.
	if s.Threads == 1 || p.file.Input.IsRemote() || chunk.Sequential() || s.Lookup && chunk.Leaf.MaxRep > 0 {
		return false
	}
	return work*float64(2*s.Threads) > inReach && work*float64(p.count) >= 2*stripeBytes
}
