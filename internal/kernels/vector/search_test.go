package vector

import (
	"bytes"
	"testing"

	"github.com/chevron/chevron/internal/testkit/guard"
)

func TestIsASCII(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		text := guard.Copy(a, bytes.Repeat([]byte{0x7f}, n))
		if !IsASCII(text) {
			t.Fatal("refused ASCII")
		}
		for i := range text {
			if text[i] = 0x80; IsASCII(text) {
				t.Fatalf("missed byte %d", i)
			}
			text[i] = 0
		}
	})
}

func TestIndexAgreesWithTheLibrary(t *testing.T) {
	eachLength(t, func(t *testing.T, a *guard.Arena, n int) {
		for _, letters := range []byte{1, 2, 5, 20} {
			spell := func(n int) []byte {
				text := guard.Random[byte](a, n)
				for i := range text {
					text[i] %= letters
				}
				return text
			}
			text := spell(n)
			for _, word := range [][]byte{nil, spell(1), spell(2), spell(3), spell(9), append(spell(40), 99, 0), text[n-min(n, 7):]} {
				if got, want := Index(text, word), bytes.Index(text, word); got != want {
					t.Fatalf("%v is at %d of %v, not at %d", word, want, text, got)
				}
			}
		}
	})
}
