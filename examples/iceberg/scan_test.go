package main

import (
	"errors"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// The tests with pyiceberg's tables are in interop_test.
func TestWhatIsNotHandledIsAnError(t *testing.T) {
	fileOf := func(format iceberg.FileFormat) iceberg.DataFile {
		b, err := iceberg.NewDataFileBuilder(*iceberg.UnpartitionedSpec, iceberg.EntryContentData, "file", format, nil, nil, nil, 1, 1)
		if err != nil {
			t.Fatal(err)
		}
		return b.Build()
	}
	parquet, avro := fileOf(iceberg.ParquetFile), fileOf(iceberg.AvroFile)
	if err := checkTask(table.FileScanTask{File: parquet, DeleteFiles: []iceberg.DataFile{parquet}}); err != nil {
		t.Error(err)
	}
	for name, task := range map[string]table.FileScanTask{
		"equality deletes":  {File: parquet, EqualityDeleteFiles: []iceberg.DataFile{parquet}},
		"a deletion vector": {File: parquet, DeletionVectorFiles: []iceberg.DataFile{parquet}},
		"Avro data":         {File: avro},
		"Avro deletes":      {File: parquet, DeleteFiles: []iceberg.DataFile{avro}},
	} {
		if err := checkTask(task); !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
