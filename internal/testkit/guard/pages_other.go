//go:build !unix

package guard

import "testing"

func allocate(_ *testing.T, size int) []byte { return make([]byte, size) }
