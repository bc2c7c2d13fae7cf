package pages

import "io"

const (
	// gatherSize is how many bytes of small pieces make up one write.
	gatherSize = 1 << 20
	// directSize is the smallest piece that is written without a copy.
	directSize = 128 << 10
)

// output counts the bytes that go to a sink, and gathers small pieces into large
// writes. Its first error sticks, and nothing is written after it.
type output struct {
	sink    io.Writer
	offset  int64
	pending []byte
	err     error
}

func (o *output) write(p []byte) {
	o.offset += int64(len(p))
	if len(p) >= directSize {
		o.flush()
		o.send(p)
		return
	}
	if len(o.pending)+len(p) > gatherSize {
		o.flush()
	}
	if size := len(o.pending) + len(p); size > cap(o.pending) && size > magicSize {
		o.pending = append(pool.Get(gatherSize, nil)[:0], o.pending...)
	}
	o.pending = append(o.pending, p...)
}

func (o *output) flush() {
	o.send(o.pending)
	o.pending = o.pending[:0]
}

// rest flushes and gives up the buffer, as many files may be open between row groups.
func (o *output) rest() {
	o.flush()
	pool.Put(o.pending)
	o.pending = nil
}

func (o *output) send(p []byte) {
	if o.err != nil || len(p) == 0 {
		return
	}
	var n int
	n, o.err = o.sink.Write(p)
	if o.err == nil && n < len(p) {
		o.err = io.ErrShortWrite
	}
}

// fail records err unless it is nil or not the first, and returns the first.
func (o *output) fail(err error) error {
	if o.err == nil {
		o.err = err
	}
	return o.err
}
