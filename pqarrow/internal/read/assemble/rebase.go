package assemble

import (
	"time"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/internal/kernels/cast"
	"github.com/chevron/chevron/internal/kernels/vector"
	"github.com/chevron/chevron/pqarrow/internal/schema"
)

// rebased converts dates or timestamps from Spark's legacy calendar.
func rebased[T int32 | int64](calendar *schema.LegacyCalendar, tick time.Duration) conversion {
	perSecond, seconds := max(int64(time.Second/tick), 1), max(int64(tick/time.Second), 1)
	instantOf := func(value T) int64 { return schema.FloorDivide(int64(value), perSecond) * seconds }
	return func(dst, src []byte) error {
		out := cast.Slice[T](dst[:copy(dst, src)])
		if len(out) == 0 {
			return nil
		}
		if earliest, _ := vector.MinMax(out); instantOf(earliest) >= calendar.UnchangedFrom() {
			return nil
		}
		for i, value := range out {
			shift, err := calendar.Shift(instantOf(value))
			if err != nil {
				return err
			}
			out[i] = value + T(shift/seconds*perSecond)
			if out[i] < value != (shift < 0) {
				return fault.Unsupported("the timestamp %d leaves its unit's range when it is rebased: choose another with %v", value, fault.Option("OpenOptions.Int96Unit"))
			}
		}
		return nil
	}
}
