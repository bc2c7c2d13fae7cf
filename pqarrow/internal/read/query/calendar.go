package query

import (
	"cmp"
)

// InAnyZone returns the file as if Spark had written its legacy calendar in UTC, unless
// another zone was named. That serves to check the values, but not to return them.
func (f *File) InAnyZone() *File {
	decoding, g := f.Decoding, *f
	decoding.LegacyZone = cmp.Or(f.LegacyZone, "UTC")
	g.Metadata = newMetadata(f.Footer, f.footerBytes, decoding)
	return &g
}
