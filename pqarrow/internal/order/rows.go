package order

import (
	"bytes"
	"cmp"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
)

// Rows are the keys of fewer than 2³¹ rows, as a list of digits. They are valid for as
// long as their arrays are.
type Rows struct {
	digits []digit
	n      int
}

// A digit is a part of a key: whether it is null, one of its words, or its bytes.
type digit struct {
	word  func(row int) uint64
	bytes func(row int) []byte
	// null marks the rows that lack the digit. An earlier digit has set them apart.
	null   func(row int) bool
	invert uint64 // all ones to descend
}

// Rows returns the keys of n rows, each of whose columns may be in several chunks.
func (o Order) Rows(chunksOf func(column int) []arrow.Array, n int) *Rows {
	r := &Rows{n: n}
	for _, key := range o {
		r.addKey(key, chunksOf(key.Path[0]))
	}
	return r
}

func (r *Rows) addKey(key Key, chunks []arrow.Array) {
	v := key.valuesOf(chunks[0])
	// Ranks pay where entries repeat, and are dear to compare.
	if a, ok := chunks[0].(*array.Dictionary); ok && len(chunks) == 1 && len(v.words) != 1 && a.Dictionary().Len() < r.n {
		v.words, v.bytes, v.nested = []func(int) uint64{ranksOf(a, key)}, nil, nil
	}
	if len(chunks) > 1 || v.nested != nil {
		r.digits = append(r.digits, digit{bytes: encodeAll(key, chunks, r.n)})
		return
	}
	if v.null != nil {
		r.digits = append(r.digits, digit{word: func(row int) uint64 { return oneIf(v.null(row) != key.NullsFirst) }})
	}
	invert := oneIf(key.Descending) * math.MaxUint64
	for _, word := range v.words {
		r.digits = append(r.digits, digit{word: word, null: v.null, invert: invert})
	}
	if v.bytes != nil {
		r.digits = append(r.digits, digit{bytes: v.bytes, null: v.null, invert: invert})
	}
}

// ranksOf sorts a dictionary's entries, so that its rows compare as one word.
func ranksOf(a *array.Dictionary, key Key) func(row int) uint64 {
	entries := &Rows{n: a.Dictionary().Len()}
	entries.addKey(Key{Path: key.Path, Floats: key.Floats}, []arrow.Array{a.Dictionary()})
	sorted, ranks := entries.Sort(nil), make([]uint32, entries.n)
	for i := 1; i < len(sorted); i++ {
		ranks[sorted[i]] = ranks[sorted[i-1]] + uint32(oneIf(entries.compare(int(sorted[i-1]), int(sorted[i])) != 0))
	}
	index := indicesOf(a)
	return func(row int) uint64 { return uint64(ranks[index(row)]) }
}

func encodeAll(key Key, chunks []arrow.Array, n int) func(row int) []byte {
	var all []byte
	starts := make([]int, 1, n+1)
	for _, chunk := range chunks {
		encode := key.encoder(key.valuesOf(chunk))
		for row := range chunk.Len() {
			all = encode(all, row)
			starts = append(starts, len(all))
		}
	}
	return func(row int) []byte { return all[starts[row]:starts[row+1]] }
}

func (r *Rows) compare(i, j int) (sign int) {
	for k := range r.digits {
		d := &r.digits[k]
		switch {
		case d.null != nil && d.null(i):
		case d.word != nil:
			sign = cmp.Compare(d.word(i), d.word(j))
		default:
			sign = bytes.Compare(d.bytes(i), d.bytes(j))
		}
		if sign != 0 && d.invert != 0 {
			return -sign
		} else if sign != 0 {
			return sign
		}
	}
	return 0
}

// NextDescent returns the first row after one that belongs before the row above it, or
// else the number of rows.
func (r *Rows) NextDescent(after int) int {
	row := after + 1
	for row < r.n && r.compare(row-1, row) <= 0 {
		row++
	}
	return min(row, r.n)
}
