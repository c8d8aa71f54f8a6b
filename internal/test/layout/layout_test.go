package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/rankd/rankd"

var repository = os.DirFS("../../..")

// layers go from the top down. A package belongs to the layer of its nearest listed folder,
// and may import from that layer and those below.
var layers = [][]string{
	{"internal/test"},
	{".", "internal/tool", "internal/web"},
	{"internal/server"},
	{"internal/command", "internal/script"},
	{"internal/commit"},
	{"internal/state"},
	{"internal/keyspace"},
	{"internal/value"},
	{"period"},
	{"internal/base"},
}

// depth returns the index of a folder's layer, or -1 for an internal one that has none.
func depth(folder string) int {
	for ; folder != "internal"; folder = path.Dir(folder) {
		if i := slices.IndexFunc(layers, func(layer []string) bool { return slices.Contains(layer, folder) }); i >= 0 {
			return i
		}
	}
	return -1
}

func mayImport(importer, imported string) bool {
	return depth(importer) >= 0 && depth(importer) <= depth(imported)
}

func isProductFile(name string) bool {
	return strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go")
}

// importedFolders returns what a file imports of this module, whatever its build tags.
func importedFolders(t *testing.T, name string) (folders []string) {
	source, err := fs.ReadFile(repository, name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
	if err != nil {
		t.Fatal(err)
	}
	for _, spec := range file.Imports {
		if folder, isOurs := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`)+"/", module+"/"); isOurs {
			folders = append(folders, path.Clean(folder))
		}
	}
	return folders
}

func TestImportsPointDown(t *testing.T) {
	imports := 0
	err := fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && slices.Contains([]string{".git", "node_modules", "testdata"}, entry.Name()):
			return fs.SkipDir
		case !isProductFile(name):
			return nil
		case depth(path.Dir(name)) < 0:
			t.Errorf("%s is in no layer", name)
			return nil
		}
		for _, folder := range importedFolders(t, name) {
			imports++
			if !mayImport(path.Dir(name), folder) {
				t.Errorf("%s imports %s, which is not below it", name, folder)
			}
		}
		return nil
	})
	if err != nil || imports == 0 {
		t.Fatalf("found %d imports, with error %v", imports, err)
	}
}

func TestUpwardImportsAreRefused(t *testing.T) {
	for _, pair := range [][2]string{
		{"internal/base/dict", "period"},
		{"internal/value/board", "zset"},
		{"internal/value/board", "internal/keyspace"},
		{"internal/command", "internal/server/stats"},
		{"internal/server", "."},
		{"cmd/rankd", "internal/test/peer"},
		{"internal/unlisted", "internal/base/dict"},
	} {
		if mayImport(pair[0], pair[1]) {
			t.Errorf("%s may import %s", pair[0], pair[1])
		}
	}
}

func TestEmbeddingLinksNoKafkaClient(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", module, module+"/rankdtest", module+"/toplist").CombinedOutput()
	if err != nil || strings.Contains(string(linked), "franz-go") {
		t.Errorf("error %v, with these packages:\n%s", err, linked)
	}
}

func TestRootHoldsOnlyThePublicFace(t *testing.T) {
	names, err := fs.Glob(repository, "*.go")
	names = slices.DeleteFunc(names, func(name string) bool { return !isProductFile(name) })
	if want := []string{"options.go", "rankd.go"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("the root has %v, want %v (error %v)", names, want, err)
	}
}
