package verify_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/chevron/chevron/internal/testkit/forge"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/verify"
	"github.com/chevron/chevron/stats"
)

func TestWhatReadsDoNotUseIsOnlyNoted(t *testing.T) {
	for _, tc := range []struct {
		column int
		plant  func(*forge.Chunk)
		policy stats.Policy
		want   string
	}{
		{tags, func(c *forge.Chunk) { c.Pages[1].DataPageHeaderV2.Value.NumRows++ }, stats.TrustAll, `page 1: it claims 3 rows, but there are 2`},
		{score, func(c *forge.Chunk) { c.Pages[1].DataPageHeaderV2.Value.NumNulls-- }, stats.TrustAll, `page 1: it claims 1 nulls, but there are 2`},
		{score, func(c *forge.Chunk) { c.Statistics.Value.NaNCount.Value = 0 }, stats.TrustNone, `it claims 0 NaNs, but there are 1`},
	} {
		forged := forge.Parse(t, sample(t, 2, false))
		tc.plant(forged.Groups[1].Chunks[tc.column])
		src := bytes.NewReader(forged.Bytes())
		f, err := pqarrow.NewFile(t.Context(), src, src.Size(), &pqarrow.OpenOptions{TrustStatistics: tc.policy})
		if err != nil {
			t.Fatal(err)
		}
		var notes []string
		check := verify.Check{Fault: func(err error) { t.Error(err) }, Note: func(err error) { notes = append(notes, err.Error()) }}
		if err := check.File(t.Context(), f, src); err != nil || len(notes) != 1 || !strings.Contains(notes[0], tc.want) {
			t.Errorf("got the error %v and the notes %q, want %q", err, notes, tc.want)
		}
	}
}
