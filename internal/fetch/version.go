package fetch

import (
	"cmp"
	"strings"
)

// A version is an ETag, a time of modification, or both with dateSeparator between.
const (
	dateSeparator = "; "
	weakMark      = "W/"
)

// VersionOf joins a response's ETag and Last-Modified, of which either may be empty.
func VersionOf(etag, modified string) string {
	if etag == "" || modified == "" {
		return cmp.Or(etag, modified)
	}
	return etag + dateSeparator + modified
}

// SameVersion reports whether two versions may be of the same bytes. Proxies weaken
// an ETag on some responses and not on others. A weak one may outlast a change of the
// bytes, so then the times must agree too.
func SameVersion(a, b string) bool {
	tagA, dateA, _ := strings.Cut(a, dateSeparator)
	tagB, dateB, _ := strings.Cut(b, dateSeparator)
	tagA, weakA := strings.CutPrefix(tagA, weakMark)
	tagB, weakB := strings.CutPrefix(tagB, weakMark)
	return tagA == tagB && (!weakA && !weakB || dateA == dateB || dateA == "" || dateB == "")
}

// shortVersion leaves out the time where the ETag says all.
func shortVersion(version string) string {
	if !strings.HasPrefix(version, weakMark) {
		version, _, _ = strings.Cut(version, dateSeparator)
	}
	return version
}
