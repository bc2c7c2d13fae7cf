// Package hive reads and spells the folders named key=value that hold a table's
// partitions. It imports schema and eval, and knows no store.
//
// Start at [Keys].
package hive

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
)

// nullFolder is Hive's spelling of a null.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// ParseFolder reads a folder's name of the form key=value.
func ParseFolder(name string) (key string, value Value, ok bool) {
	key, text, ok := strings.Cut(name, "=")
	key = arrowschema.ValidName(unescape(key))
	if text == nullFolder {
		return key, Value{Null: true}, key != ""
	}
	return key, Value{Text: unescape(text)}, ok && key != ""
}

// FolderName returns a name that ParseFolder reads back. Since it holds "=" and no
// separator, it names one folder on every system, whatever the value.
func FolderName(key string, value Value) string {
	text := escape(value.Text)
	switch {
	case value.Null:
		text = nullFolder
	case text == nullFolder, strings.EqualFold(text, "null"): // DuckDB takes that for a null too
		text = fmt.Sprintf("%%%02X%s", text[0], text[1:])
	}
	if rest, ok := strings.CutPrefix(escape(key), "."); ok {
		return "%2E" + rest + "=" + text // or the folder would be hidden
	}
	return escape(key) + "=" + text
}

// unescape decodes %XX. Writers leave "+" as it is, and some a bare "%" too.
func unescape(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	var out []byte
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '%' && i+2 < len(s) {
			if decoded, err := strconv.ParseUint(s[i+1:i+3], 16, 8); err == nil {
				c, i = byte(decoded), i+2
			}
		}
		out = append(out, c)
	}
	return string(out)
}

// escape encodes the ASCII characters other than letters, digits and "-_.", and
// bytes that are not UTF-8. Spark would misread the escapes of other characters,
// and Windows would drop a final dot.
func escape(s string) string {
	var out []byte
	for s != "" {
		c, size := utf8.DecodeRuneInString(s)
		switch {
		case size > 1, 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', '0' <= c && c <= '9', c == '-', c == '_', c == '.' && len(s) > 1:
			out = append(out, s[:size]...)
		default:
			out = fmt.Appendf(out, "%%%02X", s[0])
		}
		s = s[size:]
	}
	return string(out)
}
