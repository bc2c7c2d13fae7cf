// Package pqstruct reads and writes Go structs, through the Arrow batches of package
// pqarrow. Tags are spelled as those of parquet-go.
//
// Start at [ReadFile] and [WriteFile]. [Read] and [Take] serve an open file or a dataset,
// a [Reader] any stream of batches, and a [Writer] takes rows as they come.
//
// A row is a struct, or a pointer to one. Its exported fields are its columns:
//
//	bool, integers, floats, string    the same; int is 64 bits
//	[]byte, [N]byte                   binary; a type named UUID is a UUID
//	time.Time, time.Duration          nanoseconds, unless a tag says otherwise
//	json.RawMessage                   JSON
//	*T, sql.Null[T], sql.NullString   optional
//	[]T, [N]T, map[K]V, struct        list, map and group; embedded structs are flattened
//
// [Register] adds any other type. One that cannot be stored, or a tag that cannot be
// honoured, is a pqarrow.ErrUnsupported before anything is read or written.
//
// A read matches columns to fields by name. Other columns are not fetched, and a field
// without a column or a value stays zero, unless the read is [Strict]. A value that does
// not fit its field exactly is an error, which names the row and the field.
//
// Rows own their memory, and stay valid when their batch is released. Neighbouring rows
// share allocations of at most 16 KiB for each field, and every slice is clipped to its
// length, so appending to one never changes another.
package pqstruct
