//go:build shipping && linux

package shiptest

import (
	"debug/buildinfo"
	"debug/elf"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestReleaseArchive(t *testing.T) {
	const platform = "linux/" + runtime.GOARCH
	const name = "rankd-" + version + "-linux-" + runtime.GOARCH
	origin := newOrigin(t)
	checkout := clone(t, origin)
	sums := checkout.run("scripts/release", platform)

	dist := shell{t: t, dir: filepath.Join(checkout.dir, "dist")}
	dist.run("sha256sum", "--check", "--strict", "SHA256SUMS")
	unpacked := t.TempDir()
	dist.run("tar", "--extract", "--file", name+".tar.gz", "--directory", unpacked)
	binary := filepath.Join(unpacked, name, "rankd")
	build := expectRankd(t, binary)

	executable, err := elf.Open(binary)
	must(t, err)
	defer executable.Close()
	if executable.Section(".interp") != nil {
		t.Error("the binary is not static")
	}
	files := []string{"README.md", "docs/boards.md", "systemd/rankd.service", "third-party-licences/go/LICENSE"}
	for _, dependency := range build.Deps {
		files = append(files, "third-party-licences/"+dependency.Path+"@"+dependency.Version)
	}
	for _, file := range files {
		_, err := os.Stat(filepath.Join(unpacked, name, file))
		must(t, err)
	}

	if again := clone(t, origin).run("sh", "-c", "umask 077 && scripts/release "+platform); again != sums {
		t.Errorf("one clone gave\n%s\nand another\n%s", sums, again)
	}
}

func TestGoInstall(t *testing.T) {
	user := newUser(t, newOrigin(t))
	user.env = append(user.env, "GOBIN="+user.dir, "CGO_ENABLED=0")
	user.run("go", "install", module+"/cmd/rankd@"+version)
	expectRankd(t, filepath.Join(user.dir, "rankd"))
}

// writeApp makes a folder a module that embeds rankd, given the flags of "go mod edit".
func (s shell) writeApp(requirement []string) {
	s.t.Helper()
	must(s.t, os.CopyFS(s.dir, os.DirFS("testdata/app")))
	s.run("go", "mod", "init", "example.com/app")
	s.run("go", append([]string{"mod", "edit"}, requirement...)...)
	s.run("go", "mod", "tidy")
}

func TestEmbedding(t *testing.T) {
	origin := newOrigin(t)
	fromClone := []string{"-require", module + "@v0.0.0", "-replace", module + "=" + clone(t, origin).dir}
	// An application needs only some of rankd's modules, and so may select earlier versions
	// of the rest. This puts those in the machine's cache too.
	shell{t, t.TempDir(), []string{"GOWORK=off"}}.writeApp(fromClone)

	for name, requirement := range map[string][]string{
		"by version":   {"-require", module + "@" + version},
		"from a clone": fromClone,
	} {
		t.Run(name, func(t *testing.T) {
			user := newUser(t, origin)
			user.writeApp(requirement)
			if output := user.run("go", "test", "-v", "-count=1"); !strings.Contains(output, "--- PASS: TestYesterday") {
				t.Errorf("the application's test did not run:\n%s", output)
			}
		})
	}
}

// expectRankd requires a binary to know its version, to have been built with the
// profile, and to serve a board that outlasts a crash. It returns how it was built.
func expectRankd(t *testing.T, binary string) *debug.BuildInfo {
	t.Helper()
	if got := (shell{t: t}).run(binary, "--version"); got != "rankd "+version {
		t.Errorf("the version is %q", got)
	}
	build, err := buildinfo.ReadFile(binary)
	must(t, err)
	if !slices.ContainsFunc(build.Settings, func(s debug.BuildSetting) bool { return s.Key == "-pgo" }) {
		t.Errorf("no profile guided the build:\n%s", build)
	}

	server, err := peer.Start(binary)
	must(t, err)
	t.Cleanup(func() { must(t, server.Stop()) })
	resptest.Open(t, server.Addr(), resptest.RESP2).Prepare(
		"RANK.CREATE hot ROLLING 7d TZ Asia/Shanghai", "RANK.ADD hot a 3", "RANK.ADD hot b 5")
	_, err = server.Restart()
	must(t, err)
	got := resptest.Open(t, server.Addr(), resptest.RESP2).Do("ZREVRANGE", "hot@7d", "0", "-1", "WITHSCORES")
	if !slices.Equal(got.Strings(), []string{"b", "5", "a", "3"}) {
		t.Errorf("the board reads %s", got)
	}
	return build
}
