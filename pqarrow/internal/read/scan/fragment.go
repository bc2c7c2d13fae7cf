package scan

import (
	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// filesAhead is how many files a scan has open, the current one included.
const filesAhead = 8

// An openFile is a fragment from when it begins to open until its rows are delivered.
type openFile struct {
	*Fragment // nil until ready, and after a failure
	index     int
	ready     bool
	err       error

	opening *budget.Job
	tested  [][]*schema.Node // the paths to the leaves that the filter reads

	uncut []RowGroup // of which no part has been made yet
	parts int        // that are not yet delivered
}

// beforeParts is the urgency of opening a file.
const beforeParts = -1

// openAhead starts on the next files. Opening mostly waits, so each has a goroutine,
// unless it is at hand.
func (s *Scan) openAhead() {
	for s.opened < s.Fragments && s.left > 0 && (len(s.files) == 0 || len(s.files) < filesAhead && s.account.HasRoom(0)) {
		f := &openFile{index: s.opened}
		s.files = append(s.files, f)
		s.opened++
		if f.index == 0 && s.First != nil {
			f.Fragment = s.First
			s.adopt(f)
			continue
		}
		f.opening = &budget.Job{
			Major: beforeParts, Minor: int64(f.index),
			Work: func() { f.Fragment, f.err = s.Open(s.ctx, s.account, f.index) },
			Done: func() {
				s.adopt(f)
				s.admit()
			},
		}
		if s.IsAtHand(f.index) {
			s.queue.Add(f.opening)
		} else {
			s.queue.Start(f.opening)
		}
	}
}

// adopt has a file that has been opened read under the scan's context and budget.
func (s *Scan) adopt(f *openFile) {
	f.ready = true
	if f.err != nil {
		return
	}
	s.account.Charge(f.Bytes)
	f.uncut, f.tested = f.RowGroups, f.testedLeaves()
	in := &f.Input
	in.Context, in.Account = s.ctx, s.account
	if in.IsRemote() {
		if s.prefetcher == nil {
			s.prefetcher = fetch.NewPrefetcher(s.ctx, fetch.Options{Budget: s.fetchBudget(), Account: s.account})
		}
		in.prefetched = s.prefetcher.Reader(*in)
	}
}

// nextUncut returns the file that the next part comes from, or nil if none is ready.
func (s *Scan) nextUncut() *openFile {
	for _, f := range s.files {
		switch {
		case !f.ready || f.err != nil:
			return nil
		case len(f.uncut) > 0:
			return f
		}
	}
	return nil
}

func (f *openFile) isDelivered() bool {
	return f.ready && f.err == nil && len(f.uncut) == 0 && f.parts == 0
}

func (s *Scan) closeFile(f *openFile) {
	if f.Fragment != nil {
		s.account.Charge(-f.Bytes)
		f.Close()
	}
}

// window returns how many parts may be under way when the next is of this file.
func (f *openFile) window(threads int) int {
	const requestsAhead, filtersAhead = 32, 8
	local := 2*threads - 1
	if f.File.Metadata().RowGroups[f.uncut[0].Index].TotalByteSize < 4*taskBytes {
		local = min(8*local, max(local, requestsAhead)) // or the threads would mostly wait for each other
	}
	switch {
	case !f.Input.IsRemote():
		return local
	case f.isFiltered():
		return max(local, filtersAhead)
	default:
		return max(local, requestsAhead)
	}
}
