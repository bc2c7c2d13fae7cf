package pqarrow_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/chevron/chevron/codecs"
	"github.com/chevron/chevron/internal/arrowkit/arrays"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
	"github.com/chevron/chevron/pqarrow"
)

// sameValues lists types in which the values of the earlier ones look the same to [arrowtest.Values].
var sameValues = [][]arrow.DataType{
	{arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Int64},
	{arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32, arrow.PrimitiveTypes.Uint64},
	{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, arrow.BinaryTypes.String},
	{arrow.BinaryTypes.Binary, arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView, arrow.BinaryTypes.Binary},
}

// otherForm returns a field that holds the same values in a random form.
func (p trip) otherForm(field arrow.Field) arrow.Field {
	g, dt := p.Generator, arrays.LayoutOf(field.Type)
	switch layout := dt.(type) {
	case *arrow.StructType:
		fields := layout.Fields()
		for i := range fields {
			fields[i] = p.otherForm(fields[i])
		}
		dt = arrow.StructOf(fields...)
	case *arrow.MapType:
		dt = arrow.MapOfFields(p.otherForm(layout.KeyField()), p.otherForm(layout.ItemField()))
	case arrow.ListLikeType:
		dt = arrowtest.Pick(g, arrowtest.Containers[:4]...).Of(p.otherForm(layout.ElemField()))
	case arrow.DecimalType:
		dt = arrowtest.Pick[arrow.DataType](g, dt, &arrow.Decimal256Type{Precision: 76, Scale: layout.GetScale()})
	}
	for _, family := range sameValues {
		for i, member := range family {
			if member.ID() == dt.ID() {
				dt = arrowtest.Pick(g, family[i:]...)
			}
		}
	}
	field.Type = arrowtest.Pick[arrow.DataType](g, dt, dt, dt, &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: dt},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: dt}, arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, dt))
	field.Metadata = arrow.NewMetadata([]string{"target"}, []string{"yes"})
	return field
}

func TestATargetChangesFormsAndNoValue(t *testing.T) {
	eachTrip(t, *roundTrips/2, func(p trip) {
		batches := p.randomBatches()
		fields, metadata := batches[0].Schema().Fields(), batches[0].Schema().Metadata()
		for i := range fields {
			fields[i] = p.otherForm(fields[i])
		}
		options := p.readOptions(pqarrow.KeepAll)
		options.Target = arrow.NewSchema(fields, &metadata)
		s, got := p.readBack(encoded(p.t, p.writeOptions(batches[0].Schema()), batches...), options)
		if diff := arrowtest.DiffSchemas(options.Target, s) + arrowtest.Diff(arrowtest.Rows(batches...), arrowtest.Rows(got...)); diff != "" {
			p.t.Fatalf("%s\n%s", diff, s)
		}
	})
}

func targetOf(dt arrow.DataType) pqarrow.ReadOptions {
	return pqarrow.ReadOptions{Target: arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt}}, nil)}
}

func TestATargetWidensValues(t *testing.T) {
	p, f := &arrow.PrimitiveTypes, &arrow.FixedWidthTypes
	for _, c := range []struct {
		from, to   arrow.DataType
		json, want string
	}{
		{p.Uint32, p.Int64, `[4294967295, null]`, ""},
		{p.Int32, p.Float64, `[-2147483648, 3]`, ""},
		{p.Uint16, p.Float32, `[65535]`, ""},
		{f.Float16, p.Float64, `[-1.5, 65504]`, ""},
		{p.Float32, p.Float64, `[0.25, "-Inf", -0.0]`, ""},
		{&arrow.Decimal32Type{Precision: 3, Scale: 1}, &arrow.Decimal128Type{Precision: 30, Scale: 25}, `["-99.9"]`, ""},
		{f.Date32, f.Date64, `["1969-12-31"]`, ""},
		{f.Time32s, f.Time64ns, `["23:59:59"]`, ""},
		{f.Timestamp_s, f.Timestamp_us, `[-2]`, `[-2000000]`},
		{f.Duration_s, f.Duration_ms, `[3]`, `[3000]`},
		{f.MonthInterval, f.MonthDayNanoInterval, `[{"months": 2}]`, `[{"months": 2, "days": 0, "nanoseconds": 0}]`},
		{arrow.BinaryTypes.String, arrow.BinaryTypes.LargeBinary, `["hi"]`, `["aGk="]`},
		{arrow.Null, arrow.ListOf(p.Int8), `[null]`, ""},
		{arrow.ListOf(p.Int8), arrow.FixedSizeListOf(2, p.Int16), `[[1, 2], null, [3, null]]`, ""},
	} {
		if c.want == "" {
			c.want = c.json
		}
		for _, dictionary := range []pqarrow.Switch{pqarrow.On, pqarrow.Off} {
			data := encoded(t, &pqarrow.WriteOptions{Dictionary: dictionary}, batchOfArrays(parsedArray(t, c.from, c.json)))
			newTrip(t, 0).expectBack(data, targetOf(c.to), batchOfArrays(parsedArray(t, c.to, c.want)))
		}
	}
}

func TestValuesThatDoNotFitATargetAreAnError(t *testing.T) {
	p, f := &arrow.PrimitiveTypes, &arrow.FixedWidthTypes
	for _, c := range []struct {
		from, to arrow.DataType
		json     string
	}{
		{p.Int64, p.Int32, `[1]`},
		{f.Timestamp_ms, f.Timestamp_ns, `[1, 32503680000000]`},
		{arrow.ListOf(p.Int8), arrow.FixedSizeListOf(2, p.Int8), `[[1, 2, 3], [4]]`},
	} {
		data := encoded(t, nil, batchOfArrays(parsedArray(t, c.from, c.json)))
		file, err := pqarrow.NewFile(t.Context(), bytes.NewReader(data), int64(len(data)), nil)
		succeed(t, err)
		options := targetOf(c.to)
		_, err = file.ReadTable(t.Context(), &options)
		expectError(t, err, `column "a`)
	}
}

// Only a page holds a value right after its length, so a view that points there is no copy.
// Views into a dictionary share its entries.
func TestViewsPointIntoThePage(t *testing.T) {
	batch := batchOfArrays(stringsBy(1000, func(i int) string { return fmt.Sprint("longer than a view ", i%100) }))
	for _, codec := range []codecs.Codec{codecs.Uncompressed, codecs.Zstd} {
		for dictionary, want := range map[pqarrow.Switch]int{pqarrow.On: 100, pqarrow.Off: 1000} {
			data := encoded(t, &pqarrow.WriteOptions{Codec: codec, Dictionary: dictionary, PageRows: 300}, batch)
			_, got := newTrip(t, 0).readBack(data, targetOf(arrow.BinaryTypes.StringView))
			expectEqual(t, "values", "", arrowtest.Diff(arrowtest.Rows(batch), arrowtest.Rows(got...)))
			views, places := got[0].Column(0).(*array.StringView), map[*byte]bool{}
			for i := range views.Len() {
				view := views.ValueHeader(i)
				buffer, at := views.Data().Buffers()[2+view.BufferIndex()].Bytes(), view.BufferOffset()
				places[&buffer[at]] = true
				if dictionary == pqarrow.Off && (at < 4 || int(binary.LittleEndian.Uint32(buffer[at-4:])) != view.Len()) {
					t.Fatalf("value %d does not come after its length", i)
				}
			}
			expectEqual(t, "places", want, len(places))
		}
	}
}
