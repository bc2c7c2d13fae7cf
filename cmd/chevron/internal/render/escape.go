package render

import (
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// commands reports whether a terminal would act on r, rather than show it.
func commands(r rune) bool {
	return unicode.IsControl(r) || r >= 0x61c && (r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r))
}

// Escape returns text that is safe on a terminal: control characters, changes
// of direction and bytes that are not UTF-8 are written as in a Go string.
func Escape(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, commands) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		piece := text[:size]
		if commands(r) || r == utf8.RuneError && size == 1 {
			piece = strings.Trim(strconv.Quote(piece), `"`)
		}
		escaped.WriteString(piece)
		text = text[size:]
	}
	return escaped.String()
}

// appendQuoted appends a JSON string that is also safe on a terminal.
func appendQuoted(dst []byte, text string) []byte {
	dst = append(dst, '"')
	start := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c <= '~' && c != '"' && c != '\\' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		if size == 1 || commands(r) {
			dst, start = appendEscape(append(dst, text[start:i]...), r), i+size
		}
		i += size
	}
	return append(append(dst, text[start:]...), '"')
}

func appendEscape(dst []byte, r rune) []byte {
	if i := strings.IndexRune("\"\\\n\r\t", r); i >= 0 {
		return append(dst, '\\', `"\nrt`[i])
	}
	return fmt.Appendf(dst, `\u%04x`, r)
}

// WriteJSON writes a Go value as one line of JSON that is safe on a terminal.
func WriteJSON(w io.Writer, value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	var line []byte
	for _, r := range text.String() {
		if r != '\n' && commands(r) { // only strings can hold one
			line = appendEscape(line, r)
		} else {
			line = utf8.AppendRune(line, r)
		}
	}
	_, err := w.Write(line)
	return err
}
