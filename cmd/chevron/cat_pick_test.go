package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTail(t *testing.T) {
	hasIDs(t, "6 7 8", sample, "--tail", "3")
	hasIDs(t, "3 4", sample, "--tail", "2", "--where", "id < 5")
	hasIDs(t, allIDs, converted(t, sample, "planets.arrows"), "--tail", "100")
	hasIDs(t, "", sample, "--tail", "0")
	chevron(t, "cat", sample, "--tail", "1", "--limit", "1").fails(exitUsage, "--tail")
}

func TestSample(t *testing.T) {
	seen := map[string]int{}
	for seed := range 60 {
		args := []string{sample, "--sample", "2", "--seed", fmt.Sprint(seed), "--where", "id > 2 and id != 5"}
		ids := strings.Fields(idsIn(t, args...))
		if len(ids) != 2 || ids[0] >= ids[1] {
			t.Fatalf("the sample is %q", ids)
		}
		hasIDs(t, strings.Join(ids, " "), args...)
		seen[ids[0]]++
		seen[ids[1]]++
	}
	for _, id := range []string{"3", "4", "6", "7", "8"} {
		if seen[id] < 12 || len(seen) != 5 {
			t.Errorf("each of five rows should be in about 24 samples: %v", seen)
		}
	}
	hasIDs(t, allIDs, sample, "--sample", "9")
}

func TestATerminalShowsTheEndsOfALongTable(t *testing.T) {
	values := make([]string, 100)
	for i := range values {
		values[i] = fmt.Sprint("v", i)
	}
	path, terminal := textFile(t, "a", values...), session{terminal: true}
	table := func(parts ...[]string) string { return "a\n---\n" + strings.Join(slices.Concat(parts...), "\n") + "\n" }
	ends := table(values[:20], []string{"…"}, values[80:], []string{"100 rows, of which 40 are shown: --all or a pipe gives all"})
	terminal.run(t, "cat", path).prints(ends)
	terminal.run(t, "cat", path, "--where", "a != ''").prints(ends)
	terminal.run(t, "cat", converted(t, path, "a.arrows")).prints(ends)
	terminal.run(t, "cat", path, "--offset", "60").prints(table(values[60:]))
	terminal.run(t, "cat", path, "--all").prints(table(values))
	terminal.run(t, "cat", path, "--limit", "50").prints(table(values[:50]))
	chevron(t, "cat", path).prints(table(values))
}
