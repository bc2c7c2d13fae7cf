package encode

// What the structs of an encoder take, and an entry of a merge's map besides its key.
const encoderBytes, mergedEntryBytes = 2048, 48

// leastGroupBytes is the size, as Arrow, under which no budget cuts a row group. Smaller
// ones would cost more in metadata, which stays until the file ends, than they free.
const leastGroupBytes = 1 << 20

// InUse returns the bytes of memory that the Writer holds between calls.
func (w *Writer) InUse() int64 { return w.held }

// limitGroups has the planner end row groups before they outgrow the Writer's part of
// the budget, taking it that new rows need as much encoded as they do as Arrow.
func (w *Writer) limitGroups() {
	allowance := w.account.Allowance()
	within := func(bytes int64) int64 { return min(w.RowGroupBytes, max(bytes, leastGroupBytes)) }
	w.planner.maxBytes = within(allowance - w.out.InUse())
	if g := w.planner.open; g != nil {
		g.maxBytes = within(g.bytes + allowance - w.held)
	}
}

// mustGiveWay reports whether the budget needs the memory of the open row group.
func (w *Writer) mustGiveWay() bool {
	g := w.planner.open
	return g != nil && g.bytes >= leastGroupBytes && w.held > w.account.Allowance()
}

// hold sets what the Writer has of the budget.
func (w *Writer) hold(bytes int64) {
	w.account.Charge(bytes - w.held)
	w.held = bytes
}

// memory adds up all that the Writer holds, but for the Arrow dictionaries that it
// shares with its caller.
func (w *Writer) memory() int64 {
	bytes := w.out.InUse()
	if g := w.planner.open; g != nil {
		for i, e := range g.encoders {
			bytes += e.memory() + w.planner.merges[i].memory
		}
	}
	return bytes
}

func (e *encoder) memory() int64 {
	bytes := encoderBytes + e.chunk.memory() + e.page.memory() + e.unnumberedMemory
	if e.indexer != nil {
		bytes += e.indexer.memory()
	}
	return bytes
}

func (k *chunkBuilder) memory() int64 { return k.out.InUse() + k.indexMemory + memoryOf(k.hashes) }

func (p *pageBuilder) memory() int64 {
	return memoryOf(p.rep) + memoryOf(p.def) + memoryOf(p.indices) + memoryOf(p.staged) + p.waiting.memory()
}

func (x *indexer) memory() int64 {
	d, s := &x.dictionary, &x.source
	return d.words4.memory() + d.words8.memory() + d.bytes.memory() + memoryOf(d.packed) + memoryOf(s.entries) + int64(cap(x.used))
}

func (t *wordTable[K]) memory() int64 { return memoryOf(t.Entries) + memoryOf(t.keys) }

func (t *bytesTable) memory() int64 {
	return memoryOf(t.Entries) + memoryOf(t.keys) + memoryOf(t.plain) + memoryOf(t.starts)
}
