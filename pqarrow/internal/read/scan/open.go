package scan

import (
	"github.com/chevron/chevron/internal/fault"
)

// stripeBytes is the least that is worth decoding one page twice for, as the
// streams on either side of a cut both do.
const stripeBytes = 6 << 20

// open cuts the part's columns into streams.
func (s *Scan) open(p *part) error {
	sizes, err := p.returned.get(func() (sizes, error) { return s.findReturned(p) })
	if err != nil {
		return err
	}
	chunks := sizes.chunks
	p.batchRows, p.ranges, p.outputs = sizes.batchRows, p.rangesOf(chunks, p.selection), make([]columnOutput, len(chunks))
	p.expected = sizes.workingSet(p.count, s.Threads, s.Whole)
	for i, chunk := range chunks {
		stripe := p.count
		if s.isHeavy(p, &sizes, i) && len(chunk.Locations) > 1 {
			stripe = max(int64(stripeBytes/sizes.work[i]), p.count/int64(len(chunk.Locations)/2))
			stripe = (stripe/p.batchRows + 1) * p.batchRows
		}
		for from, to := int64(0), int64(0); from < p.count; from = to {
			to = from + min(stripe, p.count-from)
			stream := s.newStream(p, chunk, from, to, sizes.pieceBytes(i))
			stream.Weight, stream.Bytes = sizes.work[i]*float64(to-from), int64(sizes.firstPiece(i, to-from))
			p.outputs[i].streams = append(p.outputs[i].streams, stream)
		}
	}
	return nil
}

// findReturned returns the projection's chunks, with the locations that a part needs.
func (s *Scan) findReturned(p *part) (sizes, error) {
	chunks, err := p.findChunks(p.Columns, s.Mem)
	if err == nil {
		err = p.readOffsetIndexes(chunks, p.selection)
	}
	if err != nil {
		return sizes{}, err
	}
	found := s.measure(p.Projection, chunks)
	for i, chunk := range chunks {
		if chunk.Locations == nil && s.isHeavy(p, &found, i) {
			chunk.Locations, err = chunk.Locate(&p.file.Input)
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
	work, inReach := sizes.work[column], sizes.allWork
	if s.Whole {
		inReach *= 1 + float64(p.later)
	}
	return s.Threads > 1 && !p.file.Input.IsRemote() && !sizes.chunks[column].Sequential() &&
		work*float64(2*s.Threads) > inReach && work*float64(p.count) >= 2*stripeBytes
}
