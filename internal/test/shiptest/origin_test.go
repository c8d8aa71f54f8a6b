//go:build shipping && linux

package shiptest

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const (
	module  = "github.com/rankd/rankd"
	version = "v0.0.1-shiptest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A shell is a folder to run programs in, and additions to their environment.
type shell struct {
	t   *testing.T
	dir string
	env []string
}

// run requires a program to succeed, and returns its output.
func (s shell) run(program string, args ...string) string {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = s.dir, s.t.Output()
	cmd.Env = append(cmd.Environ(), s.env...)
	output, err := cmd.Output()
	if err != nil {
		s.t.Fatalf("%s: %v\n%s", cmd, err, output)
	}
	return strings.TrimSpace(string(output))
}

// gitEnv shuts out the user's settings, and every remote that is not a folder.
var gitEnv = []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file"}

// newOrigin returns the path of a bare repository whose tag holds the working tree.
func newOrigin(t *testing.T) string {
	t.Helper()
	origin := t.TempDir()
	shell{t, origin, gitEnv}.run("git", "init", "--quiet", "--bare", "--initial-branch=main")
	tree := shell{t, "../../..", append([]string{"GIT_DIR=" + origin, "GIT_WORK_TREE=.", "GIT_INDEX_FILE=" + filepath.Join(origin, "index")}, gitEnv...)}
	tree.run("git", "add", "--all")
	tree.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Release")
	tree.run("git", "tag", version)
	return origin
}

func clone(t *testing.T, origin string) shell {
	t.Helper()
	s := shell{t, t.TempDir(), gitEnv}
	s.run("git", "clone", "--quiet", origin, ".")
	return s
}

// newUser returns an empty folder where Go gets rankd from the origin, and the
// other modules from this machine's cache. It has a module cache of its own, so
// that the made-up version does not outlive the test.
func newUser(t *testing.T, origin string) shell {
	t.Helper()
	checkout := clone(t, origin)
	checkout.run("go", "mod", "tidy") // fetches all that a build of rankd can need
	return shell{t, t.TempDir(), append([]string{
		"GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://" + origin + ".insteadOf",
		"GIT_CONFIG_VALUE_0=https://" + module,
		"GONOPROXY=github.com/rankd",
		"GOPROXY=file://" + checkout.run("go", "env", "GOMODCACHE") + "/cache/download",
		"GOSUMDB=off", // the cache was verified as it was filled
		"GOMODCACHE=" + t.TempDir(),
		"GOFLAGS=-modcacherw -trimpath", // a cache that can be removed, and builds that can be reused
		"GOWORK=off",
	}, gitEnv...)}
}
