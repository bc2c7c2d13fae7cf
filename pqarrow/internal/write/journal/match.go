package journal

import (
	"context"
	"errors"
	"hash/crc32"
	"io"

	"github.com/chevron/chevron/internal/fault"
)

// Match reads the file from its start, and drops the records from the first on whose
// bytes it lacks. It fails if that leaves none.
func (j *Journal) Match(ctx context.Context, file io.Reader) error {
	var size int64
	buffer := make([]byte, 256<<10)
	for i, r := range j.Records {
		if err := ctx.Err(); err != nil {
			return err
		}
		sum := crc32.New(castagnoli)
		n, err := io.CopyBuffer(sum, io.LimitReader(file, r.FileSize-size), buffer)
		size += n
		switch {
		case err != nil:
			return err
		case size == r.FileSize && sum.Sum32() == r.FileCRC:
			continue
		case i == 0:
			return fault.Format("the file does not begin as its journal says")
		case size < r.FileSize:
			err = fault.Format("the file ends at byte %d, and its journal has row group %d end at byte %d", size, i-1, r.FileSize)
		default:
			err = fault.Checksum("the bytes of row group %d are not those that the journal recorded", i-1)
		}
		j.Records, j.Damage = j.Records[:i], errors.Join(err, j.Damage)
		break
	}
	return nil
}
