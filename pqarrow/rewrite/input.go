package rewrite

import (
	"context"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// An input is an open file.
type input struct {
	io.Closer
	public *pqarrow.File
	file   *query.File
	tree   *schema.Tree
	leaves []*schema.Node // by column
}

func newInput(public *pqarrow.File, closer io.Closer) (_ *input, err error) {
	in := &input{Closer: closer, public: public, file: engine.File(public)}
	// These two change how a file reads, and not what it holds.
	decoding, stored := in.file.Decoding, in.file.Metadata
	decoding.Types.TextAsBinary, decoding.Types.Int96Unit = false, 0
	if decoding != in.file.Decoding {
		stored, err = stored.As(decoding)
	}
	if err == nil {
		in.tree, err = stored.Tree()
	}
	if err != nil {
		return nil, in.file.Place(err)
	}
	in.leaves = leavesOf(in.tree)
	return in, nil
}

func leavesOf(tree *schema.Tree) (leaves []*schema.Node) {
	for _, field := range tree.Fields {
		leaves = append(leaves, field.Leaves()...)
	}
	return leaves
}

func (in *input) footer() *format.FileMetaData { return in.file.Footer.Metadata() }

func (in *input) chunk(rowGroup, column int) (*pages.Chunk, error) {
	return in.file.Footer.Chunk(rowGroup, column)
}

// rules never trust more than what is proven, since the output would vouch for it.
func (in *input) rules(column int) stats.Rules {
	policy := in.file.Trust
	if policy == stats.TrustAll {
		policy = stats.TrustProven
	}
	node := in.leaves[column]
	return node.Refine(policy.Rules(in.footer(), node.Source))
}

// passing returns a bit for each row of a row group that passes a filter, and their number.
// The bits are nil if all do.
func (in *input) passing(ctx context.Context, rowGroup int, o *Options) (bits []byte, count int64, _ error) {
	size, first := in.footer().RowGroups[rowGroup].NumRows, in.file.FirstRow(rowGroup)
	if o.Filter.IsZero() {
		return nil, size, nil
	}
	for batch, err := range in.public.Batches(ctx, &pqarrow.ReadOptions{
		Columns: []string{}, RowIndex: "row", RowGroups: []int{rowGroup}, Filter: o.Filter, IgnoreCase: o.IgnoreCase, Threads: o.Threads, Budget: o.Budget,
	}) {
		if err != nil {
			return nil, 0, err
		}
		numbers := batch.Column(0).(*array.Int64).Int64Values()
		// The bits grow with the rows that are found, as the footer's count is only a claim.
		bits = append(bits, make([]byte, bitmap.Size(int(numbers[len(numbers)-1]-first+1))-len(bits))...)
		for _, number := range numbers {
			bitmap.Set(bits, int(number-first), true)
		}
		count += batch.NumRows()
	}
	if count == size {
		return nil, count, nil
	}
	return bits, count, nil
}

// checkSame refuses fields whose chunks could not lie in the same file.
func checkSame(want, got []*schema.Node, above []*schema.Node) error {
	for i := range max(len(want), len(got)) {
		var a, b *schema.Node
		if i < len(want) {
			a = want[i]
		}
		if i < len(got) {
			b = got[i]
		}
		path := append(above[:len(above):len(above)], a)
		isItem := len(above) > 0 && above[len(above)-1].IsList()
		var what string
		switch {
		case a == nil:
			path[len(above)], what = b, "the first input lacks it"
		case b == nil:
			what = "this input lacks it"
		case a.Field.Name != b.Field.Name && !isItem:
			what = fmt.Sprintf("this input has %q in its place", b.Field.Name)
		case describe(a) != describe(b):
			what = fmt.Sprintf("it is %s in the first input, and %s here", describe(a), describe(b))
		default:
			if err := checkSame(a.Children, b.Children, path); err != nil {
				return err
			}
			continue
		}
		return fault.Unsupported("column %q differs: %s. Only files of one schema can be rewritten: convert unifies others", schema.Name(path), what)
	}
	return nil
}

// describe leaves out what ARROW:schema chooses freely: dictionaries, views and large offsets.
func describe(n *schema.Node) string {
	var text string
	switch _, isBytes := n.Layout.(arrow.BinaryDataType); {
	case isBytes:
		text = n.Stored.String()
	case n.IsLeaf():
		text = fmt.Sprintf("%v stored as %v", n.Layout, n.Source.Type.Value)
	case n.Layout.ID() == arrow.FIXED_SIZE_LIST:
		text = fmt.Sprint("a list of ", n.Layout.(*arrow.FixedSizeListType).Len())
	case n.IsList() && n.Layout.ID() != arrow.MAP:
		text = "a list"
	default:
		text = "a " + n.Layout.Name()
	}
	if n.IsLeaf() && n.Source.Type.Value == format.FixedLenByteArray {
		text += fmt.Sprintf("(%d)", n.Source.Width())
	}
	switch annotation := n.Source.Annotation(); annotation.Kind {
	case format.LogicalJSON, format.LogicalBSON, format.LogicalEnum, format.LogicalUUID, format.LogicalVariant, format.LogicalGeometry, format.LogicalGeography:
		text += fmt.Sprintf(" (%v)", annotation)
	}
	if id := n.Source.FieldID.Or(-1); id >= 0 {
		text += fmt.Sprint(" with the id ", id)
	}
	if !n.Optional {
		text += ", not null"
	}
	return text
}
