// Package fault holds the four kinds of error that every package reports. It
// imports nothing of Chevron's.
package fault

import (
	"errors"
)

// The kinds. Public packages export them under the same names.
var (
	ErrFormat      = errors.New("not valid Parquet")
	ErrUnsupported = errors.New("not supported")
	ErrChecksum    = errors.New("checksum mismatch")
	ErrLimit       = errors.New("limit exceeded")
)

// kinded matches its kind under errors.Is without repeating it in the message.
type kinded struct{ kind, cause error }

func (e *kinded) Error() string   { return e.cause.Error() }
func (e *kinded) Unwrap() []error { return []error{e.kind, e.cause} }

// Format returns an ErrFormat. Like the others, it formats as fmt.Errorf does.
func Format(format string, args ...any) error {
	return &kinded{ErrFormat, Errorf(format, args...)}
}

// Unsupported returns an ErrUnsupported.
func Unsupported(format string, args ...any) error {
	return &kinded{ErrUnsupported, Errorf(format, args...)}
}

// Checksum returns an ErrChecksum.
func Checksum(format string, args ...any) error {
	return &kinded{ErrChecksum, Errorf(format, args...)}
}

// Limit returns an ErrLimit. The message names the option that lifts the limit.
func Limit(format string, args ...any) error {
	return &kinded{ErrLimit, Errorf(format, args...)}
}

// UnlessDamaged drops the error of a structure that a read can do without, such as an
// index. A failure to read its bytes stays.
func UnlessDamaged(err error) error {
	if errors.Is(err, ErrFormat) || errors.Is(err, ErrUnsupported) || errors.Is(err, ErrLimit) {
		return nil
	}
	return err
}
