// Package bridge converts between Go structs and Arrow batches, a column at a time. It
// imports the engine's budget and schema tree, and reads and writes no Parquet.
//
//	Plan      a tree of nodes for one Go type, each with its Arrow field    plan*.go
//	Decoder   binds the nodes to a batch's arrays, and fills rows           fill*.go
//	Encoder   gives the nodes builders, and gathers rows into batches       gather*.go
//
// Both directions walk the tree with [slots], which say where the values of a run of
// rows lie. So a node is called once for a run, and reflection is left to the plan.
//
// Start at [node], then read memory.go, which has all that is unsafe.
package bridge
