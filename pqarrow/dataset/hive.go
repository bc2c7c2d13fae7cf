package dataset

import (
	"fmt"
	"path"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/arrowschema"
)

// nullFolder is Hive's spelling of a null.
const nullFolder = "__HIVE_DEFAULT_PARTITION__"

// parseFolder reads a folder's name of the form key=value.
func parseFolder(name string) (key string, value label, ok bool) {
	key, text, ok := strings.Cut(name, "=")
	key = arrowschema.ValidName(unescape(key))
	if text == nullFolder {
		return key, label{null: true}, key != ""
	}
	return key, label{text: unescape(text)}, ok && key != ""
}

// checkKeysStayApart refuses two keys that parseFolder would give one name, as it
// escapes the bytes that are not UTF-8.
func checkKeysStayApart(files []*file) error {
	spelled := map[string]string{}
	for _, f := range files {
		for folder := range strings.SplitSeq(path.Dir(f.Name[f.base:]), "/") {
			key, _, ok := parseFolder(folder)
			if !ok || !strings.Contains(key, "%") {
				continue
			}
			stored, _, _ := strings.Cut(folder, "=")
			if other, seen := spelled[key]; seen && unescape(other) != unescape(stored) {
				return fmt.Errorf("%s: the partition keys %q and %q would both be the column %q, as one is not UTF-8", f.Name, other, stored, key)
			}
			spelled[key] = stored
		}
	}
	return nil
}

// folderName returns a name that parseFolder reads back. Since it holds "=" and no
// separator, it names one folder on every system, whatever the value.
func folderName(key string, value label) string {
	text := escape(value.text)
	switch {
	case value.null:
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
