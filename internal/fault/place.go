package fault

// placed prefixes an error with where it happened.
type placed struct {
	place error
	cause error
}

func (e *placed) Unwrap() error { return e.cause }

func (e *placed) Error() string { return e.join(e.place.Error(), e.cause.Error()) }

func (e *placed) join(place, cause string) string {
	if _, nested := e.cause.(*placed); nested { //nolint:errorlint // only a direct neighbour joins the list
		return place + ", " + cause
	}
	return place + ": " + cause
}

// At says where err happened, and passes nil through. Places added one after
// another read as a list: `row group 2, column "fare", page 14: …`.
func At(err error, format string, args ...any) error {
	if err == nil {
		return nil
	}
	return &placed{Errorf(format, args...), err}
}
