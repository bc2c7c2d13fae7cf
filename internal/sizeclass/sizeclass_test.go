package sizeclass

import "testing"

func TestABufferGoesToAClassThatItFills(t *testing.T) {
	for size := smallest; size < 1<<17; size++ {
		class, capacity := classOf(size)
		if capacity < size || capacity > size+size/4 {
			t.Fatalf("%d bytes get %d", size, capacity)
		}
		above, _ := classOf(size + 1)
		if fills := capacity == size; above != class && !fills || above != class+1 && fills {
			t.Fatalf("%d bytes are in class %d of %d bytes, and one more in class %d", size, class, capacity, above)
		}
	}
}

func TestAGrownBufferIsNotHandedOutBeyondItsEnd(t *testing.T) {
	var pool Pool
	for size := 1; size < 3000; size += 7 {
		given := make([]byte, size)
		pool.Put(given)
		for _, wanted := range []int{size + 1, size, size - size/5} {
			if got := pool.Get(wanted, nil); len(got) != wanted || &got[0] == &given[0] && cap(got) > size {
				t.Fatalf("asking for %d bytes gave %d of %d, after a buffer of %d came back", wanted, len(got), cap(got), size)
			}
		}
	}
}
