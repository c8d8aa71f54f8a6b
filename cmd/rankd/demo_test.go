package main

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// A runningDemo is a demo, and what its welcome says.
type runningDemo struct {
	*resptest.Client
	cmd         *exec.Cmd
	welcome     string
	suggestions []string // the arguments of each redis-cli line
}

func startDemo(t *testing.T, port, httpPort string) runningDemo {
	t.Helper()
	d := runningDemo{cmd: program(t.Context(), t, "demo", "--port", port, "--http-port", httpPort)}
	d.cmd.Dir, d.cmd.Stderr = t.TempDir(), t.Output()
	stdout, err := d.cmd.StdoutPipe()
	must(t, err)
	must(t, d.cmd.Start())
	t.Cleanup(func() { _ = d.cmd.Wait() })
	for lines := bufio.NewScanner(stdout); !strings.Contains(d.welcome, "Ctrl-C") && lines.Scan(); {
		d.welcome += lines.Text() + "\n"
		if args, ok := strings.CutPrefix(lines.Text(), "  redis-cli "); ok {
			d.suggestions = append(d.suggestions, args)
		}
	}
	if len(d.suggestions) != 6 {
		t.Fatalf("the demo printed:\n%s", d.welcome)
	}
	d.Client = resptest.Open(t, "127.0.0.1:"+strings.Fields(d.suggestions[0])[1], resptest.RESP2)
	return d
}

func TestDemoSuggestionsWork(t *testing.T) {
	cli, err := peer.Find(peer.Redis, "redis-cli")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	must(t, err)
	d := startDemo(t, "0", "0")
	const topFive = `^(\S+\n\d+\n){5}$`
	for i, want := range []string{`(?s)entries\n1\npost:\d+\n\d+\n.+\n3\npost:`, `^(\S+\n8\d[.\d]*\n){5}$`, `^1\n\d+\n5000\n`, topFive, topFive, topFive} {
		output, err := exec.CommandContext(t.Context(), cli, strings.Fields(d.suggestions[i])...).CombinedOutput()
		if err != nil || !regexp.MustCompile(want).Match(output) {
			t.Errorf("redis-cli %s: %v\n%s", d.suggestions[i], err, output)
		}
	}
}

func TestDemoLeavesOthersAlone(t *testing.T) {
	other := rankdtest.Start(t)
	_, taken, err := net.SplitHostPort(other.Addr())
	must(t, err)
	d := startDemo(t, taken, taken)
	expectMention(t, d.welcome, "generated")

	response, err := http.Get(regexp.MustCompile(`http://\S+`).FindString(d.welcome) + "healthz")
	must(t, err)
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != http.StatusOK {
		t.Errorf("the dashboard's port answers %s: %s", response.Status, body)
	}

	d.Prepare("DEL demo:tags")
	if d.Do("BZPOPMAX", "demo:tags", "0").Nil {
		t.Error("there is no live traffic")
	}
	d.Send("SHUTDOWN")
	must(t, d.cmd.Wait())

	if files, err := os.ReadDir(d.cmd.Dir); err != nil || len(files) > 0 {
		t.Errorf("the demo left %v (%v)", files, err)
	}
	if n := resptest.Open(t, other.Addr(), resptest.RESP2).Figure("total_connections_received"); n != 1 {
		t.Errorf("the other server had %v connections besides this one", n-1)
	}
}
