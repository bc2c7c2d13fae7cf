package eval

import (
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/pqarrow/internal/read/expr"
)

// match binds a like, an ilike or a regular expression.
func (c *column) match(op expr.Op, l expr.Literal, negated bool) (*Clause, error) {
	if l.Kind != expr.TextKind && l.Kind != expr.BytesKind {
		return nil, fmt.Errorf("%s expects a pattern in single quotes, not %.60q", patternOps[op], l.String())
	}
	switch op {
	case expr.Like:
		return c.like(l.Text, negated)
	case expr.ILike:
		return c.ilike(l.Text, negated)
	}
	return c.regexp(l.Text, negated)
}

var patternOps = map[expr.Op]string{expr.Like: "like", expr.ILike: "ilike", expr.Matches: "~"}

// narrowed adds to a match the keys that it implies, by which statistics can prune.
func (c *column) narrowed(keys Set, match *Atom) *Clause {
	return combine(!match.Negated, []*Clause{c.within(keys, match.Negated), {Atom: match}})
}

func (c *column) like(text string, negated bool) (*Clause, error) {
	p, err := parsePattern(text)
	if err != nil {
		return nil, err
	}
	keys, exact := p.keys()
	if exact {
		return c.within(keys, negated), nil
	}
	m := newMatcher(p, c.IsText())
	return c.narrowed(keys, &Atom{column: c, Negated: negated, Matches: m.matches, pattern: m}), nil
}

func (c *column) ilike(text string, negated bool) (*Clause, error) {
	isText := c.IsText()
	p, err := parsePattern(string(appendLower(nil, []byte(text), isText)))
	if err != nil {
		return nil, err
	}
	m := newMatcher(p, isText)
	m.lowers = true
	matches := func(value []byte) bool { return m.matches(appendLower(nil, value, isText)) }
	return &Clause{Atom: &Atom{column: c, Negated: negated, Matches: matches, pattern: m}}, nil
}

func (m *matcher) markLowered(dst []byte, data arrow.ArrayData, n int) {
	values, lowered := ValuesOf(data), []byte(nil)
	mark(dst, n, func(i int) bool {
		lowered = appendLower(lowered[:0], values.At(i), m.isText)
		return m.matches(lowered)
	})
}

// appendLower lowers the letters of text, or the ASCII letters of binary.
func appendLower(dst, value []byte, isText bool) []byte {
	dst = slices.Grow(dst, len(value))
	for i := 0; i < len(value); i++ {
		b := value[i]
		if b-'A' <= 'Z'-'A' {
			b += 'a' - 'A'
		} else if b >= utf8.RuneSelf && isText {
			if r, size := utf8.DecodeRune(value[i:]); size > 1 {
				dst, i = utf8.AppendRune(dst, unicode.ToLower(r)), i+size-1
				continue
			}
		}
		dst = append(dst, b)
	}
	return dst
}

func (c *column) regexp(text string, negated bool) (*Clause, error) {
	re, err := regexp.Compile(text)
	if err != nil {
		return nil, err
	}
	keys, _ := append(anchoredPrefix(text), anyRun).keys()
	return c.narrowed(keys, &Atom{column: c, Negated: negated, Matches: re.Match}), nil
}

// anchoredPrefix returns the bytes with which a value must begin to match an expression.
func anchoredPrefix(text string) (prefix pattern) {
	re, err := syntax.Parse(text, syntax.Perl)
	if err != nil || re.Op != syntax.OpConcat || len(re.Sub) < 2 || re.Sub[0].Op != syntax.OpBeginText {
		return nil
	}
	first := re.Sub[1]
	// The replacement character matches any byte that is not UTF-8.
	if first.Op != syntax.OpLiteral || first.Flags&syntax.FoldCase != 0 || slices.Contains(first.Rune, utf8.RuneError) {
		return nil
	}
	for _, b := range []byte(string(first.Rune)) {
		prefix = append(prefix, int16(b))
	}
	return prefix
}
