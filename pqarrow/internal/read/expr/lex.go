package expr

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken      tokenKind = iota
	wordToken               // a keyword or a bare name
	nameToken               // in double quotes
	textToken               // in single quotes
	numberToken             // without a sign
	symbolToken             // anything else
	unclosedToken           // a quote that never ends
)

type token struct {
	kind tokenKind
	text string // without quotes
	at   int    // in characters, from 1
}

var (
	numberPattern = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?`)
	reservedWords = []string{"and", "or", "not", "true", "false", "null"}
)

// A lexer looks one token ahead.
type lexer struct {
	token
	rest   string
	passed int // characters before rest
}

func newLexer(text string) lexer {
	l := lexer{rest: text}
	l.advance()
	return l
}

// advance returns the current token and moves to the next.
func (l *lexer) advance() token {
	current := l.token
	l.skip(len(l.rest) - len(strings.TrimLeftFunc(l.rest, unicode.IsSpace)))
	var length int
	l.token, length = scan(l.rest)
	l.at = l.passed + 1
	l.skip(length)
	return current
}

func (l *lexer) skip(n int) {
	l.passed += utf8.RuneCountInString(l.rest[:n])
	l.rest = l.rest[n:]
}

func scan(s string) (t token, length int) {
	switch {
	case s == "":
		return token{}, 0
	case s[0] == '\'':
		return scanQuoted(s, textToken)
	case s[0] == '"':
		return scanQuoted(s, nameToken)
	}
	if n := wordLength(s); n > 0 {
		return token{kind: wordToken, text: s[:n]}, n
	}
	if number := numberPattern.FindString(s); number != "" {
		// Letters that follow stay with the number, and spoil it.
		n := len(number) + wordLength(s[len(number):])
		return token{kind: numberToken, text: s[:n]}, n
	}
	_, n := utf8.DecodeRuneInString(s)
	switch s[:min(len(s), 2)] {
	case "<=", ">=", "!=", "<>", "==", "!~":
		n = 2
	}
	return token{kind: symbolToken, text: s[:n]}, n
}

// scanQuoted reads up to the closing mark. Two marks in a row stand for one.
func scanQuoted(s string, kind tokenKind) (token, int) {
	mark := s[:1]
	for i := 1; i < len(s); i++ {
		if s[i] != s[0] {
			continue
		}
		if !strings.HasPrefix(s[i+1:], mark) {
			return token{kind: kind, text: strings.ReplaceAll(s[1:i], mark+mark, mark)}, i + 1
		}
		i++
	}
	return token{kind: unclosedToken, text: mark}, len(s)
}

func wordLength(s string) int {
	for i, r := range s {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || !unicode.IsDigit(r) && !unicode.IsMark(r)) {
			return i
		}
	}
	return len(s)
}

func isReserved(word string) bool {
	for _, reserved := range reservedWords {
		if strings.EqualFold(word, reserved) {
			return true
		}
	}
	return false
}

// accept moves past the given keyword or symbol, if it is next.
func (l *lexer) accept(text string) bool {
	if l.kind != wordToken && l.kind != symbolToken || !strings.EqualFold(l.text, text) {
		return false
	}
	l.advance()
	return true
}

func (l *lexer) expect(text string) error {
	if !l.accept(text) {
		return l.expected(fmt.Sprintf("%q", text))
	}
	return nil
}

func (t token) expected(what string) error {
	found := fmt.Sprintf("%.40q", t.text)
	switch t.kind {
	case endToken:
		found = "the end"
	case textToken:
		found = "the text " + found
	case nameToken:
		found = "the name " + found
	case unclosedToken:
		found = "a " + t.text + " that is never closed"
	}
	return &syntaxError{t.at, fmt.Errorf("expected %s, found %s", what, found)}
}

type syntaxError struct {
	at    int
	cause error
}

func (e *syntaxError) Error() string { return fmt.Sprintf("position %d: %v", e.at, e.cause) }
