// Package createdby tells from a footer which program wrote a file. It imports
// only format.
//
// Start at [Of].
package createdby

import (
	"slices"
	"strconv"
	"strings"

	"github.com/chevron/chevron/thriftlite/format"
)

// ChevronKey is the footer key that holds Chevron's usual created_by, in a file
// whose own was set by the user.
const ChevronKey = "chevron:writer"

// An Application is a family of writers that share their code.
type Application uint8

// The applications.
const (
	Unknown Application = iota
	Arrow2
	ArrowGo
	ArrowRs
	Chevron
	ClickHouse
	DataFusion
	DeltaRs
	DuckDB
	Fastparquet
	Impala
	ParquetCpp
	ParquetGo
	ParquetJava
	ParquetNet
	Polars
	Trino
	Xitongsys
)

// byName goes by the first word of created_by.
var byName = map[string]Application{
	"Arrow2":                           Arrow2,
	"parquet-go":                       ArrowGo,
	"parquet-rs":                       ArrowRs,
	"chevron":                          Chevron,
	"ClickHouse":                       ClickHouse,
	"datafusion":                       DataFusion,
	"delta-rs":                         DeltaRs,
	"DuckDB":                           DuckDB,
	"fastparquet-python":               Fastparquet,
	"impala":                           Impala,
	"parquet-cpp":                      ParquetCpp,
	"parquet-cpp-arrow":                ParquetCpp,
	"github.com/parquet-go/parquet-go": ParquetGo,
	"github.com/segmentio/parquet-go":  ParquetGo,
	"parquet-mr":                       ParquetJava,
	"Parquet.Net":                      ParquetNet,
	"Polars":                           Polars,
	"parquet-mr-trino":                 Trino,
	"Trino":                            Trino,
}

// A Version has a major, a minor and a patch number.
type Version [3]int

// Before reports whether v is older than other.
func (v Version) Before(other Version) bool { return slices.Compare(v[:], other[:]) < 0 }

// A Writer is what created_by names. A missing version is zero, and so the oldest.
type Writer struct {
	Application Application
	Version     Version
}

// Of returns a file's writer.
func Of(file *format.FileMetaData) Writer {
	w := Parse(file.CreatedBy.Value)
	// A known writer may have copied the key along with the rows of a file of ours.
	if w.Application != Unknown {
		return w
	}
	for _, pair := range file.KeyValueMetadata {
		if pair.Key == ChevronKey {
			return Parse(pair.Value.Value)
		}
	}
	return w
}

// Parse reads "<name> version <x.y.z> (build <hash>)", and its variants.
func Parse(createdBy string) Writer {
	name, rest, _ := strings.Cut(createdBy, " ")
	application, version := byName[name], strings.TrimPrefix(rest, "version ")
	w := Writer{application, parseVersion(version)}
	// Three libraries call themselves parquet-go. Only arrow-go gives a number.
	switch {
	case application == ArrowGo && version == "latest":
		return Writer{Application: Xitongsys}
	case application == Unknown, application == ArrowGo && w.Version == Version{}:
		return Writer{}
	}
	return w
}

func parseVersion(text string) (v Version) {
	text = strings.TrimPrefix(strings.TrimPrefix(text, "py-"), "v")
	for i := range v {
		rest := strings.TrimLeft(text, "0123456789")
		number, err := strconv.Atoi(text[:len(text)-len(rest)])
		if err != nil {
			break
		}
		v[i] = number
		var more bool
		if text, more = strings.CutPrefix(rest, "."); !more {
			break
		}
	}
	return v
}
