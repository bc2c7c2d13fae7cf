// Package peer finds and drives the other Parquet implementations that
// `make peers` installs. It imports only the standard library.
//
// Start at [Env.Start].
package peer

import (
	"fmt"
	"os"
	"path/filepath"
)

// An Env is a conda environment below the directory that CHEVRON_PEERS names.
type Env string

const (
	// Engines holds pyarrow, Polars, DuckDB and pandas.
	Engines Env = "peers"
	// Spark holds PySpark, Java, rclone, and a pyarrow that has Flight.
	Spark Env = "spark"
	// Writers holds DataFusion, deltalake and fastparquet.
	Writers Env = "writers"
	// Lake holds pyiceberg, fake-gcs-server and Azurite.
	Lake Env = "lake"
)

// Program returns the path of one of the environment's programs. Its error
// says how to install what is missing.
func (e Env) Program(name string) (string, error) {
	root := os.Getenv("CHEVRON_PEERS")
	if root == "" {
		return "", fmt.Errorf("CHEVRON_PEERS is not set: `make interop` and `make bench` install the peers and set it")
	}
	path := filepath.Join(root, string(e), "bin", name)
	if _, err := os.Stat(path); err != nil {
		return "", fmt.Errorf("`make peers` installs what is missing: %w", err)
	}
	return filepath.Abs(path)
}
