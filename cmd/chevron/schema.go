package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

func newSchemaCommand() *cobra.Command {
	var (
		read readFlags
		r    report
	)
	cmd := &cobra.Command{
		Use:   "schema PATH...",
		Short: "Show the Parquet and Arrow schemas",
		Long: `Show how a file's fields are stored, and the Arrow types that they are read as. For
several files, show the first one's Parquet schema and the Arrow schema of them all.`,
		Example: `  chevron schema trips.parquet
  chevron schema trips/ --dictionaries declared --format jsonl`,
		Args: needs(1, "a PATH"),
		RunE: func(cmd *cobra.Command, paths []string) error {
			ctx := cmd.Context()
			r.out, read.noRows = stdoutOf(cmd), true
			return r.close(read.scan(ctx, cmd, paths, func(all *inputs) error {
				files, err := all.files(ctx)
				if err == nil && !files[0].arrow {
					err = all.visit(ctx, files[0], func(f *pqarrow.File, _ io.ReaderAt) error {
						if len(files) > 1 {
							r.line(fmt.Sprintf("%s, the first of %d files:", f.Name(), len(files)))
						}
						r.table(0, "Parquet", "repetition", "type", "annotation", "#id")
						r.parquetFields(f.Pages().Schema().Root, "")
						return nil
					})
				}
				if err != nil {
					return err
				}
				source, err := read.rows(ctx, all)
				if err != nil {
					return err
				}
				r.table(0, "Arrow", "type", "notes")
				r.arrowFields(source.schema.Fields(), nil, "")
				return nil
			}))
		},
	}
	r.register(cmd)
	dictionariesFlag(cmd, &read.read.Dictionaries)
	read.registerDataset(cmd)
	read.open.register(cmd)
	return cmd
}

// branch returns what comes before the name of child i of n, and before its children's branches.
func branch(indent string, i, n int) (own, below string) {
	if i == n-1 {
		return indent + "└─ ", indent + "   "
	}
	return indent + "├─ ", indent + "│  "
}

type parquetField struct {
	Kind       string   `json:"kind"`
	Path       []string `json:"path"`
	Repetition string   `json:"repetition"`
	Type       string   `json:"type"`
	Annotation string   `json:"annotation,omitempty"`
	FieldID    *int32   `json:"field_id,omitempty"`
}

func (r *report) parquetFields(group *format.Node, indent string) {
	for i, node := range group.Children {
		field := parquetField{
			Kind: "parquet", Path: node.Path(), Repetition: strings.ToLower(node.RepetitionType.Value.String()), Type: storedType(node),
		}
		if annotation := node.Annotation(); annotation.Kind != format.LogicalNone {
			field.Annotation = annotation.String()
		}
		if node.FieldID.Set {
			field.FieldID = &node.FieldID.Value
		}
		own, below := branch(indent, i, len(group.Children))
		r.row(own+node.Name, field.Repetition, field.Type, field.Annotation, optional(field.FieldID))
		r.record(field)
		r.parquetFields(node, below)
	}
}

func storedType(node *format.Node) string {
	switch {
	case !node.IsLeaf():
		return "group"
	case node.Type.Value == format.FixedLenByteArray:
		return fmt.Sprintf("%s(%d)", node.Type.Value, node.Width())
	}
	return node.Type.Value.String()
}

type arrowField struct {
	Kind     string            `json:"kind"`
	Path     []string          `json:"path"`
	Type     string            `json:"type"`
	Nullable bool              `json:"nullable"`
	Metadata map[string]string `json:"metadata,omitempty"`
}

func (r *report) arrowFields(fields []arrow.Field, above []string, indent string) {
	for i, field := range fields {
		path := append(slices.Clip(above), field.Name)
		own, below := branch(indent, i, len(fields))
		r.row(own+field.Name, typeName(field.Type), notesOn(field))
		r.record(arrowField{"arrow", path, typeName(field.Type), field.Nullable, field.Metadata.ToMap()})
		if nested, ok := arrays.LayoutOf(field.Type).(arrow.NestedType); ok {
			r.arrowFields(nested.Fields(), path, below)
		}
	}
}

// typeName leaves out a type's children, which have lines of their own.
func typeName(dt arrow.DataType) string {
	switch dt := dt.(type) {
	case arrow.ExtensionType:
		return typeName(dt.StorageType())
	case *arrow.DictionaryType:
		if dt.Ordered {
			return fmt.Sprintf("dictionary<%s, %s, ordered>", dt.IndexType, typeName(dt.ValueType))
		}
		return fmt.Sprintf("dictionary<%s, %s>", dt.IndexType, typeName(dt.ValueType))
	case *arrow.RunEndEncodedType:
		return fmt.Sprintf("run_end_encoded<%s, %s>", dt.RunEnds(), typeName(dt.Encoded()))
	case *arrow.FixedSizeListType:
		return fmt.Sprintf("%s[%d]", dt.Name(), dt.Len())
	case arrow.NestedType:
		return dt.Name()
	}
	return dt.String()
}

func notesOn(field arrow.Field) string {
	var notes []string
	if !field.Nullable {
		notes = append(notes, "not null")
	}
	name, _ := field.Metadata.GetValue(arrowschema.ExtensionNameKey)
	if extension, ok := field.Type.(arrow.ExtensionType); ok {
		name = cmp.Or(name, extension.ExtensionName())
	}
	if name != "" {
		notes = append(notes, name)
	}
	if _, kept := field.Metadata.GetValue(arrowschema.KeptKey); kept {
		notes = append(notes, "kept from its pages")
	}
	return strings.Join(notes, ", ")
}
