package main

import (
	"fmt"
	"math"
	"slices"
)

const (
	chevron = "chevron"
	arrowGo = "arrow-go"
)

var (
	peers   = []string{"pyarrow", "polars", "duckdb"}
	engines = append([]string{chevron, arrowGo}, peers...)
)

// A comparison is one job's cases, each timed on several engines.
type comparison struct {
	job   string
	cases []timedCase
}

type timedCase struct {
	name    string
	timings map[string]timing // By engine.
}

// compare starts a comparison, which the chart will show.
func (s *suite) compare(job string) *comparison {
	c := &comparison{job: job}
	s.comparisons = append(s.comparisons, c)
	return c
}

// addCase times every engine back to back, so that a slow spell of the machine
// falls on all of them. An engine that lacks the job returns the zero timing.
func (s *suite) addCase(c *comparison, name string, run func(engine string) (timing, error)) error {
	timings := map[string]timing{}
	for _, engine := range engines {
		if !s.engines.has(engine) {
			continue
		}
		t, err := run(engine)
		if err != nil {
			return fmt.Errorf("%s: %w", engine, err)
		}
		if t == (timing{}) {
			continue
		}
		for other, earlier := range timings {
			if earlier.Rows != t.Rows {
				return fmt.Errorf("%s has %d rows, but %s has %d", engine, t.Rows, other, earlier.Rows)
			}
		}
		timings[engine] = t
	}
	c.cases = append(c.cases, timedCase{name, timings})
	return nil
}

// speedUp returns how many times as fast Chevron was as the fastest of the
// rivals, or NaN if either side did not run.
func (c timedCase) speedUp(rivals ...string) float64 {
	var millis []float64
	for _, rival := range rivals {
		if t, ok := c.timings[rival]; ok {
			millis = append(millis, t.Millis)
		}
	}
	ours, ok := c.timings[chevron]
	if !ok || len(millis) == 0 {
		return math.NaN()
	}
	return slices.Min(millis) / ours.Millis
}

// summary returns the geometric mean of the speed-ups, and the worst with its name.
func (c *comparison) summary(rivals ...string) (mean, worst string) {
	cases := slices.DeleteFunc(slices.Clone(c.cases), func(each timedCase) bool { return math.IsNaN(each.speedUp(rivals...)) })
	if len(cases) == 0 {
		return absent, absent
	}
	logSum, least := 0.0, cases[0]
	for _, each := range cases {
		logSum += math.Log(each.speedUp(rivals...))
		if each.speedUp(rivals...) < least.speedUp(rivals...) {
			least = each
		}
	}
	return times(math.Exp(logSum / float64(len(cases)))), times(least.speedUp(rivals...)) + " " + least.name
}

func (c *comparison) print() {
	t := newTable(c.job, slices.Concat([]string{"case"}, engines, []string{"over the fastest peer", "over arrow-go"})...)
	for _, each := range c.cases {
		row := []string{each.name}
		for _, engine := range engines {
			row = append(row, number(each.timings[engine].Millis))
		}
		t.add(append(row, times(each.speedUp(peers...)), times(each.speedUp(arrowGo)))...)
	}
	if len(c.cases) > 1 {
		blank := make([]string, len(engines))
		peerMean, peerWorst := c.summary(peers...)
		goMean, goWorst := c.summary(arrowGo)
		t.add(slices.Concat([]string{"geometric mean"}, blank, []string{peerMean, goMean})...)
		t.add(slices.Concat([]string{"worst"}, blank, []string{peerWorst, goWorst})...)
	}
	t.print()
}

func (c *comparison) printSizes() {
	t := newTable("size written, in MiB", slices.Concat([]string{"case"}, engines, []string{"of pyarrow's"})...)
	for _, each := range c.cases {
		row := []string{each.name}
		for _, engine := range engines {
			row = append(row, mebibytes(each.timings[engine].Bytes))
		}
		t.add(append(row, times(float64(each.timings[chevron].Bytes)/float64(each.timings["pyarrow"].Bytes)))...)
	}
	t.print()
}
