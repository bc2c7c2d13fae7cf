// Package eval gives a filter the types of its columns, and applies it to Arrow arrays.
// It imports expr, schema and the kernels.
//
// [Bind] pushes each "not" down to the columns, and turns each test into a set of keys,
// which are byte strings in the order of the column's values. One set then answers for
// rows and dictionary entries here, and for bounds and bloom filters in package prune.
//
// Start at [Bind], then read set.go.
package eval
