package main

import (
	"encoding/json"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/parquet-go/parquet-go"
)

// The rows have empty slices and maps where a column cannot be null, since both
// libraries read those back so.

type point struct{ X, Y int32 }

type plain struct {
	Bool    bool
	Int     int
	Int8    int8
	Int16   int16
	Int32   int32
	Int64   int64
	Uint    uint
	Uint8   uint8
	Uint16  uint16
	Uint32  uint32
	Uint64  uint64
	Float32 float32
	Float64 float64
	String  string
	Bytes   []byte
	Fixed   [3]byte
	UUID    uuid.UUID
	Point   point
}

var (
	someUUID = uuid.MustParse("f81d4fae-7dec-11d0-a765-00a0c91e6bf6")
	someTime = time.Date(2024, 2, 29, 13, 14, 15, 123456789, time.UTC)
	oldTime  = time.Date(1931, 7, 1, 0, 0, 1, 0, time.UTC)

	plainRows = []plain{
		{true, -1, -128, -32768, math.MinInt32, math.MinInt64, 1, 255, 65535, math.MaxUint32, math.MaxUint64, 1.5, -2.25, "héllo", []byte{0, 255}, [3]byte{1, 2, 3}, someUUID, point{1, 2}},
		{Bytes: []byte{}},
	}
)

type optional struct {
	Int     *int32
	String  *string
	Time    *time.Time
	Point   *point
	UUID    *uuid.UUID
	Tagged  *float64  `parquet:",optional"`
	Number  int64     `parquet:",optional"`
	Text    string    `parquet:",optional"`
	Bytes   []byte    `parquet:",optional"`
	Fixed   [2]byte   `parquet:",optional"`
	Bool    bool      `parquet:",optional"`
	Instant time.Time `parquet:",optional"`
	Struct  point     `parquet:",optional"`
}

var optionalRows = []optional{
	{new(int32(1)), new("a"), &someTime, &point{1, 2}, &someUUID, new(0.5), 7, "b", []byte{1}, [2]byte{1, 2}, true, someTime, point{3, 4}},
	{},
	{Int: new(int32(0)), String: new(""), Point: &point{}, Tagged: new(0.0)},
}

type annotated struct {
	Enum      string   `parquet:",enum"`
	Bytes     string   `parquet:",bytes"`
	String    []byte   `parquet:",string"`
	UUID      [16]byte `parquet:",uuid"`
	Narrow    int      `parquet:",int(8)"`
	Wide      int32    `parquet:",int(64)"`
	Unsigned  *uint64  `parquet:",uint(32)"`
	Twelve    [12]byte `parquet:",interval"`
	Geometry  []byte   `parquet:",geometry(EPSG:4326)"`
	Geography []byte   `parquet:",geography(EPSG:4326:SPHERICAL)"`
}

// wkbPoint is POINT (0 0).
var wkbPoint = append([]byte{1, 1, 0, 0, 0}, make([]byte, 16)...)

var annotatedRows = []annotated{{
	"red", "\xff", []byte("text"), someUUID, -100, -5, new(uint64(4e9)),
	[12]byte{1, 4: 2, 8: 3}, wkbPoint, wkbPoint,
}}

type times struct {
	Default  time.Time
	Millis   time.Time  `parquet:",timestamp"`
	Micros   time.Time  `parquet:",timestamp(microsecond)"`
	Local    *time.Time `parquet:",timestamp(nanosecond:local)"`
	Number   int64      `parquet:",timestamp(microsecond:utc)"`
	Days     int32      `parquet:",date"`
	Duration time.Duration
	Clock    time.Duration `parquet:",time"`
	Clock32  int32         `parquet:",time(millisecond)"`
	Clock64  int64         `parquet:",time(microsecond:local)"`
}

var timeRows = []times{
	{someTime, someTime.Truncate(time.Millisecond), someTime.Truncate(time.Microsecond), &someTime, 1e15, 19782, -time.Hour, time.Hour + 1, 1000, 2000},
	{Default: oldTime, Millis: oldTime, Micros: oldTime, Days: -1},
}

// parquet-go's GenericWriter stores other values for these, or panics. Its Writer is right.
type converted struct {
	UUID     string           `parquet:",uuid"`
	Interval parquet.Interval `parquet:",interval"`
}

var convertedRows = []converted{{someUUID.String(), parquet.Interval{Months: 1, Days: 2, Milliseconds: 3}}}

// Both of parquet-go's writers store values for these that it reads as others itself.
type miswritten struct {
	Date  time.Time     `parquet:",date"`
	Clock time.Duration `parquet:",time(microsecond)"`
}

var miswrittenRows = []miswritten{{someTime.Truncate(24 * time.Hour), time.Minute}}

type decimals struct {
	Int32   int32    `parquet:",decimal(2:9)"`
	Int64   int64    `parquet:",decimal(2:18)"`
	Small   int64    `parquet:",decimal(0:10)"`
	Pointer *int64   `parquet:",decimal(4:12)"`
	Fixed   [16]byte `parquet:",decimal(10:38)"`
	Bytes   []byte   `parquet:",decimal(3:20)"`
}

var decimalRows = []decimals{
	{12345, 999999999999999999, 999, new(int64(-1)), [16]byte{1, 15: 7}, []byte{0, 0, 1, 2, 3, 4, 5, 6, 7}},
	{-12345, -5, -999, nil, [16]byte{0xff, 15: 7}, []byte{0xff, 0xff, 1, 2, 3, 4, 5, 6, 7}},
}

type lists struct {
	Numbers  []int32     `parquet:",list"`
	Optional []string    `parquet:",list,optional"`
	Pointers []*int64    `parquet:",list"`
	Zeros    []int64     `parquet:",id(1),list" parquet-element:",optional,id(2)"`
	Points   []point     `parquet:",list"`
	Nested   [][]float64 `parquet:",list"`
	Blobs    [][]byte    `parquet:",list"`
	Times    []time.Time `parquet:",list" parquet-element:",timestamp(millisecond)"`
}

var listRows = []lists{
	{[]int32{1, 2}, []string{"a", ""}, []*int64{nil, new(int64(1))}, []int64{0, 5}, []point{{1, 2}}, [][]float64{{1}, {}, {2, 3}}, [][]byte{{1}}, []time.Time{oldTime}},
	{[]int32{}, nil, []*int64{}, []int64{}, []point{}, [][]float64{}, [][]byte{}, []time.Time{}},
	{[]int32{3}, []string{}, []*int64{}, []int64{}, []point{}, [][]float64{{}}, [][]byte{}, []time.Time{}},
}

type bare struct {
	Numbers  []int32 `parquet:",id(3)"`
	Strings  []string
	Points   []point
	Pointers []*point
	Optional []int64 `parquet:",optional"`
	Inner    []struct{ Tags []string }
	ByName   map[string][]string
}

var bareRows = []bare{
	{[]int32{1, 2}, []string{"a"}, []point{{1, 2}, {3, 4}}, []*point{{5, 6}}, []int64{0, 1}, []struct{ Tags []string }{{[]string{"x", "y"}}, {[]string{}}}, map[string][]string{"k": {"v", "w"}}},
	{[]int32{}, []string{}, []point{}, []*point{}, []int64{}, []struct{ Tags []string }{}, map[string][]string{}},
}

type mapped struct {
	Strings  map[string]string
	Optional map[int32]float64 `parquet:",optional,id(9)"`
	Points   map[string]point
	Pointers map[string]*int64
	Times    map[int64]string   `parquet:"," parquet-key:",timestamp"`
	Enums    map[string]string  `parquet-value:",enum,id(4)"`
	Lists    map[string][]int32 `parquet-value:",list"`
	Nested   map[string]map[string]bool
}

var mapRows = []mapped{
	{
		map[string]string{"a": "b", "c": ""}, map[int32]float64{-1: 1, 2: 2}, map[string]point{"p": {1, 2}}, map[string]*int64{"none": nil, "one": new(int64(1))},
		map[int64]string{1e12: "then"}, map[string]string{"k": "red"}, map[string][]int32{"l": {1, 2}}, map[string]map[string]bool{"a": {"b": true}},
	},
	{map[string]string{}, nil, map[string]point{}, map[string]*int64{}, map[int64]string{}, map[string]string{}, map[string][]int32{}, map[string]map[string]bool{}},
}

type documents struct {
	Text     string         `parquet:",json"`
	Bytes    []byte         `parquet:",json"`
	Map      map[string]any `parquet:",json"`
	Struct   point          `parquet:",json"`
	Pointer  *point         `parquet:",json"`
	Optional *string        `parquet:",json,optional"`
	Slice    []int          `parquet:",json"`
	Raw      json.RawMessage
}

var jsonRows = []documents{
	{`{"a":1}`, []byte(`[1]`), map[string]any{"k": "<v>", "n": 1.5}, point{1, 2}, &point{3, 4}, new(`"x"`), []int{1, 2}, json.RawMessage(`{"b":[]}`)},
	{Text: "1", Bytes: []byte("2"), Raw: json.RawMessage("3")},
}

type (
	celsius float64
	label   string
	named   struct {
		point
		Heat    celsius `parquet:"heat"`
		Label   label   `parquet:"a label,id(7)"`
		Omitted int     `parquet:"-"`
		Dash    int     `parquet:"-,"`
		Proto   int64   `protobuf:"varint,1,opt,name=proto_name,json=protoName,proto3"`
		private int
	}
)

var namedRows = []named{{point: point{1, 2}, Heat: 21.5, Label: "x", Dash: 3, Proto: 4, private: 0}}

type stored struct {
	Snappy       int64     `parquet:",plain,snappy"`
	Gzip         int64     `parquet:",plain,gzip"`
	Brotli       int64     `parquet:",plain,brotli"`
	LZ4          int64     `parquet:",plain,lz4"`
	Zstd         string    `parquet:",dict,zstd"`
	Uncompressed float64   `parquet:",dict,uncompressed"`
	Delta        int32     `parquet:",delta"`
	DeltaText    string    `parquet:",delta"`
	DeltaFixed   [4]byte   `parquet:",delta"`
	DeltaTime    time.Time `parquet:",delta"`
	Split        float32   `parquet:",split"`
	SplitInteger *int64    `parquet:",split"`
	List         []string  `parquet:",list,dict,gzip"`
}

var storedRows = []stored{
	{1, 2, 3, 4, "a", 5, 6, "prefix-a", [4]byte{1}, someTime, 7, new(int64(8)), []string{"b"}},
	{1, 2, 3, 4, "b", 6, 9, "prefix-b", [4]byte{1, 2}, oldTime, 8, nil, []string{"c", "b"}},
}
