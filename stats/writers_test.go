package stats

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/chevron/chevron/thriftlite/format"
)

func TestTheDocsShowTheTable(t *testing.T) {
	var table strings.Builder
	table.WriteString("| Writer | Not trusted | Where | Versions | Evidence | Because it |\n|---|---|---|---|---|---|\n")
	for _, w := range append(writers[1:], writers[0]) {
		fmt.Fprintf(&table, "| **%s** | | | | **%s** | |\n", w.name, w.evidence)
		for _, f := range w.faults {
			versions := "all"
			if f.fixedIn != unfixed {
				versions = strings.TrimSuffix(strings.TrimSuffix(fmt.Sprintf("before %d.%d.%d", f.fixedIn[0], f.fixedIn[1], f.fixedIn[2]), ".0"), ".0")
			}
			fmt.Fprintf(&table, "| | %v | %s | %s | %s | %s |\n", f.kind, f.where.name, versions, f.evidence, f.reason)
		}
	}
	docs, err := os.ReadFile("../docs/statistics.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(docs), "\r\n", "\n"), "\n\n"+table.String()+"\n") {
		t.Errorf("docs/statistics.md should have this table:\n%s", &table)
	}
}

func TestTrustGoesByWriterVersionAndChunk(t *testing.T) {
	nulls := func(n int64, encoding format.Encoding) *format.ColumnMetaData {
		chunk := chunkOf(format.Statistics{NullCount: format.Some(n), MinValue: le(int32(1))})
		chunk.Encodings[0] = encoding
		return chunk
	}
	plain := nulls(3, format.Plain)
	for _, c := range []struct {
		createdBy string
		leaf      *format.Node
		kind      Kind
		chunk     *format.ColumnMetaData
		want      bool
	}{
		{"DuckDB", int32Leaf, NullCount, plain, false},
		{"DuckDB", int32Leaf, NullCount, nulls(0, format.Plain), true},
		{"DuckDB version v1.1.1 (build a)", int32Leaf, NullCount, plain, true},
		{"Polars", int32Leaf, NullCount, plain, true},
		{"Polars", int32Leaf, NullCount, nulls(3, format.RLEDictionary), false},
		{"Polars", int32Leaf, Bounds, plain, true},
		{"Polars", textLeaf, Bounds, plain, false},
		{"Arrow2 - Native Rust implementation of Arrow", int32Leaf, Bounds, plain, false},
		{"parquet-go version latest", int32Leaf, NullCount, plain, false},
		{"parquet-go version 18.9.0", int32Leaf, NullCount, plain, true},
		{"parquet-go version 18.0.0-SNAPSHOT", uint32Leaf, Bounds, plain, false},
		{"parquet-mr-trino version 459 (build n/a)", int32Leaf, BloomFilter, plain, false},
		{"parquet-mr-trino version 460 (build n/a)", int32Leaf, BloomFilter, plain, true},
		{"parquet-rs version 19.0.0", int32Leaf, NullCount, plain, false},
		{"parquet-rs version 59.2.0", int32Leaf, NullCount, plain, true},
		{"", int32Leaf, Bounds, plain, true},
		{"", textLeaf, Bounds, plain, true},
		{"", doubleLeaf, Bounds, plain, false},
		{"", int32Leaf, Exactness, plain, false},
		{"", int32Leaf, NullCount, plain, false},
	} {
		file := &format.FileMetaData{CreatedBy: format.Some(c.createdBy), ColumnOrders: []format.ColumnOrder{format.TypeDefinedOrder}}
		for policy, want := range map[Policy]bool{TrustProven: c.want, TrustAll: true, TrustNone: false, 9: false} {
			rules := policy.Rules(file, c.leaf)
			if got, why := rules.Trusts(c.kind, c.chunk), rules.Doubt(c.kind, c.chunk); got != want || got != (why == "") {
				t.Errorf("%v of %v by %q under policy %d: got %t (%s)", c.kind, c.leaf.Type.Value, c.createdBy, policy, got, why)
			}
		}
	}
}
