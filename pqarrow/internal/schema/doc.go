// Package schema maps between Parquet and Arrow schemas. It imports format and
// the Arrow support packages.
//
// For reading, start at [FromParquet]. It gives the declared [Tree], which
// [Tree.Project], [Tree.Keep] and [Tree.Retarget] turn into that of one read.
// The files named write*.go go the other way.
package schema
