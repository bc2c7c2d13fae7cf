package s3store

import (
	"errors"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/chevron/chevron/internal/fault"
)

func TestAFileOfTooManyPartsNamesTheOption(t *testing.T) {
	created, err := (&bucket{partBytes: 4}).Create(t.Context(), "key")
	if err != nil {
		t.Fatal(err)
	}
	u := created.(*upload)
	u.parts = make([]*types.CompletedPart, 10_000)
	n, err := u.Write([]byte("12345"))
	if n != 4 || !errors.Is(err, fault.ErrLimit) || !strings.Contains(err.Error(), "PartBytes") || u.Commit() == nil {
		t.Errorf("wrote %d bytes, with %v", n, err)
	}
}
