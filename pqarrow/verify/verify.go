// Package verify reads a whole file, and holds all that the file says about
// itself to what it contains. It imports pqarrow and the packages under it.
//
// Start at [File]. Each chunk is checked page by page, and each row group is then
// read as Arrow, which checks what only types and siblings can show, and its sort order.
package verify

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/stats"
)

// A Check takes what is found in a file. Both functions must be set. A wrong statistic
// is a fault if the file was opened to trust it, and else a note.
type Check struct {
	// Fault takes each fault with its place. That includes the parts that cannot be
	// checked, for want of a key, a codec or a higher limit.
	Fault func(error)
	// Note takes what is wrong but cannot change a read, once for each chunk and
	// kind of thing.
	Note func(error)
}

// File is [Check.File] without the notes.
func File(ctx context.Context, f *pqarrow.File, src io.ReaderAt, report func(error)) error {
	return Check{Fault: report, Note: func(error) {}}.File(ctx, f, src)
}

// File checks f, whose bytes src holds. It returns only what cut it short: a failed
// read, or the context's error.
func (c Check) File(ctx context.Context, f *pqarrow.File, src io.ReaderAt) error {
	rules, err := readRules(f)
	if err != nil {
		return err
	}
	v := &verifier{Check: c, ctx: ctx, arrow: f, file: f.Pages(), src: src, readRules: rules}
	v.checkFooter()
	var sound []int
	for group := 0; group < f.NumRowGroups() && !v.stopped(); group++ {
		if damaged := v.checkChunks(group); len(damaged) == 0 {
			sound = append(sound, group)
		} else {
			v.checkArrays([]int{group}, v.fieldsWithout(damaged))
		}
	}
	v.checkOverlaps()
	v.checkArrays(sound, v.fieldsWithout(nil))
	v.checkOrders(sound)
	return v.err
}

type verifier struct {
	Check
	ctx   context.Context
	arrow *pqarrow.File
	file  *pages.File
	src   io.ReaderAt
	err   error // what ended the check

	readRules []stats.Rules // by leaf
	pages     pages.Reader
	parts     []region
}

// fail adds the file's name to an error, and takes it.
func (v *verifier) fail(err error) { v.take(v.named(err)) }

func (v *verifier) named(err error) error {
	if name := v.arrow.Name(); err != nil && name != "" {
		return fmt.Errorf("%s: %w", name, err)
	}
	return err
}

// take reports a fault of the file. Any other error ends the check.
func (v *verifier) take(err error) {
	switch {
	case err == nil || v.stopped():
	case isFault(err):
		v.Fault(err)
	default:
		v.err = err
	}
}

func isFault(err error) bool {
	return errors.Is(err, fault.ErrFormat) || errors.Is(err, fault.ErrChecksum) ||
		errors.Is(err, fault.ErrUnsupported) || errors.Is(err, fault.ErrLimit)
}

func (v *verifier) stopped() bool {
	if v.err == nil {
		v.err = v.ctx.Err()
	}
	return v.err != nil
}

// checkChunks returns the names of the top fields that have pages that do not decode.
func (v *verifier) checkChunks(group int) map[string]bool {
	damaged := map[string]bool{}
	for _, leaf := range v.file.Schema().Leaves {
		chunk, err := v.file.Chunk(group, leaf.Column)
		if v.fail(err); err == nil {
			v.addParts(chunk)
		}
		if err != nil || v.stopped() || !v.checkChunk(chunk) {
			damaged[leaf.Path()[0]] = true
		}
	}
	return damaged
}
