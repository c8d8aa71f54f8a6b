package durability

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Files are the contents of a data folder, by name. Methods return changed copies,
// which share the bytes that are the same.
type Files map[string][]byte

// ReadFiles reads a folder, leaving out its lock and any folders inside it.
func ReadFiles(t testing.TB, dir string) Files {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	files := Files{}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && name != "lock" {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
			must(t, err)
		}
	}
	return files
}

// Write makes a folder hold these files and nothing else, and returns it.
func (f Files) Write(t testing.TB, dir string) string {
	t.Helper()
	must(t, os.RemoveAll(dir))
	must(t, os.Mkdir(dir, 0o700))
	for name, data := range f {
		must(t, os.WriteFile(filepath.Join(dir, name), data, 0o600))
	}
	return dir
}

// Equal reports whether both have the same files with the same bytes.
func (f Files) Equal(other Files) bool { return maps.EqualFunc(f, other, bytes.Equal) }

// Segments returns the names of the log's files, in order.
func (f Files) Segments() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !strings.HasPrefix(name, "log-") })
}

// With replaces a file.
func (f Files) With(name string, data []byte) Files {
	f = maps.Clone(f)
	f[name] = data
	return f
}

// Without removes a file.
func (f Files) Without(name string) Files {
	f = maps.Clone(f)
	delete(f, name)
	return f
}

// Flipped inverts a byte of a file.
func (f Files) Flipped(name string, offset int) Files {
	data := bytes.Clone(f[name])
	data[offset] ^= 0xff
	return f.With(name, data)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
