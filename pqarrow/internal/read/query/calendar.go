package query

import (
	"cmp"
	"sync"
)

// InAnyZone returns the file as if Spark had written its legacy calendar in UTC, unless
// another zone was named. That serves to check the values, but not to return them.
func (f *File) InAnyZone() *File {
	g := &File{FileOptions: f.FileOptions, Footer: f.Footer, bytes: f.bytes, footerBytes: f.footerBytes}
	g.LegacyZone, g.Tree = cmp.Or(f.LegacyZone, "UTC"), sync.OnceValues(g.declaredTree)
	return g
}
