package pqstruct

import (
	"fmt"
	"reflect"

	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/friend"
	"github.com/chevron/chevron/pqarrow/pqstruct/internal/bridge"
)

var engine = friend.Of(new(pqarrow.File))

// An Option changes how rows are converted.
type Option func(*settings)

// settings start as those of the read or the write, where there is one.
type settings struct {
	strict, ignoreCase bool
	threads            int
	budget             *pqarrow.Budget
}

// Strict makes an error of a field that has no column, and of a null for a field that
// cannot hold one. Pointers, sql.Null, slices, maps and fields tagged optional can.
func Strict() Option { return func(s *settings) { s.strict = true } }

// IgnoreCase lets a field that has no column of its exact name take one whose name
// differs only in case. ReadOptions.IgnoreCase does so too.
func IgnoreCase() Option { return func(s *settings) { s.ignoreCase = true } }

// Threads says how many goroutines may convert, the caller's among them, and which
// budget they come from. It is for what takes no ReadOptions or WriteOptions, and
// otherwise replaces their Threads and Budget. The defaults are 0 and nil: GOMAXPROCS
// goroutines, or all the threads of the budget.
func Threads(threads int, budget *pqarrow.Budget) Option {
	return func(s *settings) { s.threads, s.budget = threads, budget }
}

// prepare applies the options, and plans the type.
func prepare[T any](s *settings, options []Option) (*bridge.Plan, error) {
	for _, option := range options {
		if option != nil {
			option(s)
		}
	}
	if s.threads < 0 {
		return nil, fmt.Errorf("the number of threads is %d, and cannot be negative", s.threads)
	}
	return bridge.PlanOf(reflect.TypeFor[T]())
}

func (s settings) bridge() bridge.Options {
	return bridge.Options{Strict: s.strict, IgnoreCase: s.ignoreCase, Threads: s.threads, Budget: engine.Budget(s.budget)}
}

// Register has every value of type T stored as a value of type Stored, which may be any
// type that a field can have. The tags of a T's field apply to the Stored. If that is a
// pointer or a sql.Null, the functions see nulls too.
//
// It holds for the whole program, from the next read or write on, so call it in an init
// function. The functions are called on several goroutines at once.
//
// A struct without exported fields needs no registering if it has the methods MarshalText
// and UnmarshalText: it is stored as its text. So is any such type with the tag string.
func Register[T, Stored any](toStored func(T) (Stored, error), fromStored func(Stored) (T, error)) {
	bridge.Register(toStored, fromStored)
}
