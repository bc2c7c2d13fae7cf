package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/diff"
)

// The exit statuses of diff, which are those of its namesake.
const exitDifferent, exitTrouble = 1, 2

// A comparison is one run of diff.
type comparison struct {
	report
	read      readFlags
	limit     int64
	different bool
}

func newDiffCommand() *cobra.Command {
	c := comparison{limit: 10}
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Compare two files or datasets by schema and values",
		Long: `Compare the schemas of A and B, and then their rows in order. Codecs, encodings, row
groups and metadata do not count. Nothing is printed if they are the same.

The exit status is 0 if they are the same, 1 if they differ, and 2 for wrong usage
or a failed read.`,
		Example: `  chevron diff before.parquet after.parquet
  chevron diff trips/ s3://bucket/trips/ --exclude loaded_at --limit 100`,
		Args: cobra.MatchAll(needs(2, "two paths"), cobra.MaximumNArgs(2)),
		RunE: func(cmd *cobra.Command, paths []string) error {
			c.out = stdoutOf(cmd)
			switch err := c.close(c.run(cmd, paths)); {
			case err != nil && !errors.Is(err, errClosedPipe):
				return exitError{exitTrouble, err}
			case c.different:
				return exitError{status: exitDifferent}
			}
			return nil
		},
	}
	countFlag(cmd, &c.limit, "limit", "stop after N rows that differ (default 10)")
	c.register(cmd)
	c.read.registerColumns(cmd)
	c.read.register(cmd)
	return cmd
}

func (c *comparison) run(cmd *cobra.Command, paths []string) error {
	ctx := cmd.Context()
	return c.read.scan(ctx, cmd, paths, func(all *inputs) error {
		var sides [2]array.RecordReader
		for i := range sides {
			side := &inputs{list: all.list[i : i+1], open: all.open, needed: all.needed}
			defer side.close()
			flags := c.read // each side settles its own columns
			source, err := flags.rows(ctx, side)
			if err != nil {
				return err
			}
			sides[i] = source.reader()
			defer sides[i].Release()
		}
		for _, field := range diff.Schemas(sides[0].Schema(), sides[1].Schema()) {
			c.printField(field)
		}
		return c.compareRows(ctx, sides[0], sides[1])
	})
}

func (c *comparison) printField(f diff.Field) {
	c.different, c.started = true, true
	a, b := describeType(f.A), describeType(f.B)
	kind, text := "type", fmt.Sprintf("is %s in A, and %s in B", a, b)
	switch f.Kind {
	case diff.OnlyInA:
		kind, text = "only_in_a", "is only in A"
	case diff.OnlyInB:
		kind, text = "only_in_b", "is only in B"
	case diff.Nullability:
		kind = "nullability"
	case diff.Position:
		kind, text = "position", "comes earlier in A than in B"
	}
	c.line(fmt.Sprintf("column %q %s", f.Name, text))
	c.record(struct {
		Kind       string `json:"kind"`
		Column     string `json:"column"`
		Difference string `json:"difference"`
		A          string `json:"a,omitempty"`
		B          string `json:"b,omitempty"`
	}{"schema", f.Name, kind, a, b})
}

func describeType(field arrow.Field) string {
	if field.Type == nil {
		return ""
	}
	text := arrays.LayoutOf(field.Type).String()
	if extension, _ := arrowschema.ExtensionOf(field); extension != "" {
		text = fmt.Sprintf("%s (%s)", extension, text)
	}
	if !field.Nullable {
		text += " not null"
	}
	return text
}

func (c *comparison) compareRows(ctx context.Context, a, b array.RecordReader) error {
	var (
		shown, total int64
		extra        = map[diff.Kind]int64{}
	)
	for row, err := range diff.Rows(ctx, a, b) {
		if err != nil {
			return err
		}
		c.different = true
		switch {
		case row.Kind != diff.Values:
			extra[row.Kind]++
			total = row.Index + 1
		case shown == c.limit || c.err != nil:
			c.paragraph()
			c.line(fmt.Sprintf("Stopped at row %d, which differs too. A higher --limit shows more.", row.Index))
			c.record(struct {
				Kind string `json:"kind"`
				Row  int64  `json:"row"`
			}{"stopped", row.Index})
			return nil
		default:
			c.printRow(row)
			shown++
		}
	}
	if total > 0 {
		c.printLengths(total-extra[diff.OnlyInB], total-extra[diff.OnlyInA])
	}
	return nil
}

func (c *comparison) printRow(row diff.Row) {
	if c.grid == nil {
		c.table(c.out.width, "#row", "column", "A", "B")
	}
	for _, cell := range row.Cells {
		a, jsonA := render.Value(cell.A.Field, cell.A.Array, cell.A.Index)
		b, jsonB := render.Value(cell.B.Field, cell.B.Array, cell.B.Index)
		if a == b || a == "" || b == "" { // as a null beside the text "null" would be
			a, b = string(jsonA), string(jsonB)
		}
		c.row(number(row.Index), cell.A.Field.Name, a, b)
		c.record(struct {
			Kind   string          `json:"kind"`
			Row    int64           `json:"row"`
			Column string          `json:"column"`
			A      json.RawMessage `json:"a"`
			B      json.RawMessage `json:"b"`
		}{"value", row.Index, cell.A.Field.Name, jsonA, jsonB})
	}
}

func (c *comparison) printLengths(a, b int64) {
	c.paragraph()
	c.line(fmt.Sprintf("A has %s, and B has %d", plural(a, "row"), b))
	c.record(struct {
		Kind string `json:"kind"`
		A    int64  `json:"a"`
		B    int64  `json:"b"`
	}{"rows", a, b})
}
