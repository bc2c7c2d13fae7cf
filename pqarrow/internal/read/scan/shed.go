package scan

// shed gives back the pages, dictionaries and pieces of a scan whose consumer has
// stalled. Each part goes back to before it was opened, less the rows that it has
// delivered, and nothing runs until the consumer returns.
func (s *Scan) shed() {
	s.queue.Lock()
	defer s.queue.Unlock()
	if s.closed || s.consuming {
		return
	}
	if running, _ := s.queue.Running(); running > 0 {
		s.account.Pause(s.shed) // ask again when the jobs have ended
		return
	}
	s.suspended = true
	s.queue.Guard(func() {
		s.queue.Clear()
		for _, f := range s.files {
			if !f.ready {
				s.queue.Add(f.opening)
			}
		}
		for _, p := range s.parts {
			s.dropStreams(p)
			p.dropChunks()
			s.rewind(p)
		}
		s.hold(-s.held)
	})
}

func (s *Scan) rewind(p *part) {
	switch {
	case p.stage == selecting:
		s.beginSelecting(p)
	case p.stage > trimmed && p.err == nil:
		p.selection = p.selection.Slice(p.taken, p.count-p.taken)
		p.count, p.taken, p.numbered = p.count-p.taken, 0, p.selection.Cursor()
		p.stage = trimmed
	}
}
