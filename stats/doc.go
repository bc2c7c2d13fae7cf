// Package stats makes and judges what a file says about its own values: bounds
// and counts, the column index, bloom filters and bounding boxes. It works on
// PLAIN-encoded values, and imports only format, createdby and the kernels.
//
// A writer starts at [Accumulator], and a reader at [Trust].
package stats
