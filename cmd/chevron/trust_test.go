package main

import "testing"

func TestTrustStatisticsFlag(t *testing.T) {
	const decimals = "../../testdata/cases/polars_decimal.parquet"
	for policy, want := range map[string]string{"none": "50000", "proven": "50000", "all": "0"} {
		chevron(t, "agg", decimals, "count(*)", "--where", "d < 0", "--trust-statistics", policy, "--format", "csv").prints("count(*)\n" + want + "\n")
	}
	chevron(t, "cat", decimals, "--trust-statistics", "some").fails(2, "proven")
	copied := saved(t, "copy.parquet", contentOf(t, decimals))
	chevron(t, "cat", decimals, copied, "--where", "d < 0", "--explain").shows("not trusted: bounds of d (row groups: 2): Polars")
}

func TestVerifyFaultsOnlyWhatReadsUse(t *testing.T) {
	const cases = "../../testdata/cases/"
	chevron(t, "verify", cases+"java_boolean_bloom.parquet").shows("note: ", "bloom filter", "ok, 2 rows")
	chevron(t, "verify", cases+"polars_decimal.parquet").shows("note: ", "its minimum", "ok, 120000 rows")
	chevron(t, "verify", cases+"polars_decimal.parquet", "--trust-statistics", "all").fails(1, "found")
}
