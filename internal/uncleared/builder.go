//go:build !purego

package uncleared

import (
	"reflect"
	"strings"
)

// builderBytes is the field in which a strings.Builder keeps its bytes, or nil.
var builderBytes = func() []int {
	if field, ok := reflect.TypeFor[strings.Builder]().FieldByName("buf"); ok && field.Type == reflect.TypeFor[[]byte]() {
		return field.Index
	}
	return nil
}()

// fromBuilder returns size bytes that the runtime has not zeroed, or nil.
//
// Only a strings.Builder asks the runtime for such memory. Its slice is taken before
// any string is made of it, so nothing that Go holds to be immutable is written.
// Should the Builder change, this returns nil and a test says so.
func fromBuilder(size int) []byte {
	if builderBytes == nil {
		return nil
	}
	var builder strings.Builder
	builder.Grow(size)
	field := reflect.ValueOf(&builder).Elem().FieldByIndex(builderBytes)
	if field.Cap() < size || field.Pointer()%alignment != 0 {
		return nil
	}
	return field.Bytes()[:size:size]
}
