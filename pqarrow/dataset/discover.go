package dataset

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/pqarrow/store"
)

func orLocal(s store.Store) store.Store {
	if s == nil {
		return store.Dir("")
	}
	return s
}

// storeName spells a local path with slashes, and the top folder as a store does.
func storeName(s store.Store, name string) string {
	if s == orLocal(nil) {
		name = filepath.ToSlash(name)
	}
	for name == "." || strings.HasPrefix(name, "./") {
		name = strings.TrimLeft(name[1:], "/")
	}
	return name
}

// asFolder returns the prefix of the names below a folder.
func asFolder(name string) string {
	if name == "" || strings.HasSuffix(name, "/") {
		return name
	}
	return name + "/"
}

const wildcards = "*?["

func isGlob(name string) bool { return strings.ContainsAny(name, wildcards) }

// discover lists name as a folder or, if there is none, as a glob.
func discover(ctx context.Context, s store.Store, name string) (*listing, error) {
	found, err := list(ctx, s, asFolder(name), nil)
	if err == nil && len(found.files) > 0 || !isGlob(name) {
		return found, err
	}
	folder, _ := path.Split(name[:strings.IndexAny(name, wildcards)])
	g := glob(strings.Split(strings.TrimSuffix(name[len(folder):], "/"), "/"))
	for _, part := range g {
		if _, err := path.Match(part, ""); err != nil {
			return nil, fmt.Errorf("glob %q: %w", name, err)
		}
	}
	return list(ctx, s, folder, g)
}

// A listing is what was found below a folder.
type listing struct {
	folder string
	files  []*file // by name
	empty  []*file
	tables map[string]*table // by folder
}

// list finds the files below a folder that a glob takes. An empty file is no Parquet
// file: it marks a folder, or a task that had no rows.
func list(ctx context.Context, s store.Store, folder string, g glob) (*listing, error) {
	entries, err := s.List(ctx, folder, func(inner string) bool {
		_, deeper := g.follow(strings.TrimPrefix(inner, folder), true)
		return deeper || isLogFolder(inner)
	})
	if err != nil {
		return nil, err
	}
	l := &listing{folder: folder, tables: map[string]*table{}}
	for _, e := range entries {
		if t := tableMarkedBy(e.Name); t != nil {
			l.tables[t.folder] = t
		}
		below, ok := strings.CutPrefix(e.Name, folder)
		switch taken, _ := g.follow(below, false); {
		case !ok || !taken || strings.HasSuffix(e.Name, "/"):
		case e.Size == 0:
			l.empty = append(l.empty, &file{Entry: e, base: len(folder)})
		default:
			l.files = append(l.files, &file{Entry: e, base: len(folder)})
		}
	}
	slices.SortFunc(l.files, func(a, b *file) int { return strings.Compare(a.Name, b.Name) })
	return l, nil
}

// A glob is a pattern for each level. It takes what it matches and all that is
// visible below that, so the empty glob takes every visible file.
type glob []string

// follow reports whether g takes a name, and whether it may take one below it.
func (g glob) follow(name string, isFolder bool) (taken, deeper bool) {
	// at[i] says that the levels so far can be matched by g[:i].
	at := make([]bool, len(g)+1)
	at[0] = true
	g.skipStars(at)
	levels := strings.Split(name, "/")
	for i, level := range levels {
		visible := !hidden(level, isFolder || i < len(levels)-1)
		next := make([]bool, len(at))
		next[len(g)] = at[len(g)] && visible
		for j, pattern := range g {
			if !at[j] || !visible && !hidden(pattern, false) {
				continue
			}
			matches, _ := path.Match(pattern, level) // checked by discover
			next[j] = next[j] || pattern == "**"
			next[j+1] = next[j+1] || matches
		}
		at = next
		g.skipStars(at)
	}
	return at[len(g)], slices.Contains(at, true)
}

// skipStars lets "**" stand for no level at all.
func (g glob) skipStars(at []bool) {
	for i, pattern := range g {
		at[i+1] = at[i+1] || at[i] && pattern == "**"
	}
}

// hidden reports whether a name is one that writers give to what is not data. A
// partition's key may begin with "_".
func hidden(name string, isFolder bool) bool {
	if strings.HasPrefix(name, "_") {
		return !isFolder || !strings.Contains(name, "=")
	}
	return strings.HasPrefix(name, ".") || !isFolder && (strings.HasSuffix(name, ".crc") || strings.HasSuffix(name, "_$folder$"))
}
