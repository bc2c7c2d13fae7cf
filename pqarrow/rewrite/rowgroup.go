package rewrite

import (
	"io"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/write/encode"
	"github.com/chevron/chevron/stats"
)

// A source is a chunk of an input, and the rows that are kept of it.
type source struct {
	*pages.Chunk
	in    *input
	bytes io.ReaderAt
	rules stats.Rules
	kept  []byte // a bit for each row up to the last that is kept, or nil for all
}

func (s *source) place(err error) error { return s.in.file.Place(s.Place(err)) }

// An output is a chunk on its way out.
type output struct {
	*column
	source  *source       // the latest
	encoder *encode.Chunk // nil unless it is encoded

	pages *pages.ChunkWriter // nil if they are yet to be copied
	info  *pages.ChunkInfo
	// firstRows has that of each page with values, where the offset index needs the levels to tell.
	firstRows []int64
}

// A rowGroup is one of the output's.
type rowGroup struct {
	outputs []output
	rows    int64
	sorting sortOrder
	lease   *fetch.Lease
}

func (j *job) writeRowGroup(places []place) error {
	g := &rowGroup{outputs: make([]output, len(j.columns))}
	defer g.release()
	for i, c := range j.columns {
		g.outputs[i].column = c
	}
	for _, p := range places {
		if err := j.take(g, p, len(places) > 1); err != nil {
			return err
		}
	}
	if g.rows == 0 {
		return nil
	}
	err := j.eachOutput(g, func(o *output) bool { return o.encoder != nil }, func(o *output) (err error) {
		o.pages, o.info, err = o.encoder.Finish()
		return fault.At(err, "column %q", o.Leaf)
	})
	var held int64
	for i := range g.outputs {
		if built := g.outputs[i].pages; built != nil {
			held += built.InUse()
		}
	}
	j.account.Charge(held)
	defer j.account.Charge(-held)
	for i := 0; i < len(g.outputs) && err == nil; i++ {
		err = j.writeChunk(&g.outputs[i])
	}
	if err != nil {
		return err
	}
	j.report.Rows += g.rows
	j.report.RowGroups++
	return j.out.EndRowGroup(g.rows, g.sorting.columns)
}

// take adds a row group of an input. Only the chunks that are copied as they are wait to be read.
func (j *job) take(g *rowGroup, p place, isMerged bool) error {
	in, err := j.input(p.input)
	if err != nil {
		return err
	}
	kept, count, err := in.passing(j.ctx, p.rowGroup, &j.Options)
	size := in.footer().RowGroups[p.rowGroup].NumRows
	switch {
	case err != nil:
		return err
	case count == 0:
		return j.added.take(size, nil)
	}
	if err := j.findSources(g, in, p.rowGroup, kept); err != nil {
		return err
	}
	g.sorting.follow(j.sortOrderOf(g, in.footer().RowGroups[p.rowGroup].SortingColumns), g.rows == 0)
	g.rows += count

	work := map[*output]func() error{}
	for i := range g.outputs[:j.kept] {
		if o := &g.outputs[i]; isMerged || kept != nil || o.mustBeEncoded() {
			work[o] = func() error { return j.encode(o) }
		} else if work[o], err = j.planCopy(o); err != nil {
			return o.source.place(err)
		}
	}
	err = j.eachOutput(g, func(o *output) bool { return work[o] != nil }, func(o *output) error { return o.source.place(work[o]()) })
	if err != nil {
		return err
	}
	return j.encodeAdded(g, size, kept)
}

// findSources also starts to fetch those of a remote file.
func (j *job) findSources(g *rowGroup, in *input, rowGroup int, kept []byte) error {
	file := in.file.Input(j.ctx, nil, nil)
	var (
		bytes   io.ReaderAt = file
		fetched *fetch.Reader
		ranges  []fetch.Range
	)
	if file.IsRemote() {
		fetched = j.prefetcher.Reader(file)
		bytes = fetched
	}
	for i, c := range j.columns[:j.kept] {
		chunk, err := in.chunk(rowGroup, c.from)
		if err != nil {
			return in.file.Place(err)
		}
		g.outputs[i].source = &source{chunk, in, bytes, in.rules(c.from), kept}
		for _, r := range []pages.Range{chunk.ColumnIndexRange(), chunk.OffsetIndexRange(), chunk.Range()} {
			if fetched != nil && r.Length > 0 {
				ranges = append(ranges, fetch.Range(r))
			}
		}
	}
	g.lease.Release()
	g.lease = nil
	if fetched != nil {
		g.lease = fetched.Want(ranges)
	}
	return nil
}

// eachOutput does some work for those that need it, as the job's workers.
func (j *job) eachOutput(g *rowGroup, needs func(*output) bool, do func(*output) error) error {
	var chosen []*output
	for i := range g.outputs {
		if needs(&g.outputs[i]) {
			chosen = append(chosen, &g.outputs[i])
		}
	}
	return j.account.Each(len(chosen), j.account.Threads(), func(i int) error { return do(chosen[i]) })
}

func (j *job) writeChunk(o *output) (err error) {
	switch {
	case o.encoder != nil:
		j.report.Encoded++
	case o.pages != nil:
		j.report.Recompressed++
	default:
		j.report.Copied++
		err = o.copyPages(j.out.WritePages)
	}
	if err != nil {
		return err
	}
	// As in any file of ours: iceberg-go takes a file's bounds from the chunks that have any.
	if s := o.info.Statistics.Value; s.MinValue == nil && s.NullCount.Set && s.NullCount.Value < o.pages.Values() {
		j.out.OmitBounds(o.Leaf.Column)
	}
	return j.out.WriteChunk(o.pages, o.info)
}

func (g *rowGroup) release() {
	g.lease.Release()
	for _, o := range g.outputs {
		if o.encoder != nil {
			o.encoder.Release()
		}
	}
}
