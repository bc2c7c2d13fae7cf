package main

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/pqarrow"
)

// A report prints what is known about files, as tables or as lines of JSON. Its
// first error sticks.
type report struct {
	format  printFormat
	out     *console
	grid    *render.Grid
	started bool
	err     error
}

func (r *report) register(cmd *cobra.Command) {
	choiceFlag(cmd, &r.format, "format", "table (default) or jsonl", printFormats[:asCSV]...)
}

// onLeaves makes the whole report, by describing some columns of each file.
func (r *report) onLeaves(cmd *cobra.Command, paths []string, open *openFlags, columns []string, describe func(*pqarrow.File, io.ReaderAt, []*pqarrow.Leaf) error) error {
	r.out = stdoutOf(cmd)
	return r.close(withInputs(cmd.Context(), cmd, paths, open, func(all *inputs) error {
		return all.eachFile(cmd.Context(), func(f *pqarrow.File, src io.ReaderAt) error {
			leaves, err := f.Leaves(columns...)
			if err == nil {
				err = describe(f, src, leaves)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", f.Name(), err)
			}
			return r.err
		})
	}))
}

// A heading is the name of a table's column, after a # if it holds numbers.
type heading = string

// table starts a table, and ends the one before it.
func (r *report) table(width int, headings ...heading) {
	if r.paragraph(); r.format != asTable {
		return
	}
	var numbers []int
	for i, h := range headings {
		if h[0] == '#' {
			headings[i], numbers = h[1:], append(numbers, i)
		}
	}
	r.grid = render.NewGrid(r.out, width, headings...)
	r.grid.Numbers(numbers...)
}

// paragraph leaves a blank line after what came before.
func (r *report) paragraph() {
	if r.finish(); r.started {
		r.line("")
	}
	r.started = true
}

// line prints text that has no counterpart in JSON.
func (r *report) line(text string) {
	if r.format == asTable && r.err == nil {
		_, r.err = fmt.Fprintln(r.out, render.Escape(text))
	}
}

// row adds to the current table.
func (r *report) row(cells ...string) {
	if r.format == asTable && r.err == nil {
		r.err = r.grid.Add(cells...)
	}
}

// record prints a line of JSON.
func (r *report) record(value any) {
	if r.format == asJSONL && r.err == nil {
		r.err = render.WriteJSON(r.out, value)
	}
}

// finish ends the current table.
func (r *report) finish() {
	if r.grid != nil && r.err == nil {
		r.err = r.grid.Close()
	}
	r.grid = nil
}

// close returns a command's error, or else the report's.
func (r *report) close(err error) error {
	if r.finish(); err != nil {
		return err
	}
	return r.err
}

func number[T int | int32 | int64](n T) string { return strconv.FormatInt(int64(n), 10) }

// optional leaves what is unknown blank.
func optional[T int | int32 | int64](n *T) string {
	if n == nil {
		return ""
	}
	return number(*n)
}

func plural(n int64, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func byteSize(n int64) string {
	if n < 1024 {
		return number(n) + " B"
	}
	power := int(math.Log2(float64(n))) / 10
	return fmt.Sprintf("%.1f %ciB", math.Ldexp(float64(n), -10*power), "KMGTPE"[power-1])
}
