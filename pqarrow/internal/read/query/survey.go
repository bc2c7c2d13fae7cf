package query

import (
	"context"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/internal/budget"
	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// A summary is what a table remembers of a footer. It never changes.
type summary struct {
	Extent
	keeping  keeping
	fields   []arrow.Field
	metadata arrow.Metadata
}

// keeping says which of a file's columns may be kept as dictionaries. Finding that out
// can take reads, so it is done only for the columns that may be asked for.
type keeping struct {
	mode    DictionaryMode
	columns []string // in lower case; nil for all
}

func (q *Query) keeping() keeping {
	k := keeping{mode: q.Dictionaries}
	if q.Columns != nil && k.mode != Declared && !q.matcher.ByID {
		k.columns = make([]string, len(q.Columns))
		for i, name := range q.Columns {
			k.columns[i] = strings.ToLower(name)
		}
		slices.Sort(k.columns)
	}
	return k
}

func (k keeping) equal(other keeping) bool {
	return k.mode == other.mode && (k.columns == nil) == (other.columns == nil) && slices.Equal(k.columns, other.columns)
}

// covers reports whether one of the names is, or lies in, a top field.
func (k keeping) covers(field string) bool {
	field = strings.ToLower(field)
	_, whole := slices.BinarySearch(k.columns, field)
	i, _ := slices.BinarySearch(k.columns, field+".")
	return k.columns == nil || whole || i < len(k.columns) && strings.HasPrefix(k.columns[i], field+".")
}

// surveyColumns finds the table's columns from as few footers as it can. Pruning needs
// the partitions' types, and those depend on the files that pruning leaves, so it
// widens the survey until nothing changes.
func (q *Query) surveyColumns(ctx context.Context) error {
	if q.needsNumbers() {
		if err := q.survey(ctx, q.fragments); err != nil {
			return err
		}
	}
	if given := q.table.Schema; given != nil {
		return q.addKeys(given.Fields(), given.Metadata())
	}
	for {
		// A filter that does not fit the types so far may yet fit the files'.
		wanted, _ := q.passingPartitions(ctx)
		if q.all != nil && len(wanted) < len(q.fragments) && !q.knowsNames() {
			wanted = q.fragments
		}
		wanted = slices.DeleteFunc(slices.Clone(wanted), (*fragment).isSurveyed)
		switch {
		case len(wanted) == 0 && q.all != nil:
			return ctx.Err()
		case len(wanted) == 0 && !slices.ContainsFunc(q.fragments, (*fragment).isSurveyed):
			wanted = q.fragments[:1]
		}
		if err := q.survey(ctx, wanted); err != nil {
			return err
		}
		if err := q.unify(); err != nil {
			return err
		}
	}
}

func (f *fragment) isSurveyed() bool { return f.summary != nil }

// knowsNames reports whether the files so far have every column that the read names.
func (q *Query) knowsNames() bool {
	_, err := q.all.Project(slices.Concat(expr.Names(q.Filter), q.Columns, q.Predicate.columns()), q.IgnoreCase)
	if err == nil {
		_, err = q.bindFilter() // for the names inside lists
	}
	return err == nil
}

// survey gives each fragment the summary of its file.
func (q *Query) survey(ctx context.Context, fragments []*fragment) error {
	keeping := q.keeping()
	var unknown []*fragment
	for _, f := range fragments {
		f.summary = f.Member.summary.Load()
		if f.summary == nil || !f.summary.keeping.equal(keeping) {
			unknown = append(unknown, f)
		}
	}
	return q.eachFile(ctx, unknown, func(account *budget.Account, i int, file *File) (err error) {
		f := unknown[i]
		if file.inMemory && q.surveyedBytes.Add(file.Bytes()) <= q.mostSurveyedBytes() {
			f.surveyed.Store(file)
		}
		f.summary, err = q.summarize(ctx, account, file, keeping)
		if err == nil {
			f.Member.summary.Store(f.summary)
		}
		return err
	})
}

// mostSurveyedBytes bounds the small files that wait in memory for their scan. No budget
// counts them, so a query that has one keeps few.
func (q *Query) mostSurveyedBytes() int64 {
	if q.Budget != nil {
		return 2 << 20
	}
	return 64 << 20
}

// eachFile visits the fragments' files, several at a time.
func (q *Query) eachFile(ctx context.Context, fragments []*fragment, use func(account *budget.Account, i int, file *File) error) error {
	return q.table.each(ctx, &q.Options, len(fragments), func(account *budget.Account, i int) error {
		return q.table.visit(ctx, account, fragments[i].index, func(file *File) error { return use(account, i, file) })
	})
}

func (q *Query) summarize(ctx context.Context, account *budget.Account, file *File, keeping keeping) (*summary, error) {
	declared, err := q.table.declaredTypes(file)
	if err != nil {
		return nil, err
	}
	covered, places := &schema.Tree{}, []int(nil)
	for i, node := range declared.Fields {
		if keeping.covers(node.Field.Name) {
			covered.Fields, places = append(covered.Fields, node), append(places, i)
		}
	}
	// An empty file has no plain page that should cost the others their dictionaries.
	kept, err := file.keepDictionaries(file.Input(ctx, account, nil), covered, keeping.mode, true)
	fields := schema.FieldsOf(declared.Fields)
	for i, node := range kept.Fields {
		fields[places[i]] = node.Field
	}
	return &summary{Extent: file.extent(), keeping: keeping, fields: q.table.share(fields), metadata: declared.Metadata}, err
}

// share returns the last file's fields in place of equal ones, as most files have the same.
func (t *Table) share(fields []arrow.Field) []arrow.Field {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !schema.SameFields(fields, t.fields) {
		t.fields = fields
	}
	return t.fields
}

// unify makes the table's columns from those of the files surveyed so far.
func (q *Query) unify() error {
	var files []schema.FileFields
	var keys arrow.Metadata
	for _, f := range q.fragments {
		switch {
		case !f.isSurveyed():
			continue
		case files == nil:
			keys = f.summary.metadata
		default:
			keys = metadata.Merged(keys, f.summary.metadata)
		}
		files = append(files, schema.FileFields{Name: f.Name, Fields: f.summary.fields})
	}
	q.union = q.matcher.Unify(files)
	return q.addKeys(q.union.Fields, keys)
}

// addKeys makes the tree of all columns from the files' own.
func (q *Query) addKeys(fields []arrow.Field, keys arrow.Metadata) error {
	fields, recorded := slices.Clone(fields), hive.RecordedTypes(keys)
	q.keys = nil
	for _, key := range q.table.Keys {
		at := indexOf(fields, key.Name)
		switch {
		case at >= 0 && key.IsFileName && q.table.Schema == nil:
			return fault.Errorf("%v is %q, but the files have a column of that name", fault.Option("Options.FileColumn"), key.Name)
		case key.Fixed:
		case at >= 0 && fields[at].Type.ID() != arrow.NULL && !q.union.HasConflict(at):
			if !key.Adopt(fields[at]) {
				continue // the folders are about the column, and are not its values
			}
		case indexOf(recorded, key.Name) >= 0:
			key.Adopt(recorded[indexOf(recorded, key.Name)])
		}
		if at < 0 {
			at, fields = len(fields), append(fields, arrow.Field{})
		}
		q.union.Forgive(at)
		fields[at], q.keys = key.Field, append(q.keys, key)
	}
	keys = arrowschema.WithoutKey(keys, arrowschema.PartitionsKey)
	q.all = schema.FromArrow(arrow.NewSchema(fields, &keys))
	return nil
}
