//go:build heavy

package interop

import "testing"

func TestOtherLoadsStayNearTheServersMemory(t *testing.T) {
	long := grid{columns: 8, rows: 500_000, groupRows: 250_000}
	t.Run("wide", load{grid: wideGrid}.test)
	t.Run("wide, stalling", load{grid: grid{columns: 5000, rows: 400, groupRows: 100}, stalling: true}.test)
	t.Run("long on S3", load{grid: long, onS3: true}.test)
	t.Run("long on S3, stalling", load{grid: long, onS3: true, stalling: true}.test)
}
