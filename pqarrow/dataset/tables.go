package dataset

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/chevron/chevron/internal/fault"
	"github.com/chevron/chevron/pqarrow/store"
)

// A tableFormat keeps a log that says which of its folder's files count. Without
// the log, a reader gets deleted rows, and a writer breaks the table.
type tableFormat struct {
	name string
	// logFolder is in the table's root, and logFile matches a name in it.
	logFolder string
	logFile   *regexp.Regexp
}

var (
	delta   = &tableFormat{"a Delta table", "_delta_log", regexp.MustCompile(`.`)}
	hudi    = &tableFormat{"a Hudi table", ".hoodie", regexp.MustCompile(`.`)}
	iceberg = &tableFormat{"an Iceberg table", "metadata", regexp.MustCompile(`^(v\d+|\d+-[[:xdigit:]-]+)(\.gz)?\.metadata\.json(\.gz)?$`)}

	tableFormats = []*tableFormat{delta, hudi, iceberg}
)

// hudiPartitionFile begins the name of a file in each partition of a Hudi table.
const hudiPartitionFile = ".hoodie_partition_metadata"

// A table is a folder that a format manages.
type table struct {
	format *tableFormat
	folder string // empty, or ends in a slash
}

// refusal names the option that takes the files all the same.
func (t *table) refusal(harm string, option fault.Option) error {
	return fault.Unsupported("%s belongs to %s, whose log says which files count: %s. If the raw files are wanted, set %s",
		cmp.Or(t.folder, "./"), t.format.name, harm, option)
}

func isLogFolder(folder string) bool {
	return slices.ContainsFunc(tableFormats, func(f *tableFormat) bool { return path.Base(folder) == f.logFolder })
}

// tableMarkedBy returns the table that a file shows to be there, or nil.
func tableMarkedBy(name string) *table {
	folder, base := path.Split(name)
	if strings.HasPrefix(base, hudiPartitionFile) {
		return &table{hudi, folder}
	}
	root, inner := path.Split(strings.TrimSuffix(folder, "/"))
	for _, f := range tableFormats {
		if inner == f.logFolder && f.logFile.MatchString(base) {
			return &table{f, root}
		}
	}
	return nil
}

// findTable returns a table that the listed folder or one of its files is in, or nil.
func (l *listing) findTable(ctx context.Context, s store.Store) (*table, error) {
	for _, folder := range slices.Sorted(maps.Keys(l.tables)) {
		next, _ := slices.BinarySearchFunc(l.files, folder, func(f *file, name string) int { return strings.Compare(f.Name, name) })
		if len(folder) <= len(l.folder) || next < len(l.files) && strings.HasPrefix(l.files[next].Name, folder) {
			return l.tables[folder], nil
		}
	}
	for _, t := range l.candidates(s) {
		// A folder above may well be closed to the caller, which is no fault of this one.
		entries, _ := s.List(ctx, t.folder+t.format.logFolder, func(string) bool { return false })
		if slices.ContainsFunc(entries, func(e store.Entry) bool { return tableMarkedBy(e.Name) != nil }) {
			return t, nil
		}
	}
	return nil, ctx.Err()
}

// candidates returns the tables that the listing did not reach, but that its files
// could be in: those above its folder and, locally, above where links to folders lead.
func (l *listing) candidates(s store.Store) (all []*table) {
	if s != orLocal(nil) {
		return tablesAbove(l.folder)
	}
	seen := map[table]bool{}
	for _, folder := range append(l.linkedFolders(), l.folder) {
		for _, spelling := range spellings(folder) {
			for _, t := range tablesAbove(asFolder(filepath.ToSlash(spelling))) {
				if !seen[*t] {
					seen[*t], all = true, append(all, t)
				}
			}
		}
	}
	return all
}

// spellings returns a local folder's name in full, so that those above it show: as
// given, and where its links lead. A link may lead into a table or out of one.
func spellings(folder string) []string {
	full, err := filepath.Abs(folder)
	if err != nil {
		return []string{folder}
	}
	target, _ := filepath.EvalSymlinks(full) // empty for a folder that is not there
	return []string{full, target}
}

// linkedFolders returns the local folders on the way to the files that are symbolic links.
func (l *listing) linkedFolders() (links []string) {
	seen := map[string]bool{}
	for _, f := range l.files {
		for folder := path.Dir(f.Name); len(folder) > len(l.folder) && folder != "." && !seen[folder]; folder = path.Dir(folder) {
			seen[folder] = true
			if info, err := os.Lstat(folder); err == nil && info.Mode()&fs.ModeSymlink != 0 {
				links = append(links, folder)
			}
		}
	}
	return links
}

// deltaFolder matches the folders of changes, and the random ones that stand for
// partitions in a table that maps its columns.
var deltaFolder = regexp.MustCompile(`^(_change_data|[[:alnum:]]{2})$`)

// tablesAbove returns the tables that a folder could be part of, by its name. Each
// costs a request, so most folders have none.
func tablesAbove(folder string) (candidates []*table) {
	inPartitions := true
	for {
		parent, level := path.Split(strings.TrimSuffix(folder, "/"))
		if level == "" || level == ".." {
			return candidates
		}
		isPartition := strings.Contains(level, "=")
		switch {
		case level == "data":
			candidates = append(candidates, &table{iceberg, parent})
		case !inPartitions:
		case isPartition && !strings.Contains(path.Base(parent), "="):
			candidates = append(candidates, &table{delta, parent}, &table{hudi, parent})
		case deltaFolder.MatchString(level):
			candidates = append(candidates, &table{delta, parent})
		}
		folder, inPartitions = parent, inPartitions && isPartition
	}
}
