// Package encode turns Arrow arrays into a file's row groups. It imports shred,
// arrays, pages, stats and the kernels.
//
//	planner   cuts rows into row groups, by their Arrow size and dictionaries
//	call      queues a job for each row group and leaf, and writes chunks in order
//	encoder   shreds one leaf into pages, and keeps the chunk's dictionary
//	page      is encoded and compressed, by an idle thread if there is one
//	Checker   finds the values that all this would fail on, and writes nothing
//
// Every cut is decided from the input alone, so the bytes of a file do not
// depend on the number of threads. Only a shared budget that is short of memory
// ends row groups sooner: see memory.go. Start at [Writer].
package encode
