package atomicfile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

// MkdirAll makes a folder and those above it so that they outlast a loss of power.
func MkdirAll(t Tree, name string) error {
	var missing []string
	for folder := name; folder != "" && folder != parentOf(folder); folder = parentOf(folder) {
		if _, err := t.Stat(folder); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, folder)
	}
	err := t.MkdirAll(name, 0o777)
	for _, folder := range missing {
		if err == nil {
			err = syncParent(t, folder)
		}
	}
	return err
}

// Remove removes a file or an empty folder so that no loss of power brings it back.
func Remove(t Tree, name string) error {
	if err := t.Remove(name); err != nil {
		return err
	}
	return syncParent(t, name)
}

// parentOf does not clean the name: "link/.." is not ".".
func parentOf(name string) string {
	parent, _ := filepath.Split(strings.TrimRightFunc(name, func(r rune) bool { return r == '/' || r == filepath.Separator }))
	return parent
}

// syncParent puts a name's entry in its folder on the disk. Windows, some file systems
// and a folder that may be written but not read offer no way to.
func syncParent(t Tree, name string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := t.OpenFile(cmp.Or(parentOf(name), "."), os.O_RDONLY, 0)
	if err == nil {
		err = errors.Join(folder.Sync(), folder.Close())
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}
