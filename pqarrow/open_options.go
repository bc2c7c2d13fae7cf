package pqarrow

import (
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow/internal/read/query"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/stats"
	"github.com/chevron/chevron/thriftlite/format"
)

// OpenOptions say how a file is opened. Nil and the zero value are the defaults.
type OpenOptions struct {
	// Name begins the file's errors. The default is the path, if there is one.
	Name   string
	Limits Limits
	// Remote says that each read of the file is a request, as if it had the method
	// ReadAtContext: ranges are merged, and fetched many at a time, ahead of decoding.
	// A cancelled read still waits for the requests under way.
	Remote bool
	// SkipChecksums leaves page checksums unverified.
	SkipChecksums bool
	// IgnoreArrowSchema takes types from the Parquet schema alone.
	IgnoreArrowSchema bool
	// TextAsBinary reads text as binary, and so accepts what is not UTF-8.
	TextAsBinary bool
	// Int96Unit is the unit of INT96 timestamps. The default is nanoseconds, but
	// microseconds in a file that Spark wrote. A value outside the unit's range is an
	// error. So are finer digits, unless the unit is set here: they are then dropped.
	Int96Unit format.TimeUnit
	// LegacyZone is the time zone, such as "Europe/Paris", in which Spark wrote a file
	// in its legacy calendar. Unless the file says that this was UTC, its timestamps
	// before 1900 are an error without it. They are rebased by this machine's rules
	// for the zone, which can differ from the writer's.
	LegacyZone string
	// IgnoreLegacyCalendar reads dates and timestamps as they are stored, and keeps
	// the metadata that marks Spark's legacy calendar. By default they are rebased, so
	// that those before 1582 have the dates that Spark shows.
	IgnoreLegacyCalendar bool
	// TrustStatistics says which statistics filters and aggregates rely on. The
	// default is those that the file's writer is known to get right.
	TrustStatistics stats.Policy
	// Decryption supplies the keys of an encrypted file.
	Decryption *pages.Decryption
	// Counters count the reading of the footer, and of whatever has no
	// [ReadOptions.Counters].
	Counters *Counters

	// Cache keeps indexes, bloom filters and dictionaries between reads. The default is
	// one of 64 MiB for the whole program.
	Cache *Cache
	// NoCache keeps nothing from one read to the next.
	NoCache bool
	// Footer, if set, comes from an earlier open of the same file, and nothing is then
	// read. Another size or version of the file is a store.ErrChanged. What the cache
	// holds is shared too, unless the options differ or have keys. Datasets ignore it.
	Footer *Footer
}

// Limits bound what a file or a filter can ask of a reader. Past one, the error
// is an [ErrLimit] that names it. Zero means the default.
type Limits struct {
	// FooterBytes bounds the footer. The default is 1 GiB.
	FooterBytes int
	// SchemaDepth bounds the nesting of fields. The default is 250.
	SchemaDepth int
	// MapDepth bounds maps within maps, as arrow-go makes 2ⁿ arrays of n levels.
	// The default is 8.
	MapDepth int
	// Columns bounds the number of leaves. The default is 1,000,000.
	Columns int
	// PageBytes bounds a page, index or bloom filter as it is stored. The
	// default is the most that the format allows, a byte under 2 GiB.
	PageBytes int
	// DecompressedBytes bounds a page once decompressed, with the same default.
	// Memory is taken only as the compressed bytes bear the size out.
	DecompressedBytes int
	// FixedRowBytes bounds what a row's fixed-size values take, which they do
	// even as nulls. The default is 64 MiB.
	FixedRowBytes int
	// ReadMemory bounds one column of a batch, by default to 4 GiB, and a table
	// that is read whole, by default to 64 GiB.
	ReadMemory int
	// FilterTerms bounds a filter's tests and list values. The default is 1,048,576.
	FilterTerms int
	// FilterDepth bounds a filter's nesting. The default is 200.
	FilterDepth int
}

func (o *OpenOptions) query() query.FileOptions {
	l := o.Limits
	decoding := query.Decoding{
		LegacyZone: o.LegacyZone, Trust: o.TrustStatistics, Cache: o.cache(),
		Pages: pages.Options{
			Limits: pages.Limits{
				FooterBytes: l.FooterBytes, SchemaDepth: l.SchemaDepth, Columns: l.Columns,
				PageBytes: l.PageBytes, DecompressedBytes: l.DecompressedBytes,
			},
			SkipChecksums: o.SkipChecksums,
			Decryption:    o.Decryption,
		},
		Types: schema.ReadOptions{
			IgnoreHint: o.IgnoreArrowSchema, TextAsBinary: o.TextAsBinary, Int96Unit: o.Int96Unit, IgnoreLegacyCalendar: o.IgnoreLegacyCalendar,
		},
	}
	return query.FileOptions{Decoding: decoding, Name: o.Name, Remote: o.Remote, Counters: o.Counters.shared()}
}

func (l Limits) query() query.Limits {
	return query.Limits{MapDepth: l.MapDepth, FixedRowBytes: l.FixedRowBytes, ReadMemory: l.ReadMemory, FilterTerms: l.FilterTerms, FilterDepth: l.FilterDepth}
}
