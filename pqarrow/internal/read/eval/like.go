package eval

import (
	"errors"
	"unicode/utf8"
)

// A pattern is the bytes of a "like", with its wildcards set apart.
type pattern []int16

const (
	anyRun       = -1 // %
	anyCharacter = -2 // _
)

func parsePattern(text string) (pattern, error) {
	var p pattern
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '%':
			if len(p) == 0 || p[len(p)-1] != anyRun {
				p = append(p, anyRun)
			}
		case '_':
			p = append(p, anyCharacter)
		case '\\':
			if i++; i == len(text) {
				return nil, errors.New("the pattern ends in a backslash: write two for one")
			}
			fallthrough
		default:
			p = append(p, int16(text[i]))
		}
	}
	return p, nil
}

// keys returns a set that holds every match, and whether it holds nothing else.
func (p pattern) keys() (keys Set, exact bool) {
	var prefix []byte
	for len(p) > 0 && p[0] >= 0 {
		prefix, p = append(prefix, byte(p[0])), p[1:]
	}
	from := Cut{Key: string(prefix)}
	if len(p) == 0 {
		return span(from, Cut{Key: from.Key + "\x00"}), true
	}
	to := End
	for i := len(prefix) - 1; i >= 0 && to.End; i-- {
		if prefix[i] < 0xff {
			to = Cut{Key: string(append(prefix[:i], prefix[i]+1))}
		}
	}
	return span(from, to), len(p) == 1 && p[0] == anyRun
}

// matches steps over whole characters in text, and over bytes otherwise. On a
// mismatch only the latest % needs to take more.
func (p pattern) matches(value []byte, isText bool) bool {
	step := func(at int) int {
		if !isText {
			return at + 1
		}
		_, size := utf8.DecodeRune(value[at:])
		return at + size
	}
	i, at, retry, retryAt := 0, 0, -1, 0
	for at < len(value) {
		switch {
		case i < len(p) && p[i] == anyRun:
			i, retry, retryAt = i+1, i+1, at
		case i < len(p) && p[i] == anyCharacter:
			i, at = i+1, step(at)
		case i < len(p) && p[i] == int16(value[at]):
			i, at = i+1, at+1
		case retry < 0:
			return false
		default:
			retryAt = step(retryAt)
			i, at = retry, retryAt
		}
	}
	return i == len(p) || i == len(p)-1 && p[i] == anyRun
}
