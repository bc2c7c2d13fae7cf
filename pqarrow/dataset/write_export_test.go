package dataset

import "testing"

// RememberFiles shortens the list of finished files, for the length of a test.
func RememberFiles(t *testing.T, n int) {
	before := rememberedFiles
	rememberedFiles = n
	t.Cleanup(func() { rememberedFiles = before })
}
