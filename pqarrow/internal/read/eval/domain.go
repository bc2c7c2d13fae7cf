package eval

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sync"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/chevron/chevron/internal/arrowkit/arrowschema"
	"github.com/chevron/chevron/pqarrow/internal/read/expr"
	"github.com/chevron/chevron/pqarrow/internal/schema"
	"github.com/chevron/chevron/thriftlite/format"
)

// A Class is a way to turn values into keys. Numbers keep their width, and
// become big-endian.
type Class uint8

// The classes.
const (
	Opaque        Class = iota // no keys: a value is only null or not
	UnsignedClass              // also booleans, as one byte
	SignedClass                // the sign bit flipped
	FloatClass                 // IEEE 754 total order, so NaNs lie beyond the infinities
	BytesClass                 // the bytes themselves
)

// A Domain is the values of one Arrow type, as keys.
type Domain struct {
	DataType arrow.DataType
	Class    Class
	Width    int      // of a number
	Unit     *big.Rat // what an integer counts: seconds for times, or a power of ten
	zone     func() (*time.Location, error)
	isUUID   bool
}

// DomainOf returns the domain of a column.
func DomainOf(node *schema.Node) *Domain {
	d := TypeDomain(node.Layout)
	d.isUUID = isUUID(node) && d.Class == BytesClass
	return d
}

func isUUID(node *schema.Node) bool {
	extension, _ := arrowschema.ExtensionOf(node.Field)
	return extension == arrowschema.UUIDName || node.Source != nil && node.Source.Annotation().Kind == format.LogicalUUID
}

// TypeDomain returns the domain of a layout.
func TypeDomain(dt arrow.DataType) *Domain {
	d := &Domain{DataType: dt, Class: SignedClass, Unit: big.NewRat(1, 1)}
	switch dt := dt.(type) {
	case *arrow.Int8Type, *arrow.Int16Type, *arrow.Int32Type, *arrow.Int64Type:
	case *arrow.BooleanType, *arrow.Uint8Type, *arrow.Uint16Type, *arrow.Uint32Type, *arrow.Uint64Type:
		d.Class = UnsignedClass
	case *arrow.Float16Type, *arrow.Float32Type, *arrow.Float64Type:
		d.Class = FloatClass
	case arrow.DecimalType:
		d.Unit = expr.PowerOfTen(-dt.GetScale())
	case *arrow.Date32Type:
		d.Unit = big.NewRat(SecondsPerDay, 1)
	case *arrow.Date64Type:
		d.Unit = expr.SecondsIn(arrow.Millisecond)
	case *arrow.TimestampType:
		d.Unit, d.zone = expr.SecondsIn(dt.Unit), sync.OnceValues(dt.GetZone)
	case arrow.TemporalWithUnit:
		d.Unit = expr.SecondsIn(dt.TimeUnit())
	case arrow.BinaryDataType, *arrow.FixedSizeBinaryType,
		*arrow.MonthIntervalType, *arrow.DayTimeIntervalType, *arrow.MonthDayNanoIntervalType:
		return &Domain{DataType: dt, Class: BytesClass}
	default:
		return &Domain{DataType: dt}
	}
	d.Width = (dt.(arrow.FixedWidthDataType).BitWidth() + 7) / 8
	return d
}

// IsOrdered is false for intervals, where a month is no number of days.
func (d *Domain) IsOrdered() bool {
	switch d.DataType.ID() {
	case arrow.INTERVAL_MONTHS, arrow.INTERVAL_DAY_TIME, arrow.INTERVAL_MONTH_DAY_NANO:
		return false
	}
	return d.Class != Opaque
}

// CheckOrdered returns an error for values that cannot be compared by size.
func (d *Domain) CheckOrdered() error {
	if !d.IsOrdered() && d.DataType.ID() != arrow.NULL {
		return fmt.Errorf("values of type %v have no order", d.DataType)
	}
	return nil
}

// Least returns the key below all others.
func (d *Domain) Least() string { return string(make([]byte, d.Width)) }

// Next returns the cut just above key.
func (d *Domain) Next(key string) Cut {
	if d.Width == 0 {
		return Cut{Key: key + "\x00"}
	}
	b := []byte(key)
	for i := len(b) - 1; i >= 0; i-- {
		if b[i]++; b[i] != 0 {
			return Cut{Key: string(b)}
		}
	}
	return End
}

// Ordinary returns the cuts around every key but those of NaN.
func (d *Domain) Ordinary() (from, to Cut) {
	if d.Class == FloatClass {
		return d.firstFloat(math.Inf(-1), false), d.firstFloat(math.Inf(1), true)
	}
	return Cut{Key: d.Least()}, End
}

// AppendKey appends the key of a value as Arrow lays it out.
func (d *Domain) AppendKey(dst, value []byte) []byte {
	dst = append(dst, value...)
	if d.Class == BytesClass {
		return dst
	}
	key := dst[len(dst)-len(value):]
	slices.Reverse(key)
	switch {
	case d.Class == FloatClass && key[0] >= 0x80:
		invert(key)
	case d.Class != UnsignedClass:
		key[0] ^= 0x80
	}
	return dst
}

// ValueOf undoes AppendKey.
func (d *Domain) ValueOf(key string) []byte {
	value := []byte(key)
	switch {
	case d.Class == BytesClass:
		return value
	case d.Class == FloatClass && value[0] < 0x80:
		invert(value)
	case d.Class != UnsignedClass:
		value[0] ^= 0x80
	}
	slices.Reverse(value)
	return value
}

func invert(b []byte) {
	for i := range b {
		b[i] = ^b[i]
	}
}

// Bias is what an integer's key adds to it.
func (d *Domain) Bias() *big.Int {
	if d.Class == UnsignedClass {
		return new(big.Int)
	}
	return new(big.Int).Lsh(big.NewInt(1), uint(8*d.Width-1))
}

// FirstInteger returns the cut below the first integer that is at least n, and
// whether n itself is in the domain.
func (d *Domain) FirstInteger(n *big.Int) (Cut, bool) {
	key := d.Bias()
	switch key.Add(key, n); {
	case key.Sign() < 0:
		return Cut{Key: d.Least()}, false
	case key.BitLen() > 8*d.Width:
		return End, false
	}
	return Cut{Key: string(key.FillBytes(make([]byte, d.Width)))}, true
}

// firstFloat returns the cut below the first float that is at least f, or that
// is above it. Searching by value takes care of the zeros and of rounding.
func (d *Domain) firstFloat(f float64, above bool) Cut {
	sign := uint64(1) << (8*d.Width - 1)
	infinity := [...]uint64{2: 0x7c00, 4: 0x7f80 << 16, 8: 0x7ff0 << 48}[d.Width]
	lo, hi := sign-1-infinity, sign+infinity+1
	for lo < hi {
		mid := lo + (hi-lo)/2
		value := d.FloatValue(mid ^ sign)
		if mid < sign {
			value = -d.FloatValue(sign - 1 - mid)
		}
		if value > f || value == f && !above {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return Cut{Key: string(new(big.Int).SetUint64(lo).FillBytes(make([]byte, d.Width)))}
}

// FloatValue returns the float of the domain's width that has these bits.
func (d *Domain) FloatValue(bits uint64) float64 {
	switch d.Width {
	case 2:
		return expr.HalfValue(uint16(bits))
	case 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// NaNKey returns the key of a NaN. A set has all of those or none.
func (d *Domain) NaNKey() []byte { return bytes.Repeat([]byte{0xff}, d.Width) }

// ArrayOf returns a value, as Arrow lays it out, as one row in Go's memory.
func (d *Domain) ArrayOf(value []byte) arrow.Array {
	if _, varies := d.DataType.(arrow.BinaryDataType); varies {
		builder := array.NewBuilder(memory.NewGoAllocator(), d.DataType)
		builder.(interface{ AppendString(string) }).AppendString(string(value))
		return builder.NewArray()
	}
	buffer := memory.NewResizableBuffer(memory.NewGoAllocator())
	buffer.Resize(len(value))
	copy(buffer.Bytes(), value)
	return array.MakeFromData(array.NewData(d.DataType, 1, []*memory.Buffer{nil, buffer}, nil, 0, 0))
}

// DomainName returns text that two nodes share if a filter means the same on both.
func DomainName(node *schema.Node) string {
	if _, nested := node.Layout.(arrow.NestedType); nested {
		return fmt.Sprint("nested", node.IsList(), node.Layout.ID() == arrow.MAP)
	}
	return fmt.Sprint(node.Layout, isUUID(node))
}
