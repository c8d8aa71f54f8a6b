//go:build !race

package clienttest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

// A library is a client in another language, with its programs in testdata.
type library struct {
	scenario, failover string
	interpreter        func(testing.TB) string
	probe              []string // arguments that fail if the library is missing
}

var nodeRedis = library{"node-redis.js", "failover-node-redis.js", onPath("node"), []string{"-e", "require.resolve('redis')"}}

var libraries = []library{
	nodeRedis,
	{"ioredis.js", "failover-ioredis.js", onPath("node"), []string{"-e", "require.resolve('ioredis')"}},
	{"redis_py.py", "failover_redis_py.py", python, []string{"-c", "import redis"}},
	{"phpredis.php", "failover-phpredis.php", onPath("php"), []string{"--ri", "redis"}},
	{"redis_rb.rb", "failover_redis_rb.rb", onPath("ruby"), []string{"-e", "require 'redis'"}},
}

func onPath(name string) func(testing.TB) string {
	return func(t testing.TB) string { return peertest.Program(t, name) }
}

func python(t testing.TB) string { return peertest.Pinned(t, "python", "python") }

// require returns the interpreter for one of the library's programs, or skips as [peertest.Require] does.
func (l library) require(t *testing.T, program string) (interpreter string) {
	interpreter = l.interpreter(t)
	_, err := output(command(t, interpreter, l.probe...))
	peertest.Require(t, err)
	// Go's cache of test results notices only the files that Go itself looks at.
	must(os.Stat(filepath.Join(programDir, program)))(t)
	return interpreter
}

func TestOtherLanguages(t *testing.T) {
	for _, library := range libraries {
		t.Run(library.scenario, func(t *testing.T) {
			t.Parallel()
			interpreter := library.require(t, library.scenario)
			checkScenario(t, func(t *testing.T, server endpoint) []byte {
				args := []string{library.scenario, server.url()}
				if server.caFile != "" {
					args = append(args, server.caFile)
				}
				return []byte(must(output(command(t, interpreter, args...)))(t))
			})
		})
	}
}

// redis-py caches only if HELLO names the server as "redis".
func TestRedisPyCachesOnTheClient(t *testing.T) {
	const program = "redis_py_cache.py"
	must(os.Stat(filepath.Join(programDir, program)))(t)
	got := must(output(command(t, python(t), program, serve(t, rankd.Options{}).url())))(t)
	if want := "[b'ann'] 1\n[b'ann'] 1\n[b'bob'] 2\n"; got != want {
		t.Errorf("got leaders and reads %q, want %q", got, want)
	}
}

// command prepares a program that is killed if it hangs or outlives its test.
func command(t *testing.T, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), resptest.Patience)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir = programDir
	cmd.WaitDelay = resptest.Patience // a forked child may keep the output open
	return cmd
}

// output runs a program and returns what it printed. A warning counts as a failure:
// that is how clients tell of a command that they had to do without.
func output(cmd *exec.Cmd) (string, error) {
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%v: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	if stderr.Len() > 0 {
		return "", fmt.Errorf("%v warned:\n%s", cmd, &stderr)
	}
	return stdout.String(), nil
}

// start runs a program until the test ends.
func start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	check(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // being killed is the usual end
}
