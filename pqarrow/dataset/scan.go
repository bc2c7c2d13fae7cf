package dataset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/filter"
	"github.com/chevron/chevron/internal/schema"
	"github.com/chevron/chevron/pqarrow"
)

// A scan is a dataset under one set of read options. Once made, it never changes.
type scan struct {
	*Dataset
	matcher
	read       pqarrow.ReadOptions
	partitions []partition // with the types that the files give them

	all      *schema.Tree // every column, before the target
	returned *schema.Tree // the columns asked for, as asked for
	schema   *arrow.Schema
	union    *union // nil where Options.Schema stands in for it

	parts []*part // the files to read
}

// A part is a file's share of a scan.
type part struct {
	*file
	summary *summary    // nil until surveyed
	filter  filter.Expr // what its partitions leave of the filter

	firstRow      int64
	firstGroup    int
	rowGroups     []int
	rows          []pqarrow.RowRange
	split         *pqarrow.Split
	offset, limit int64
}

// alone returns the file and options to read with, if the dataset is just one file.
func (d *Dataset) alone(opts *pqarrow.ReadOptions) (*file, *pqarrow.ReadOptions) {
	f := d.files[0]
	if len(d.files) > 1 || len(d.partitions) > 0 || d.opts.Schema != nil {
		return nil, opts
	}
	if f.piece != nil {
		narrowed := orDefault(opts)
		narrowed.Split = &f.piece.Range
		opts = &narrowed
	}
	return f, opts
}

// orDefault returns a copy of options that may be nil.
func orDefault[T any](opts *T) T { return *cmp.Or(opts, new(T)) }

func (d *Dataset) limits() pqarrow.Limits { return orDefault(d.opts.Open).Limits }

func (d *Dataset) newScan(ctx context.Context, opts *pqarrow.ReadOptions) (*scan, error) {
	s := &scan{Dataset: d, read: orDefault(opts), partitions: d.partitions}
	s.matcher = matcher{d.opts.ByFieldID, map[*schema.Node]arrow.Field{}}
	if s.read.Offset < 0 || s.read.Limit < 0 {
		return nil, errors.New("ReadOptions.Offset and Limit cannot be negative")
	}
	parts := make([]*part, len(d.files))
	for i, f := range d.files {
		parts[i] = &part{file: f}
	}
	if err := s.settle(ctx, parts); err != nil {
		return nil, err
	}
	if err := s.project(); err != nil {
		return nil, err
	}
	if err := s.number(parts); err != nil {
		return nil, err
	}
	var err error
	s.parts, err = s.prune(slices.DeleteFunc(parts, (*part).isEmpty))
	return s, err
}

// settle finds the dataset's columns from as few footers as it can. Pruning needs
// the partitions' types, and those depend on the files that pruning leaves, so it
// widens the survey until nothing changes.
func (s *scan) settle(ctx context.Context, parts []*part) error {
	view := s.viewFor(&s.read)
	if s.needsNumbers() {
		if err := s.survey(ctx, parts, view); err != nil {
			return err
		}
	}
	if s.opts.Schema != nil {
		return s.addPartitions(s.opts.Schema.Fields(), s.opts.Schema.Metadata())
	}
	for {
		// A filter that does not fit the types so far may yet fit the files'.
		wanted, _ := s.prune(parts)
		if s.all != nil && !s.knowsNames() {
			wanted = parts
		}
		wanted = slices.DeleteFunc(slices.Clone(wanted), (*part).isSurveyed)
		switch {
		case len(wanted) == 0 && s.all != nil:
			return nil
		case len(wanted) == 0 && !slices.ContainsFunc(parts, (*part).isSurveyed):
			wanted = parts[:1]
		}
		if err := s.survey(ctx, wanted, view); err != nil {
			return err
		}
		surveyed := slices.DeleteFunc(slices.Clone(parts), func(p *part) bool { return !p.isSurveyed() })
		s.union = unify(surveyed, s.byID)
		if err := s.addPartitions(s.union.fields, mergedMetadata(surveyed)); err != nil {
			return err
		}
	}
}

func (p *part) isSurveyed() bool { return p.summary != nil }

func (s *scan) expr() filter.Expr {
	if e := filter.Handle(s.read.Filter).Expr(); e != nil {
		return e
	}
	return filter.True
}

// knowsNames reports whether the files so far have every column that the read names.
func (s *scan) knowsNames() bool {
	_, err := s.all.Project(append(filter.Names(s.expr()), s.read.Columns...), s.read.IgnoreCase)
	return err == nil
}

// addPartitions makes the tree of all columns from the files' own.
func (s *scan) addPartitions(fields []arrow.Field, metadata arrow.Metadata) error {
	fields, recorded := slices.Clone(fields), recordedTypes(metadata)
	s.partitions = nil
	for _, p := range s.Dataset.partitions {
		at := indexOf(fields, p.name)
		switch {
		case at >= 0 && p.name == s.opts.FileColumn && s.opts.Schema == nil:
			return fmt.Errorf("Options.FileColumn is %q, but the files have a column of that name", p.name)
		case p.fixed:
		case at >= 0 && fields[at].Type.ID() != arrow.NULL && s.union.check(at) == nil:
			if !p.adopt(fields[at]) {
				continue // the folders are about the column, and are not its values
			}
		case indexOf(recorded, p.name) >= 0:
			p.adopt(recorded[indexOf(recorded, p.name)])
		}
		if at < 0 {
			at, fields = len(fields), append(fields, arrow.Field{})
		}
		if s.union != nil {
			delete(s.union.failed, at)
		}
		fields[at], s.partitions = p.field, append(s.partitions, p)
	}
	metadata = withoutRecordedTypes(metadata)
	s.all = schema.FromArrow(arrow.NewSchema(fields, &metadata))
	return nil
}

func indexOf(fields []arrow.Field, name string) int {
	return slices.IndexFunc(fields, func(f arrow.Field) bool { return f.Name == name })
}

// project checks the read against the columns, and works out its schema.
func (s *scan) project() (err error) {
	limits := s.limits()
	if s.returned = s.all; s.read.Columns != nil {
		if s.returned, err = s.all.Project(s.read.Columns, s.read.IgnoreCase); err != nil {
			return errors.Join(err, s.firstConflict(s.all.Fields))
		}
	}
	bound, err := filter.Bind(s.expr(), s.all, filter.BindOptions{IgnoreCase: s.read.IgnoreCase, MaxTerms: limits.FilterTerms, MaxDepth: limits.FilterDepth})
	if err != nil {
		return errors.Join(err, s.firstConflict(s.all.Fields))
	}
	needed := slices.Clone(s.returned.Fields)
	for _, path := range bound.Columns() {
		needed = append(needed, path[0])
	}
	if err := s.firstConflict(needed); err != nil {
		return err
	}
	if before := s.returned; s.read.Target != nil {
		if s.returned, err = before.Retarget(s.read.Target); err != nil {
			return err
		}
		s.remember(before.Fields, s.returned.Fields)
	}
	fields := fieldsOf(s.returned.Fields)
	if name := s.read.RowIndex; name != "" {
		if indexOf(fields, name) >= 0 {
			return fmt.Errorf("ReadOptions.RowIndex is %q, but a column has that name", name)
		}
		fields = append(fields, arrow.Field{Name: name, Type: arrow.PrimitiveTypes.Int64})
	}
	s.schema = schema.Corrected(arrow.NewSchema(fields, &s.returned.Metadata), s.change())
	return nil
}

// firstConflict returns an error if the files disagree on one of some top fields.
func (s *scan) firstConflict(needed []*schema.Node) error {
	if s.union == nil {
		return nil
	}
	for i, field := range s.union.fields {
		_, failed := s.union.failed[i]
		if failed && slices.ContainsFunc(needed, func(n *schema.Node) bool { return n.Field.Name == field.Name }) {
			return s.union.check(i)
		}
	}
	return nil
}

// labelOf returns the value that a file's name gives a column, if it gives one.
func (s *scan) labelOf(f *file, name string, ignoreCase bool) (*partition, label, bool) {
	for i := range s.partitions {
		if p := &s.partitions[i]; p.name == name || ignoreCase && strings.EqualFold(p.name, name) {
			value, ok := f.labels[p.name]
			return p, value, ok
		}
	}
	return nil, label{}, false
}

func (s *scan) isLabelled(f *file, column *schema.Node) bool {
	_, _, ok := s.labelOf(f, column.Field.Name, false)
	return ok
}

// prune returns the parts whose partitions can pass the filter. It opens nothing.
func (s *scan) prune(parts []*part) (kept []*part, failure error) {
	for _, p := range parts {
		var err error
		p.filter, err = filter.Substitute(s.expr(), func(name string) (arrow.ArrayData, bool) {
			key, value, ok := s.labelOf(p.file, name, s.read.IgnoreCase)
			if !ok {
				return nil, false
			}
			data, err := value.parse(schema.LayoutOf(key.field.Type))
			failure = errors.Join(failure, err)
			return data, true
		})
		if err := errors.Join(failure, err); err != nil {
			return nil, err
		}
		if p.filter != filter.False {
			kept = append(kept, p)
		}
	}
	return kept, nil
}
