package dataset

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/atomicfile"
	"github.com/chevron/chevron/pqarrow/internal/budget"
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
	folder     string
	files      []*file // by name
	empty      []*file
	unfinished []*file           // the hidden files of local uploads
	tables     map[string]*table // by folder
}

// list finds the files below a folder that a glob takes. An empty file is no Parquet
// file: it marks a folder, or a task that had no rows.
func list(ctx context.Context, s store.Store, folder string, g glob) (*listing, error) {
	entries, err := g.candidates(ctx, s, folder)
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
		case ok && atomicfile.IsTemporary(path.Base(e.Name)) && !taken:
			if inside, _ := g.follow(parentOf(below), true); inside {
				l.unfinished = append(l.unfinished, &file{Entry: e, base: len(folder)})
			}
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

// candidates returns the files below a folder that g may take, and those that show
// whether they belong to a table.
func (g glob) candidates(ctx context.Context, s store.Store, folder string) ([]store.Entry, error) {
	bucket, ok := s.(store.PrefixLister)
	if !ok || g.literalPrefix() == "" {
		return s.List(ctx, folder, func(inner string) bool {
			_, deeper := g.follow(strings.TrimPrefix(inner, folder), true)
			return deeper || isLogFolder(inner)
		})
	}
	entries, err := bucket.ListPrefix(ctx, folder+g.literalPrefix())
	if err != nil || len(entries) == 0 {
		return nil, err
	}
	marks := []string{hudiPartitionFile}
	for _, format := range tableFormats {
		marks = append(marks, format.logFolder+"/")
	}
	found := make([][]store.Entry, len(marks))
	err = budget.Each(ctx, len(marks), len(marks), func(i int) (err error) {
		found[i], err = bucket.ListPrefix(ctx, folder+marks[i])
		found[i] = slices.DeleteFunc(found[i], func(e store.Entry) bool { return strings.HasPrefix(e.Name, folder+g.literalPrefix()) })
		if errors.Is(err, fs.ErrPermission) {
			return nil // the caller may be allowed the glob's names alone
		}
		return err
	})
	return append(entries, slices.Concat(found...)...), err
}

// literalPrefix returns the text with which every name that g takes begins.
func (g glob) literalPrefix() string {
	if len(g) == 0 {
		return ""
	}
	return g[0][:strings.IndexAny(g[0], wildcards+`\`)]
}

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
