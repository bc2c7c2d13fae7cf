package bridge

import (
	"errors"
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/fault"
)

// A valueError is about the value in one slot. Each list on the way up changes the
// index to that of the slot which holds the item, so that it ends as a row's.
type valueError struct {
	index int
	field string
	cause error
}

func (n *node) failure(index int, cause error) *valueError { return &valueError{index, n.path, cause} }

// misfit says that a value cannot be held by a Go or an Arrow type.
func (n *node) misfit(index int, value, in any) *valueError {
	return n.failure(index, fmt.Errorf("%v does not fit in %v", value, in))
}

// after returns e for slots that have so many more in front of them.
func (e *valueError) after(slots int) *valueError {
	e.index += slots
	return e
}

func (e *valueError) inRowsFrom(first int64) error {
	return &RowError{first + int64(e.index), e.field, e.cause}
}

// A RowError is about one value. Field is a path of Go fields, or empty for the row itself.
type RowError struct {
	Row   int64
	Field string
	Err   error
}

func (e *RowError) Error() string { return fault.At(placeAt(e.Field, e.Err), "row %d", e.Row).Error() }
func (e *RowError) Unwrap() error { return e.Err }

func placeAt(field string, err error) error {
	if field == "" {
		return err
	}
	return fault.At(err, "field %s", field)
}

// refuse is an error of the plan.
func (n *node) refuse(format string, args ...any) error {
	return placeAt(n.path, fault.Unsupported(format, args...))
}

func (n *node) mismatch(column arrow.DataType) error {
	return placeAt(n.path, fmt.Errorf("a column of %v cannot be read as %v", column, n.goType))
}

var (
	errNull    = errors.New("the value is null, which the field cannot be")
	errNilRow  = errors.New("the row is a nil pointer")
	errNil     = errors.New("the value is nil where no null can be stored: only a slice with the tag list can hold one")
	errNotUTF8 = errors.New("the string is not UTF-8: the tag bytes stores it as it is")
)
