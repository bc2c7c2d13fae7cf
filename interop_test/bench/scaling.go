package main

import (
	"runtime"
	"slices"
)

// threadGain times one thread against two.
func (s *suite) threadGain() error {
	t := newTable("one thread and two", "file", "read on 1", "read on 2", "gain", "write on 1", "write on 2", "gain")
	defer t.print()
	defer runtime.GOMAXPROCS(s.threads)
	return s.eachFile(slices.Concat(usualFiles, awkwardFiles), func(name, path string) (err error) {
		var reads, writes [2]float64
		for i := range 2 {
			runtime.GOMAXPROCS(i + 1)
			if reads[i], writes[i], err = s.readAndWrite(name, path); err != nil {
				return err
			}
		}
		t.add(name, number(reads[0]), number(reads[1]), times(reads[0]/reads[1]),
			number(writes[0]), number(writes[1]), times(writes[0]/writes[1]))
		return nil
	})
}

// scaling times files against their twins of ten times the rows, row groups or columns.
func (s *suite) scaling() error {
	t := newTable("ten times as much", "of", "read", "read tenfold", "cost", "write", "write tenfold", "cost")
	defer t.print()
	return s.eachFile(growingFiles, func(name, small string) error {
		large, err := s.file(name + tenfold)
		if err != nil {
			return err
		}
		var reads, writes [2]float64
		for i, path := range []string{small, large} {
			if reads[i], writes[i], err = s.readAndWrite(name, path); err != nil {
				return err
			}
		}
		t.add(name, number(reads[0]), number(reads[1]), times(reads[1]/reads[0]),
			number(writes[0]), number(writes[1]), times(writes[1]/writes[0]))
		return nil
	})
}

func (s *suite) readAndWrite(name, path string) (readMillis, writeMillis float64, err error) {
	read, err := s.measure(chevronRead(path, declared))
	if err != nil {
		return 0, 0, err
	}
	write, err := s.timeWrite(chevron, name, path)
	return read.Millis, write.Millis, err
}
