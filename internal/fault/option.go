package fault

import (
	"fmt"
	"slices"
	"strings"
)

// An Option is the name of one, such as "Limits.ReadMemory". It goes into an error as an
// argument, never in the format, so that [Describe] can spell it another way.
type Option string

// formatted keeps an error's format and arguments.
type formatted struct {
	error
	format string
	args   []any
}

func (e *formatted) Unwrap() error { return e.error }

// Errorf is fmt.Errorf for an error that names an [Option], and is of no kind.
func Errorf(format string, args ...any) error {
	return &formatted{fmt.Errorf(format, args...), format, args}
}

// Describe returns an error's message, with each Option as spell has it. All else stays
// as it is, even where a user's file or column has the name of an option.
func Describe(err error, spell func(Option) string) string {
	text := err.Error()
	var causes []error
	switch err := err.(type) { //nolint:errorlint // the walk is the unwrapping
	case *formatted:
		args := slices.Clone(err.args)
		for i, arg := range args {
			switch arg := arg.(type) {
			case Option:
				args[i] = spell(arg)
			case error:
				args[i] = described(Describe(arg, spell))
			}
		}
		return fmt.Errorf(err.format, args...).Error()
	case *placed:
		return err.join(Describe(err.place, spell), Describe(err.cause, spell))
	case *kinded:
		return Describe(err.cause, spell)
	case interface{ Unwrap() error }:
		causes = []error{err.Unwrap()}
	case interface{ Unwrap() []error }:
		causes = err.Unwrap()
	}
	// Other wrappers hold the whole message of each cause.
	for _, cause := range causes {
		if cause == nil {
			continue
		}
		if at := strings.LastIndex(text, cause.Error()); at >= 0 {
			text = text[:at] + Describe(cause, spell) + text[at+len(cause.Error()):]
		}
	}
	return text
}

type described string

func (d described) Error() string { return string(d) }
