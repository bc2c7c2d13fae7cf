package encode

import (
	"slices"
	"testing"

	"github.com/chevron/chevron/pqarrow/internal/write/shred"
)

func TestLeavesGoInTheFilesOrderUnlessOneWouldEndLate(t *testing.T) {
	for _, test := range []struct {
		threads int
		weights []int64
		want    []int
	}{
		{1, []int64{1, 2, 100}, []int{0, 1, 2}},
		{2, []int64{10, 20, 30, 20, 10}, []int{0, 1, 2, 3, 4}},
		{2, []int64{10, 10, 10, 10, 25}, []int{0, 1, 4, 2, 3}},
		{2, []int64{1, 2, 100}, []int{2, 0, 1}},
		{8, []int64{10, 20, 30, 40}, []int{3, 2, 1, 0}},
	} {
		c := call{Writer: &Writer{}, threads: test.threads}
		for i := range test.weights {
			c.columns = append(c.columns, &Column{Column: &shred.Column{Field: i}})
		}
		if got := c.schedule(&rowGroup{weights: test.weights}); !slices.Equal(got, test.want) {
			t.Errorf("%d threads, weights %v: got %v, want %v", test.threads, test.weights, got, test.want)
		}
	}
}
