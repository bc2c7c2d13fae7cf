package createdby

import (
	"testing"

	"github.com/chevron/chevron/thriftlite/format"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Writer{
		"":                                    {},
		"other version 1.2.3 (build 4)":       {},
		"parquet-mr":                          {ParquetJava, Version{}},
		"parquet-mr version 1.8.2 (build 9)":  {ParquetJava, Version{1, 8, 2}},
		"parquet-mr-trino version 480-e.5":    {Trino, Version{480}},
		"parquet-cpp version 1.5.1-SNAPSHOT":  {ParquetCpp, Version{1, 5, 1}},
		"parquet-cpp-arrow version 25.0.1":    {ParquetCpp, Version{25, 0, 1}},
		"parquet-go version 18.0.0-SNAPSHOT":  {ArrowGo, Version{18}},
		"parquet-go version latest":           {Xitongsys, Version{}},
		"parquet-go":                          {},
		"DuckDB":                              {DuckDB, Version{}},
		"DuckDB version v1.5.5 (build a)":     {DuckDB, Version{1, 5, 5}},
		"ClickHouse v25.9.1.1-testing":        {ClickHouse, Version{25, 9, 1}},
		"impala version 99999999999999999999": {Impala, Version{}},

		"github.com/parquet-go/parquet-go version 0.32.1(build )": {ParquetGo, Version{0, 32, 1}},
	} {
		if got := Parse(text); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func TestChevronKeyCountsOnlyBesideAnUnknownName(t *testing.T) {
	keys := []format.KeyValue{{Key: ChevronKey, Value: format.Some("chevron version 1.2.0 (build x)")}}
	for text, want := range map[string]Application{"mine version 1.0.0": Chevron, "Polars": Polars} {
		if got := Of(&format.FileMetaData{CreatedBy: format.Some(text), KeyValueMetadata: keys}); got.Application != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}
