package query

import (
	"sync"
	"time"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/cache"
	"github.com/chevron/chevron/pqarrow/internal/read/prune"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// Decoding says what a footer is made into. See pqarrow.OpenOptions.
type Decoding struct {
	Pages      pages.Options
	Types      schema.ReadOptions
	LegacyZone string
	Trust      stats.Policy
	Cache      *cache.Cache // nil for none
}

// Metadata is all that is known of a file without its bytes. It is safe for concurrent
// use, and any number of Files may share it.
type Metadata struct {
	Decoding
	Footer *pages.File
	// Tree returns the declared types.
	Tree func() (*schema.Tree, error)

	// typedByChunks says that Tree, once called, may have gone by what the chunks hold.
	typedByChunks bool

	scope       *cache.Scope
	footerBytes int64
	firstRows   []int64  // of each row group, and after the last
	indexed     sync.Map // by leaf, whether all its data pages use a dictionary
}

func newMetadata(footer *pages.File, footerBytes int64, decoding Decoding) *Metadata {
	m := &Metadata{Decoding: decoding, Footer: footer, footerBytes: footerBytes, scope: decoding.Cache.NewScope()}
	m.Tree, m.firstRows = sync.OnceValues(m.declaredTree), make([]int64, len(m.rowGroups())+1)
	for g := range m.rowGroups() {
		m.firstRows[g+1] = m.firstRows[g] + m.rowGroups()[g].NumRows
	}
	return m
}

// As returns the metadata for another reader. One who brings keys has the footer decoded
// again, and so shares nothing with anyone else.
func (m *Metadata) As(decoding Decoding) (*Metadata, error) {
	if decoding == m.Decoding && decoding.Pages.Decryption == nil {
		return m, nil
	}
	footer, err := m.Footer.Reopen(&decoding.Pages)
	if err != nil {
		return nil, err
	}
	return newMetadata(footer, m.footerBytes, decoding), nil
}

// NumRows returns the number of rows in all row groups.
func (m *Metadata) NumRows() int64 { return m.firstRows[len(m.firstRows)-1] }

// FirstRow returns the number of rows before a row group.
func (m *Metadata) FirstRow(rowGroup int) int64 { return m.firstRows[rowGroup] }

// Bytes returns about how much memory the metadata takes.
func (m *Metadata) Bytes() int64 {
	const perLeaf = 1 << 10 // its element, its nodes and its Arrow field
	return m.footerBytes + perLeaf*int64(len(m.Footer.Schema().Leaves))
}

// Statistics returns those of one of the file's leaves, in the form that its node has.
func (m *Metadata) Statistics(leaf *schema.Node) *prune.Leaf {
	return prune.NewLeaf(cache.File{File: m.Footer, Scope: m.scope}, leaf, m.Trust)
}

// forOneRead returns the footer with a cache. Without one that lasts, pruning, testing and
// reading still share what they decode.
func (m *Metadata) forOneRead() cache.File {
	const bytes = 8 << 20
	if m.scope == nil {
		return cache.File{File: m.Footer, Scope: cache.NewPrivateScope(bytes)}
	}
	return cache.File{File: m.Footer, Scope: m.scope}
}

func (m *Metadata) rowGroups() []format.RowGroup { return m.Footer.Metadata().RowGroups }

func (m *Metadata) declaredTree() (_ *schema.Tree, err error) {
	footer := schema.Footer{FileMetaData: m.Footer.Metadata(), Root: m.Footer.Schema().Root}
	m.typedByChunks = len(m.rowGroups()) == 0
	footer.Chunk = func(rowGroup, column int) *format.ColumnMetaData {
		m.typedByChunks = true
		if chunk, err := m.Footer.Chunk(rowGroup, column); err == nil {
			return chunk.ColumnMetaData
		}
		return nil
	}
	types := m.Types
	switch {
	case types.Int96Unit > format.Nanos:
		return nil, fault.Errorf("%v is %d, which is no unit", fault.Option("OpenOptions.Int96Unit"), types.Int96Unit)
	case m.Trust > stats.TrustAll:
		return nil, fault.Errorf("%v is %d, which is no policy", fault.Option("OpenOptions.TrustStatistics"), m.Trust)
	case m.LegacyZone != "":
		types.LegacyZone, err = time.LoadLocation(m.LegacyZone)
		if err != nil {
			return nil, fault.Errorf("%v: %w", fault.Option("OpenOptions.LegacyZone"), err)
		}
	}
	return schema.FromParquet(footer, types), nil
}
