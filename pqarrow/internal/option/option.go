// Package option serves structs of options whose nil and zero values are the defaults.
package option

// ValueOf returns a copy of options that may be nil.
func ValueOf[T any](options *T) (value T) {
	if options != nil {
		value = *options
	}
	return value
}
