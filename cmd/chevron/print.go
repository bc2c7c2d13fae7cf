package main

import (
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/cmd/chevron/internal/render"
)

type printFormat uint8

const (
	asTable printFormat = iota
	asJSONL
	asCSV
	asArrow
)

var printFormats = []option[printFormat]{{"table", asTable}, {"jsonl", asJSONL}, {"csv", asCSV}, {"arrow", asArrow}}

// printFlags say how rows go to standard output.
type printFlags struct {
	format     printFormat
	formulas   bool
	explain    bool
	dropUnused bool
}

func (f *printFlags) register(cmd *cobra.Command) {
	choiceFlag(cmd, &f.format, "format", "table (default), jsonl, csv or arrow (an IPC stream)", printFormats...)
	cmd.Flags().BoolVar(&f.formulas, "allow-formulas", false, "in CSV, put no ' before text that a spreadsheet would run")
	dropUnusedFlag(cmd, &f.dropUnused)
	cmd.Flags().BoolVar(&f.explain, "explain", false, "print what would be read and skipped, in place of the result")
}

func (f *printFlags) print(out *console, source *rows) error {
	switch f.format {
	case asJSONL:
		return source.writeTo(render.NewJSONL(out, source.schema))
	case asCSV:
		return source.writeTo(render.NewCSV(out, source.schema, render.CSVOptions{Formulas: f.formulas, Terminal: out.terminal}))
	case asArrow:
		if err := out.acceptBinary(); err != nil {
			return err
		}
		return source.writeArrow(out, arrowStream, f.dropUnused)
	}
	return source.writeTo(render.NewTable(out, source.schema, out.width))
}
