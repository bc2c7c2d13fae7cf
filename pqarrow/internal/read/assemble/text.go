package assemble

import (
	"slices"
	"unicode/utf8"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/vector"
)

// isText reports whether values that lie back to back in data are each UTF-8. They are
// if all of it is, and none begins inside a character.
func isText(data []byte, spans []vector.Span) bool {
	if vector.IsASCII(data) {
		return true
	}
	at := 0
	for _, span := range spans {
		if at < len(data) && !utf8.RuneStart(data[at]) {
			return false
		}
		at += int(span.Len)
	}
	return vector.ValidUTF8(data)
}

// checkTextInPlace checks values in their page, at one go if all that they reach over is
// UTF-8. Lengths under 128 are.
func checkTextInPlace(src []byte, spans []vector.Span) error {
	if len(spans) == 0 {
		return nil
	}
	last := spans[len(spans)-1]
	src = src[:last.Start+last.Len]
	isInside := func(at uint32) bool { return int(at) < len(src) && !utf8.RuneStart(src[at]) }
	cutsCharacter := func(span vector.Span) bool { return isInside(span.Start) || isInside(span.Start+span.Len) }
	if all := src[spans[0].Start:]; vector.IsASCII(all) || vector.ValidUTF8(all) && !slices.ContainsFunc(spans, cutsCharacter) {
		return nil
	}
	return checkEachText(src, spans)
}

func checkEachText(src []byte, spans []vector.Span) error {
	for _, span := range spans {
		if value := src[span.Start:][:span.Len]; !vector.ValidUTF8(value) {
			return fault.Format("the text %.40q is not UTF-8: read it as binary, with %v", value, fault.Option("OpenOptions.TextAsBinary"))
		}
	}
	return nil
}
