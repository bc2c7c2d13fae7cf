// Package query plans the reads of a [Table]: one file, or many. It imports scan, hive
// and what they import.
//
//	survey.go      reads as few footers as it can, and unifies their schemas
//	query.go       projects the columns, and binds the filter
//	positions.go   shares row, row group and byte numbers out among the files
//	filter.go      drops the files whose partitions fail the filter
//	fragment.go    puts what is left in the terms of each file, once that is open
//
// Batches, taken rows, layers, aggregates and explanations are each made from those fragments,
// in the file of their name.
//
// Start at [Table.Query].
package query
