package verify

import "github.com/chevron/chevron/internal/fault"

// A site takes the errors of one place in a file, and ignores nil.
type site func(error)

func within(outer site, format string, args ...any) site {
	return func(err error) { outer(fault.At(err, format, args...)) }
}

func (s site) faultf(format string, args ...any) { s(fault.Format(format, args...)) }

func (s site) count(what string, claimed, found int64) {
	if claimed != found {
		s.faultf("it claims %d %s, but there are %d", claimed, what, found)
	}
}
