package query

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/hive"
	"github.com/chevron/chevron/pqarrow/internal/read/eval"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// predicates are a query's filter, bound once for each set of types that its columns have
// in the files. A file is tested in its own types, which its statistics are in too.
type predicates struct {
	paths   [][]*schema.Node  // to the tested columns, in the table
	columns map[eval.Name]int // by their names in the filter

	hashes prune.Hashes

	mu    sync.Mutex
	bound map[string]*predicate
}

// A predicate remembers what it made of each constant.
type predicate struct {
	*eval.Predicate
	columns  []*schema.Node
	outcomes map[constantColumn]eval.Outcomes
}

type constantColumn struct {
	column int
	value  hive.Value
}

var missing = hive.Value{Null: true}

func (q *Query) bind(resolve eval.Resolver) (*predicate, error) {
	limits := q.table.Limits
	bound, err := eval.Bind(q.Filter, resolve, eval.Limits{Terms: limits.FilterTerms, Depth: limits.FilterDepth})
	if err != nil {
		return nil, err
	}
	return &predicate{bound, bound.Columns(), map[constantColumn]eval.Outcomes{}}, nil
}

// bindFilter checks the filter against the table's types.
func (q *Query) bindFilter() (*predicates, error) {
	p := &predicates{columns: map[eval.Name]int{}}
	numbers := map[*schema.Node]int{}
	first, err := q.bind(func(name eval.Name) (*schema.Node, error) {
		path, err := q.find(name, p.paths)
		if err != nil {
			return nil, err
		}
		node := path[len(path)-1]
		if _, seen := numbers[node]; !seen {
			numbers[node], p.paths = len(p.paths), append(p.paths, path)
		}
		p.columns[name] = numbers[node]
		return node, nil
	})
	if err != nil {
		return nil, err
	}
	p.bound = map[string]*predicate{typesOf(first.columns): first}
	return p, nil
}

// find takes the paths of the columns so far.
func (q *Query) find(name eval.Name, paths [][]*schema.Node) ([]*schema.Node, error) {
	if name.List == eval.InRow {
		path, err := q.all.FindSingle(name.Name, q.IgnoreCase)
		if errors.Is(err, schema.ErrMany) {
			err = fmt.Errorf("%w: test its items with any(list, …)", err)
		}
		return path, err
	}
	list := paths[name.List]
	if list[len(list)-1].IsLeaf() {
		return list, nil // all that is in a column of the null type is null too
	}
	return schema.FindInItem(list, name.Name, q.IgnoreCase)
}

func typesOf(columns []*schema.Node) string {
	var types strings.Builder
	for _, column := range columns {
		fmt.Fprintf(&types, "%q", eval.DomainName(column))
	}
	return types.String()
}

// settle returns what is left of the predicate where some columns are constant.
func (p *predicate) settle(constant func(column int) (hive.Value, bool)) (*eval.Predicate, error) {
	outcomes := make([]eval.Outcomes, len(p.columns))
	for i, column := range p.columns {
		value, ok := constant(i)
		if !ok {
			continue
		}
		key := constantColumn{i, value}
		if p.outcomes[key] == nil {
			data, err := value.Parse(column.Layout)
			if err != nil {
				return nil, err
			}
			p.outcomes[key] = p.Test(i, data)
		}
		outcomes[i] = p.outcomes[key]
	}
	return p.Settle(outcomes), nil
}

// passingPartitions returns the fragments whose partitions may pass the filter. It opens
// nothing, and needs to know no other column.
func (q *Query) passingPartitions(ctx context.Context) (kept []*fragment, _ error) {
	keys := make([]arrow.Field, len(q.keys))
	for i, key := range q.keys {
		keys[i] = key.Field
	}
	nodes := schema.FromArrow(arrow.NewSchema(keys, nil)).Fields
	p, err := q.bind(func(name eval.Name) (*schema.Node, error) {
		for _, node := range nodes {
			if node.Field.Name == name.Name || q.IgnoreCase && strings.EqualFold(node.Field.Name, name.Name) {
				return node, nil
			}
		}
		return nil, nil
	})
	if err != nil {
		return nil, err
	}
	for _, f := range q.fragments {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		left, err := p.settle(func(column int) (value hive.Value, ok bool) {
			value, ok = f.Values[p.columns[column].Field.Name]
			return value, ok
		})
		if err != nil {
			return nil, err
		}
		if !left.IsFalse() {
			f.passesWhole, kept = left.IsTrue(), append(kept, f)
		}
	}
	return kept, nil
}

// dropFiles leaves the fragments that the positions and the partitions do not rule out.
func (q *Query) dropFiles(ctx context.Context) (err error) {
	q.fragments = slices.DeleteFunc(q.fragments, (*fragment).isEmpty)
	if len(q.keys) > 0 {
		q.fragments, err = q.passingPartitions(ctx)
		return err
	}
	for _, f := range q.fragments {
		f.passesWhole = q.Filter == expr.True
	}
	return nil
}

// fileFilter returns what is left to test in a file, or nil if every row passes. The
// nulls of the columns that it lacks are constants too.
func (q *Query) fileFilter(f *openFragment, declared *schema.Tree) (*prune.Pruner, error) {
	p := q.filter
	paths, nodes := make([][]*schema.Node, len(p.paths)), make([]*schema.Node, len(p.paths))
	for i, path := range p.paths {
		if !f.isConstant(path[0]) {
			paths[i] = q.matcher.Follow(path, q.all, declared)
		}
		if paths[i] != nil {
			path = paths[i]
		}
		nodes[i] = path[len(path)-1]
	}
	types := typesOf(nodes)

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bound[types] == nil {
		bound, err := q.bind(func(name eval.Name) (*schema.Node, error) { return nodes[p.columns[name]], nil })
		if err != nil {
			return nil, err
		}
		p.bound[types] = bound
	}
	left, err := p.bound[types].settle(func(column int) (hive.Value, bool) {
		if value, ok := f.constants[p.paths[column][0].Field.Name]; ok {
			return value, true
		}
		return missing, paths[column] == nil
	})
	if err != nil || left.IsTrue() {
		return nil, err
	}
	return prune.NewPruner(left, f.footer, paths, f.file.Trust, &p.hashes), nil
}
