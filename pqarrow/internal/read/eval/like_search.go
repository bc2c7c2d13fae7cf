package eval

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/kernels/bitmap"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// A matcher applies a pattern by searching for its words: the runs between wildcards.
type matcher struct {
	pattern
	isText bool
	lowers bool     // the values, which the kernel must do before it matches them
	words  [][]byte // the first and the last are empty where a wildcard is at that end
	// byWords says that finding the words in turn is all there is to a match. It is not
	// with a _, or where a word could be found inside a character.
	byWords bool
	longest []byte
}

func newMatcher(p pattern, isText bool) *matcher {
	m := &matcher{pattern: p, isText: isText, words: make([][]byte, 1)}
	for _, symbol := range p {
		if last := &m.words[len(m.words)-1]; symbol >= 0 {
			*last = append(*last, byte(symbol))
		} else {
			m.words = append(m.words, nil)
		}
	}
	m.longest = slices.MaxFunc(m.words, func(a, b []byte) int { return len(a) - len(b) })
	splitsCharacter := func(word []byte) bool { return isText && !utf8.Valid(word) }
	m.byWords = len(m.words) > 1 && !slices.Contains(p, anyCharacter) && !slices.ContainsFunc(m.words, splitsCharacter)
	return m
}

func (m *matcher) matches(value []byte) bool {
	if !m.byWords {
		return m.pattern.matches(value, m.isText)
	}
	value, begins := bytes.CutPrefix(value, m.words[0])
	value, ends := bytes.CutSuffix(value, m.words[len(m.words)-1])
	if !begins || !ends {
		return false
	}
	for _, word := range m.words[1 : len(m.words)-1] {
		at := vector.Index(value, word)
		if at < 0 {
			return false
		}
		value = value[at+len(word):]
	}
	return true
}

// isContains reports whether the pattern is %word%.
func (m *matcher) isContains() bool {
	return m.byWords && len(m.words) == 3 && m.words[0] == nil && m.words[2] == nil
}

func (a *Atom) likeKernel(_ *Evaluator, dst []byte, data arrow.ArrayData, n int) {
	m, values := a.pattern, ValuesOf(data)
	switch isAnchored := m.byWords && len(m.words) == 2; {
	case m.lowers:
		m.markLowered(dst, data, n)
	case isAnchored || m.longest == nil || values.offsets == nil && values.large == nil:
		mark(dst, n, func(i int) bool { return m.matches(values.At(i)) })
	case values.offsets != nil:
		search(m, dst, values.data, values.offsets[:n+1])
	default:
		search(m, dst, values.data, values.large[:n+1])
	}
	if a.Negated {
		bitmap.Not(dst)
	}
}

// search looks for the longest word in all values at once, as they lie back to back,
// and matches only those in which it is found.
func search[O int32 | int64](m *matcher, dst, data []byte, offsets []O) {
	clear(dst)
	data, isEnough := data[:offsets[len(offsets)-1]], m.isContains()
	for row := 0; row+1 < len(offsets); row++ {
		found := vector.Index(data[offsets[row]:], m.longest)
		if found < 0 {
			return
		}
		start := offsets[row] + O(found)
		for offsets[row+1] <= start {
			row++
		}
		// A word that runs into the next value is the first in this one, so there is no other.
		if end := offsets[row+1]; start+O(len(m.longest)) <= end && (isEnough || m.matches(data[offsets[row]:end])) {
			dst[row>>3] |= 1 << (row & 7)
		}
	}
}
