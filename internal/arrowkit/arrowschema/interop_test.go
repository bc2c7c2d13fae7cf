package arrowschema_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/internal/arrowkit/arrowschema/flatbuf"
	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/testkit/arrowtest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func schemaOf(dt arrow.DataType) *arrow.Schema {
	return arrow.NewSchema([]arrow.Field{{Name: "a", Type: dt, Nullable: true}}, nil)
}

// plainSchemas have no extension types, which the two implementations return differently.
func plainSchemas() []*arrow.Schema {
	var schemas []*arrow.Schema
	for _, field := range arrowtest.Fields() {
		schemas = append(schemas, arrow.NewSchema([]arrow.Field{field}, nil))
	}
	for seed := range uint64(500) {
		schemas = append(schemas, arrowtest.New(seed, nil).Schema())
	}
	return slices.DeleteFunc(schemas, func(schema *arrow.Schema) bool {
		return bytes.Contains(must(arrowschema.EncodeMessage(schema)), []byte(arrowschema.ExtensionNameKey))
	})
}

func encodeWithArrowGo(schema *arrow.Schema) []byte {
	var out bytes.Buffer
	must(0, ipc.NewWriter(&out, ipc.WithSchema(schema)).Close())
	return out.Bytes()
}

func decodeWithArrowGo(text string) *arrow.Schema {
	return must(ipc.NewReader(bytes.NewReader(must(base64.StdEncoding.DecodeString(text))), ipc.WithAllocator(memory.DefaultAllocator))).Schema()
}

func TestAgreesWithArrowGo(t *testing.T) {
	for _, want := range plainSchemas() {
		ours, theirs := must(arrowschema.Encode(want)), encodeWithArrowGo(want)
		for name, got := range map[string]*arrow.Schema{
			"both ours":      must(arrowschema.Decode(ours)),
			"their reader":   decodeWithArrowGo(ours),
			"their writer":   must(arrowschema.Decode(base64.StdEncoding.EncodeToString(theirs))),
			"without marker": must(arrowschema.Decode(base64.StdEncoding.EncodeToString(theirs[4:]))),
		} {
			if diff := arrowtest.DiffSchemas(want, got); diff != "" {
				t.Fatalf("%s: %s", name, diff)
			}
		}
	}
}

func TestExtensionTypesBecomeKeys(t *testing.T) {
	dictionary := &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String}
	for _, dt := range []arrow.DataType{
		arrowtest.Unregistered(arrow.PrimitiveTypes.Int8),
		arrowtest.Unregistered(dictionary),
		arrow.ListOf(arrowtest.Unregistered(arrow.ListOf(dictionary))),
	} {
		if diff := arrowtest.DiffSchemas(schemaOf(dt), must(arrowschema.Decode(must(arrowschema.Encode(schemaOf(dt)))))); diff != "" {
			t.Errorf("%s: %s", dt, diff)
		}
	}
	want := arrowtest.Registered(arrow.PrimitiveTypes.Int8)
	if got := decodeWithArrowGo(must(arrowschema.Encode(schemaOf(want)))).Field(0).Type; !arrow.TypeEqual(want, got) {
		t.Errorf("arrow-go reads %s as %s", want, got)
	}
}

func TestTypesThatTheFormatOrParquetCannotHold(t *testing.T) {
	union := arrow.SparseUnionOf([]arrow.Field{{Name: "u", Type: arrow.PrimitiveTypes.Int8}}, []arrow.UnionTypeCode{0})
	dictionaryOf := func(dt arrow.DataType) arrow.DataType {
		return &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: dt}
	}
	for _, dt := range []arrow.DataType{union, dictionaryOf(dictionaryOf(arrow.Null)), arrowtest.Registered(arrowtest.Registered(arrow.Null))} {
		if _, err := arrowschema.Encode(schemaOf(dt)); !errors.Is(err, fault.ErrUnsupported) {
			t.Errorf("%s: got %v", dt, err)
		}
	}
	got := must(arrowschema.Decode(base64.StdEncoding.EncodeToString(encodeWithArrowGo(schemaOf(union)))))
	if diff := arrowtest.DiffSchemas(schemaOf(arrow.Null), got); diff != "" {
		t.Error(diff)
	}
}

// Each level lists the one below twice: 2^60 fields in a few kilobytes.
func TestSharedTablesCannotMultiply(t *testing.T) {
	b := flatbuffers.NewBuilder(0)
	fields := b.CreateVectorOfTables(nil)
	for range 60 {
		b.StartObject(7)
		b.PrependByteSlot(2, 13, 0)
		b.PrependUOffsetTSlot(5, fields, 0)
		field := b.EndObject()
		fields = b.CreateVectorOfTables([]flatbuffers.UOffsetT{field, field})
	}
	b.StartObject(3)
	b.PrependUOffsetTSlot(1, fields, 0)
	if _, err := arrowschema.DecodeMessage(flatbuf.FinishMessage(b, flatbuf.Schema, b.EndObject(), 0)); !errors.Is(err, fault.ErrFormat) {
		t.Errorf("got %v", err)
	}
}

// decodeAnything fails unless message is refused, or gives a schema that can be written again.
func decodeAnything(t *testing.T, message []byte) {
	schema, err := arrowschema.Decode(base64.StdEncoding.EncodeToString(flatbuf.Frame(message)))
	if err != nil {
		if !errors.Is(err, fault.ErrFormat) && !errors.Is(err, fault.ErrUnsupported) {
			t.Fatalf("an error of no kind: %v", err)
		}
		return
	}
	if diff := arrowtest.DiffSchemas(schema, must(arrowschema.Decode(must(arrowschema.Encode(schema))))); diff != "" {
		t.Fatal(diff)
	}
}

func FuzzDecode(f *testing.F) {
	for seed := range uint64(30) {
		f.Add(must(arrowschema.EncodeMessage(arrowtest.New(seed, nil).Schema())))
	}
	f.Fuzz(decodeAnything)
}

func TestFlippedBits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for seed := range uint64(10000) {
		message := must(arrowschema.EncodeMessage(arrowtest.New(seed, nil).Schema()))
		message[random.IntN(len(message))] ^= 1 << random.IntN(8)
		decodeAnything(t, message)
	}
}

func BenchmarkDecodeWide(b *testing.B) {
	fields := make([]arrow.Field, 5000)
	for i := range fields {
		fields[i] = arrow.Field{Name: "column_" + strconv.Itoa(i), Type: arrow.PrimitiveTypes.Float64, Nullable: true}
	}
	text := must(arrowschema.Encode(arrow.NewSchema(fields, nil)))
	b.ReportAllocs()
	for b.Loop() {
		must(arrowschema.Decode(text))
	}
}
