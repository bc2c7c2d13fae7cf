package rewrite

import (
	"reflect"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/metadata"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A survey is what the inputs' footers say of the output, before any of it is written.
type survey struct {
	*layout
	tree       *schema.Tree // of the first input
	metadata   arrow.Metadata
	hinted     bool // the output gets ARROW:schema
	encryption *pages.Encryption

	// groups are the output's row groups, each as those of the inputs that it joins.
	groups      [][]place
	rows, bytes int64 // of the last of them
}

// A place is a row group of an input.
type place struct{ input, rowGroup int }

// add takes the next input.
func (s *survey) add(index int, in *input, o *Options) (err error) {
	if index == 0 {
		err = s.start(in, o)
	} else {
		err = checkSame(s.tree.Fields, in.tree.Fields, nil)
		s.addMetadata(in.tree.Metadata)
	}
	if err == nil {
		err = s.addEncryption(index, in, o)
	}
	if err != nil {
		return in.file.Place(err)
	}
	for g, group := range in.footer().RowGroups {
		if group.NumRows > 0 {
			s.addGroup(place{index, g}, &group, o.MergeRows)
			s.findBounds(in, g)
		}
	}
	return nil
}

func (s *survey) start(first *input, o *Options) (err error) {
	s.tree, s.metadata, s.encryption = first.tree, first.tree.Metadata, o.Encryption
	// The unit of INT96 is otherwise told by keys that may not last.
	s.hinted = o.Add != nil || slices.ContainsFunc(first.leaves, func(leaf *schema.Node) bool {
		return leaf.Hinted || leaf.Source.Type.Value == format.Int96 && leaf.Layout.(*arrow.TimestampType).Unit != arrow.Nanosecond
	})
	s.layout, err = newLayout(first, o)
	return err
}

// addMetadata adds the keys that earlier inputs lack.
func (s *survey) addMetadata(other arrow.Metadata) {
	s.metadata = metadata.Merged(s.metadata, other)
	for i, key := range other.Keys() {
		if s.metadata.FindKey(key) < 0 {
			s.metadata = arrowschema.WithKey(s.metadata, key, other.Values()[i])
		}
	}
}

func (s *survey) addEncryption(index int, in *input, o *Options) error {
	if o.Encryption != nil || o.Decrypt {
		return nil
	}
	leaves := make([]*format.Node, s.kept)
	for i, c := range s.columns[:s.kept] {
		leaves[i] = in.leaves[c.from].Source
	}
	how, err := in.file.Footer.Encryption(leaves)
	if err != nil {
		return fault.At(err, "to encrypt the output as this input is")
	}
	if how != nil {
		keys := map[string]pages.Key{}
		for i, leaf := range leaves {
			if key, ok := how.Columns[leaf.String()]; ok {
				keys[s.columns[i].Leaf.String()] = key
			}
		}
		how.Columns = keys
	}
	if index > 0 && !reflect.DeepEqual(how, s.encryption) {
		return fault.Errorf("it is not encrypted as the first input is: set %v or %v", named("Encryption"), named("Decrypt"))
	}
	s.encryption = how
	return nil
}

func (s *survey) addGroup(p place, group *format.RowGroup, mostRows int64) {
	const mostBytes = 256 << 20
	bytes := min(max(group.TotalByteSize, 0), mostBytes+1)
	if s.groups == nil || group.NumRows > mostRows-s.rows || s.bytes+bytes > mostBytes {
		s.groups, s.rows, s.bytes = append(s.groups, nil), 0, 0
	}
	last := &s.groups[len(s.groups)-1]
	*last, s.rows, s.bytes = append(*last, p), s.rows+group.NumRows, s.bytes+bytes
}

func (s *survey) findBounds(in *input, rowGroup int) {
	for _, c := range s.columns[:s.kept] {
		if c.hasBounds {
			continue
		}
		// A chunk that cannot be decoded is reported when its turn comes.
		if chunk, err := in.chunk(rowGroup, c.from); err == nil {
			c.hasBounds = c.trustedSummary(in.rules(c.from), chunk).Min != nil
		}
	}
}

// footerKeys returns what gives the output's metadata, once its rows are known.
func (s *survey) footerKeys(inputs int, o *Options) (func(rows int64) ([]format.KeyValue, error), error) {
	removes := func(key string) bool { return slices.Contains(o.RemoveMetadata, key) }
	keys := arrowschema.KeepKeys(metadata.Renamed(s.metadata, s.renamed), func(key, _ string) bool { return !removes(key) })
	declared := metadata.Corrected(arrow.NewSchema(s.fields, &keys), metadata.Change{
		Columns: o.changesColumns(), Rows: !o.Filter.IsZero() || len(o.Nullify) > 0, Merged: inputs > 1,
	})
	if !o.Filter.IsZero() {
		declared, _ = schema.WithoutEntryLists(declared)
	}
	return engine.FooterKeys(declared, &pqarrow.WriteOptions{Metadata: o.Metadata, SkipArrowSchema: !s.hinted || removes(arrowschema.HintKey)})
}
