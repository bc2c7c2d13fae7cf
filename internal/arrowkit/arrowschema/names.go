package arrowschema

import (
	"fmt"
	"unicode/utf8"
)

// ValidName returns a name as UTF-8, which Arrow demands: each byte that is not
// becomes %XX.
func ValidName(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	var valid []byte
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		if r == utf8.RuneError && size == 1 {
			valid = fmt.Appendf(valid, "%%%02X", name[0])
		} else {
			valid = append(valid, name[:size]...)
		}
		name = name[size:]
	}
	return string(valid)
}

// ValidNames applies [ValidName] to the names of some items, in place. Names that
// differed still do: one that would become another's gets a number, as in "%FF_2".
func ValidNames[T any](items []T, nameOf func(*T) *string) {
	var taken map[string]int // how many names have wanted each spelling
	changed := map[string]string{}
	for i := range items {
		name := nameOf(&items[i])
		if utf8.ValidString(*name) {
			continue
		}
		if taken == nil {
			taken = make(map[string]int, len(items))
			for j := range items {
				taken[*nameOf(&items[j])] = 1
			}
		}
		if changed[*name] == "" {
			wanted := ValidName(*name)
			free := wanted
			for taken[free] > 0 {
				taken[wanted]++
				free = fmt.Sprintf("%s_%d", wanted, taken[wanted])
			}
			changed[*name], taken[free] = free, 1
		}
		*name = changed[*name]
	}
}
