package pqarrow

import "github.com/chevron/chevron/pqarrow/internal/read/scan"

// Counters add up the work of the reads that are given them. The zero value is
// ready, and is safe for concurrent use.
type Counters struct{ counts scan.Counters }

// BytesRead returns the bytes that were read from files.
func (c *Counters) BytesRead() int64 { return c.counts.Bytes.Load() }

// Requests returns the number of reads that those bytes took.
func (c *Counters) Requests() int64 { return c.counts.Requests.Load() }

// RowGroupsRead returns the number of row groups in which a column was decoded.
func (c *Counters) RowGroupsRead() int64 { return c.counts.RowGroups.Load() }

// PagesRead returns the number of data and dictionary pages that were loaded.
func (c *Counters) PagesRead() int64 { return c.counts.Pages.Load() }

func (c *Counters) shared() *scan.Counters {
	if c == nil {
		return nil
	}
	return &c.counts
}
