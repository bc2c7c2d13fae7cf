package encode

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// lookahead is how many row groups may be in memory at once: the next is encoded
// while the last chunks of one are, and while it is written.
const lookahead = 2

// The jobs of a call, most urgent first.
const (
	writingChunks = iota
	encodingLeaves
	sealingPage
)

// A call is the work of one Write.
type call struct {
	*Writer
	ctx     context.Context
	groups  []*rowGroup
	threads int
	failed  atomic.Bool

	queue    *budget.Queue // its lock guards the rest
	err      error
	jobs     int64 // ever queued
	started  int   // groups whose leaves have been queued
	written  int   // groups
	chunks   int   // written of the next group
	encoding int   // jobs that are queued or running, of each kind
	writing  int
	sealing  int
}

// run does all the work on the call's threads, the caller's among them.
func (c *call) run() error {
	c.queue = c.account.NewQueue(c.threads, nil)
	defer c.queue.Stop()
	defer c.failed.Store(true) // so that the others stop soon after an error or a panic
	c.queue.Lock()
	defer c.queue.Unlock()
	c.advance()
	c.queue.Await(func() bool { return c.err != nil || c.encoding+c.writing == 0 })
	return c.err
}

// add queues a job, which counts in pending until it is done.
func (c *call) add(kind int64, pending *int, work func() error, done func()) {
	var err error
	*pending++
	c.queue.Add(&budget.Job{Major: kind, Minor: c.jobs, Work: func() { err = work() }, Done: func() {
		*pending--
		c.err = cmp.Or(c.err, err)
		if c.err != nil {
			c.failed.Store(true)
			return
		}
		done()
		c.advance()
	}})
	c.jobs++
}

// advance queues whatever has become possible.
func (c *call) advance() {
	for c.started < len(c.groups) && c.started < c.written+lookahead {
		g := c.groups[c.started]
		if c.started > c.written && !c.account.HasRoom(g.bytes) {
			break
		}
		c.hold(c.held + g.added()) // a guess, until the call ends
		c.queueLeaves(g)
		c.started++
	}
	if n := c.writable(); n > 0 {
		c.queueChunks(n)
	}
}

// bytesPerJob is the least work that is worth a job of its own.
const bytesPerJob = bytesPerThread / 4

// queueLeaves has a group's new rows encoded, light leaves several at a time.
func (c *call) queueLeaves(g *rowGroup) {
	if g.encoders == nil {
		g.encoders, g.finished = make([]*encoder, len(c.columns)), make([]bool, len(c.columns))
	}
	leaves, average := c.schedule(g), g.work()/int64(max(len(c.columns), 1))
	for len(leaves) > 0 {
		n := 0
		for weight := int64(0); n < len(leaves) && weight < bytesPerJob; n++ {
			weight += max(g.weights[c.columns[leaves[n]].Field], average)
		}
		some := leaves[:n]
		leaves = leaves[n:]
		c.add(encodingLeaves, &c.encoding, func() error { return c.encode(g, some) }, func() {
			for _, leaf := range some {
				g.finished[leaf] = g.complete
			}
		})
	}
}

func (c *call) encode(g *rowGroup, leaves []int) error {
	w := newWorker(c)
	defer w.release()
	for _, leaf := range leaves {
		if err := w.encode(g, leaf); err != nil {
			return err
		}
	}
	return nil
}

// writable returns how many chunks the sink can take now. A group without columns
// counts as one.
func (c *call) writable() int {
	if c.writing > 0 || c.written == c.started || !c.groups[c.written].complete {
		return 0
	}
	left := c.groups[c.written].finished[c.chunks:]
	switch unfinished := slices.Index(left, false); {
	case unfinished < 0:
		return max(len(left), 1)
	case c.BlockBytes > 0:
		return 0 // the group's size decides where it starts
	default:
		return unfinished
	}
}

// isTurnOf reports whether all before a chunk has been written, and the call will end it.
func (c *call) isTurnOf(g *rowGroup, leaf int) bool {
	c.queue.Lock()
	defer c.queue.Unlock()
	return g.complete && c.groups[c.written] == g && c.chunks == leaf && c.BlockBytes == 0
}

func (c *call) queueChunks(n int) {
	g, from := c.groups[c.written], c.chunks
	c.add(writingChunks, &c.writing, func() (err error) {
		// A sink may stall, and must not keep a worker from other reads and writes.
		c.account.Wait(func() {
			for leaf := from; leaf < from+n && err == nil; leaf++ {
				if err = c.ctx.Err(); err == nil {
					err = c.writeChunk(g, leaf)
				}
			}
		})
		return err
	}, func() {
		c.chunks += n
		if c.chunks >= len(c.columns) {
			c.hold(c.held - g.added())
			c.written, c.chunks, g.encoders = c.written+1, 0, nil
		}
	})
}

// pagesPerThread keeps a spare thread busy while the leaf's own seals a page.
const pagesPerThread = 2

// offer leaves a page to a thread that has no leaf to encode, if there is one.
func (c *call) offer(s *sealing) bool {
	if c.threads == 1 {
		return false
	}
	c.queue.Lock()
	defer c.queue.Unlock()
	if c.sealing >= pagesPerThread*(c.threads-c.encoding-c.writing) {
		return false
	}
	c.queue.Unlocked(s.page.own)
	c.add(sealingPage, &c.sealing, func() error {
		s.try()
		return nil
	}, func() {})
	c.queue.Wake()
	return true
}
