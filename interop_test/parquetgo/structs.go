package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/chevron/chevron/pqarrow/pqstruct"
)

type order struct {
	ID       int64     `parquet:"id"`
	Customer string    `parquet:"customer"`
	Country  string    `parquet:"country,dict"`
	Note     *string   `parquet:"note"`
	Discount *float64  `parquet:"discount"`
	Placed   time.Time `parquet:"placed,timestamp(microsecond)"`
	Items    []item    `parquet:"items,list"`
}

type item struct {
	SKU   string  `parquet:"sku"`
	Count int32   `parquet:"count"`
	Price float64 `parquet:"price"`
}

func newOrder(r *rand.Rand, row int) order {
	o := order{
		ID: int64(row), Customer: fmt.Sprintf("customer-%08x", r.Uint32()), Country: fmt.Sprint("country ", r.IntN(50)),
		Placed: time.UnixMicro(1.7e15 + int64(row)*1e6 + r.Int64N(1e6)).UTC(), Items: make([]item, r.IntN(5)),
	}
	if r.IntN(3) == 0 {
		o.Note = new(fmt.Sprint("leave it at door ", r.IntN(1e6)))
	}
	if r.IntN(2) == 0 {
		o.Discount = new(float64(r.IntN(50)) / 100)
	}
	for i := range o.Items {
		o.Items[i] = item{fmt.Sprintf("sku-%05d", r.IntN(5000)), 1 + r.Int32N(9), float64(r.IntN(1e5)) / 100}
	}
	return o
}

type reading struct {
	Time, Sequence int64
	Sensor, Status int32
	X, Y, Z        float64
	Heat, Moisture float32
}

func newReading(r *rand.Rand, row int) reading {
	return reading{1.7e12 + int64(row)*10, r.Int64(), r.Int32N(1000), r.Int32N(4), r.Float64(), r.NormFloat64(), r.ExpFloat64(), r.Float32(), r.Float32()}
}

type event struct {
	ID       int64
	Labels   map[string]string
	Counters map[string]int64
}

func newEvent(r *rand.Rand, row int) event {
	e := event{int64(row), map[string]string{}, map[string]int64{}}
	for range 1 + r.IntN(6) {
		e.Labels[fmt.Sprint("label", r.IntN(30))] = fmt.Sprint("value-", r.IntN(1000))
	}
	for range r.IntN(5) {
		e.Counters[fmt.Sprint("counter", r.IntN(10))] = r.Int64N(1e6)
	}
	return e
}

func timeStructs(s *settings) ([]comparison, error) {
	var all []comparison
	err := errors.Join(
		compare(s, &all, "orders", 500_000, newOrder),
		compare(s, &all, "flat numbers", 1_000_000, newReading),
		compare(s, &all, "maps", 200_000, newEvent))
	return all, err
}

// compare has both libraries write with Snappy, and both read each file.
func compare[T any](s *settings, all *[]comparison, name string, count int, newRow func(*rand.Rand, int) T) error {
	random, rows := rand.New(rand.NewPCG(uint64(s.seed), 0)), make([]T, max(int(float64(count)*s.scale), 1))
	for i := range rows {
		rows[i] = newRow(random, i)
	}
	add := func(work string, chevron, parquetGo func() error) error {
		ours, err := s.measure(chevron)
		theirs, theirErr := s.measure(parquetGo)
		*all = append(*all, comparison{name, work, ours, theirs})
		return errors.Join(err, theirErr)
	}
	ctx, ours, theirs := context.Background(), filepath.Join(s.dir, "chevron.parquet"), filepath.Join(s.dir, "parquet-go.parquet")
	err := add("write",
		func() error { return pqstruct.WriteFile(ctx, ours, rows, nil) },
		func() error { return parquet.WriteFile(theirs, rows, parquet.Compression(&parquet.Snappy)) })
	if err != nil {
		return err
	}
	if got, err := pqstruct.ReadFile[T](ctx, theirs, nil); err != nil || !reflect.DeepEqual(got, rows) {
		return errors.Join(fmt.Errorf("%s: Chevron does not read the rows that were written", name), err)
	}
	for _, file := range []struct{ work, path string }{{"read Chevron's file", ours}, {"read parquet-go's file", theirs}} {
		err = errors.Join(err, add(file.work,
			func() error { return failure(pqstruct.ReadFile[T](ctx, file.path, nil)) },
			func() error { return failure(parquet.ReadFile[T](file.path)) }))
	}
	return err
}

func failure[T any](_ T, err error) error { return err }
