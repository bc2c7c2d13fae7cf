// Package scan reads the columns of some files side by side, on several threads, and
// gives their rows in order. It imports assemble, eval, prune, fetch and budget.
//
// Each file is a [Fragment]. Its row groups are read as one or more parts, and each
// part goes through four stages:
//
//	select   statistics, then the filter's columns, say which rows are wanted
//	trim     the offset and the limit are applied (in order)
//	open     the chunks are found, and cut into streams
//	start    memory is reserved, and the streams are queued (in order)
//
// A stream decodes one column's rows a piece at a time. Opening a file, a stage and
// a piece are all jobs in one queue, in which the oldest rows come first. The caller
// of [Scan.Next] works on that queue too while it waits.
//
// Start at [Scan.Next].
package scan
