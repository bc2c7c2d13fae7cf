package assemble

import "github.com/chevron/chevron/internal/kernels/bitmap"

// readFlat adds a window of rows of a column without lists: a level is a row.
func (r *Reader) readFlat(d *draft) error {
	if err := r.seekFlat(d, r.wanted.Row()); err != nil {
		return err
	}
	span := d.affordable(r.values, min(r.left, windowSize))
	count, reach := r.wanted.Take(d.keep[:], span, d.wanted-d.rows)
	d.rows += count
	l, err := r.decodeFlat(d, reach)
	if err != nil {
		return err
	}
	if count != reach {
		l.keep = d.keep[:]
	}
	return r.add(d, l)
}

// decodeFlat decodes n levels, and marks in the draft those that have a value.
func (r *Reader) decodeFlat(d *draft, n int) (l levels, err error) {
	r.row, r.left, l.n = r.row+int64(n), r.left-n, n
	switch r.maxDef {
	case 0:
		l.values = n
		bitmap.Fill(d.present[:], 0, n, true)
	case 1:
		l.values, err = r.def.Bits(d.present[:], 0, n)
	default:
		l.def = d.def[:n]
		err = r.def.Decode(l.def)
		l.values = d.markPresent(l.def, r.maxDef)
	}
	return l, r.place(err)
}

// seekFlat moves to a row, in a loaded page. Pages before it are not loaded.
func (r *Reader) seekFlat(d *draft, row int64) error {
	err := r.takeShelved(row)
	if err == nil && !r.shelved {
		err = r.jump(row)
	}
	if err != nil {
		return err
	}
	for row-r.row >= int64(r.left) {
		if r.left > 0 && r.chunk.Sequential() {
			if err := r.skipFlat(d, r.left); err != nil {
				return err
			}
		}
		r.row, r.left = r.row+int64(r.left), 0
		found, err := r.next()
		if err != nil {
			return err
		}
		if !found {
			return r.errShort()
		}
		r.left = r.page.NumValues
		if row-r.row < int64(r.left) || r.chunk.Sequential() {
			if err := r.load(); err != nil {
				return err
			}
		}
	}
	return r.skipFlat(d, int(row-r.row))
}

// skipFlat passes over n rows of the loaded page.
func (r *Reader) skipFlat(d *draft, n int) error {
	if n == 0 {
		return nil
	}
	values := 0
	for ; n > 0; n -= windowSize {
		l, err := r.decodeFlat(d, min(n, windowSize))
		if err != nil {
			return err
		}
		values += l.values
	}
	return r.place(r.values.skip(values))
}
