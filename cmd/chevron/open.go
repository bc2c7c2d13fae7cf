package main

import (
	"reflect"
	"slices"

	"github.com/spf13/cobra"

	"github.com/chevron/chevron/internal/arrowkit/ipcfile"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/thriftlite/format"
)

// openFlags say how files are opened. Every command has them.
type openFlags struct {
	parquet       pqarrow.OpenOptions
	arrow         ipcfile.Limits
	rawTableFiles bool
	anonymous     bool
	keysPath      string
	keys          *keyFile // set by options, if there is a path
}

func (f *openFlags) register(cmd *cobra.Command) {
	flags, o := cmd.Flags(), &f.parquet
	flags.StringVar(&f.keysPath, "keys", "", "JSON `FILE` with the keys of encrypted files")
	flags.BoolVar(&f.anonymous, "anonymous", false, "read a public bucket without credentials")
	flags.BoolVar(&o.TextAsBinary, "text-as-binary", false, "read text as bytes, for when it is not UTF-8")
	flags.BoolVar(&o.IgnoreArrowSchema, "ignore-arrow-schema", false, "read Parquet's own types, not the stored Arrow ones")
	flags.BoolVar(&o.SkipChecksums, "ignore-checksums", false, "read pages whose checksums are wrong")
	choiceFlag(cmd, &o.Int96Unit, "int96-unit", "read INT96 timestamps in ms, us or ns",
		[]option[format.TimeUnit]{{"ms", format.Millis}, {"us", format.Micros}, {"ns", format.Nanos}}...)
	flags.StringVar(&o.LegacyZone, "legacy-zone", "", "the `ZONE` in which Spark wrote its legacy calendar")
	flags.BoolVar(&o.IgnoreLegacyCalendar, "ignore-legacy-calendar", false, "read Spark's legacy dates as stored, not rebased")
	flags.BoolVar(&f.rawTableFiles, "raw-table-files", false, "take a Delta, Iceberg or Hudi folder as plain files")
	pairsFlag(cmd, "max", "LIMIT=N", "change a limit that an error names: ReadMemory=8GiB", f.setLimit)
}

// setLimit takes the name of any field of the Parquet or the Arrow reader's limits.
func (f *openFlags) setLimit(name, amount string) error {
	all := []reflect.Value{reflect.ValueOf(&f.parquet.Limits).Elem(), reflect.ValueOf(&f.arrow).Elem()}
	var names []option[string]
	for _, limits := range all {
		for field := range limits.Type().Fields() {
			if o := (option[string]{field.Name, field.Name}); !slices.Contains(names, o) {
				names = append(names, o)
			}
		}
	}
	name, err := choose(name, names)
	if err != nil {
		return err
	}
	var value int
	err = setAmount(&value)(amount)
	for _, limits := range all {
		if field := limits.FieldByName(name); field.IsValid() {
			field.SetInt(int64(value))
		}
	}
	return err
}

// options reads the key file.
func (f *openFlags) options() (_ *pqarrow.OpenOptions, err error) {
	if f.keysPath != "" && f.keys == nil {
		f.keys, err = readKeyFile(f.keysPath)
		if err != nil {
			return nil, err
		}
		f.parquet.Decryption = &pages.Decryption{Keys: f.keys.keys, AADPrefix: f.keys.aadPrefix}
	}
	return &f.parquet, nil
}
