//go:build !race

package clienttest

import (
	"bufio"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

// The keys of [serveSample].
var sampleKeys = []string{"hot", "likes", "motto", "profile:ann", "profile:bob", "scores", "visits"}

// serveSample starts a server with keys of every type, and returns a connection to it.
func serveSample(t *testing.T) (endpoint, *resptest.Client) {
	server := serve(t, rankd.Options{})
	client := resptest.Open(t, server.addr, resptest.RESP2)
	client.Prepare(
		"RANK.CREATE hot", "RANK.ADD hot ann 5",
		"SADD likes ann bob cy",
		"SET motto onwards", "SET visits 5 EX 3600",
		"HSET profile:ann name Ann country se", "HSET profile:bob name Bob",
	)
	scores := []string{"ZADD", "scores"}
	for i := range 5000 {
		scores = append(scores, fmt.Sprint(i), fmt.Sprint("player", i))
	}
	client.Do(scores...)
	return server, client
}

func redisCLI(t *testing.T, server endpoint, args ...string) *exec.Cmd {
	return command(t, peertest.Pinned(t, peer.Redis, "redis-cli"), append([]string{"-u", "redis://" + server.addr}, args...)...)
}

func expectLines(t *testing.T, text string, want ...string) {
	t.Helper()
	for _, line := range want {
		if !strings.Contains("\n"+text, "\n"+line+"\n") {
			t.Errorf("no line %q in:\n%s", line, text)
		}
	}
}

func TestCLIScan(t *testing.T) {
	server, _ := serveSample(t)
	for pattern, want := range map[string][]string{"*": sampleKeys, "profile:*": {"profile:ann", "profile:bob"}} {
		got := strings.Fields(must(output(redisCLI(t, server, "--scan", "--count", "2", "--pattern", pattern)))(t))
		slices.Sort(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("keys that match %s (-want +got):\n%s", pattern, diff)
		}
	}
}

func TestCLIBigKeys(t *testing.T) {
	server, _ := serveSample(t)
	expectLines(t, must(output(redisCLI(t, server, "--bigkeys")))(t),
		fmt.Sprintf("Sampled %d keys in the keyspace!", len(sampleKeys)),
		`Biggest string found "motto" has 7 bytes`,
		`Biggest   hash found "profile:ann" has 2 fields`,
		`Biggest    set found "likes" has 3 members`,
		`Biggest   zset found "scores" has 5000 members`,
		"2 zsets with 5001 members (28.57% of keys, avg size 2500.50)",
	)
}

func TestCLIMemKeys(t *testing.T) {
	server, client := serveSample(t)
	usage := func(key string) string {
		return strings.TrimPrefix(client.Do("MEMORY", "USAGE", key).String(), ":")
	}
	expectLines(t, must(output(redisCLI(t, server, "--memkeys")))(t),
		fmt.Sprintf("Sampled %d keys in the keyspace!", len(sampleKeys)),
		`Biggest    set found "likes" has `+usage("likes")+" bytes",
		`Biggest   zset found "scores" has `+usage("scores")+" bytes",
	)
}

func TestCLIPipe(t *testing.T) {
	server, client := serveSample(t)
	cli := redisCLI(t, server, "--pipe")
	cli.Stdin = strings.NewReader(strings.Repeat("*2\r\n$4\r\nINCR\r\n$6\r\nvisits\r\nRANK.ADD hot ann 1\r\n", 10_000))
	expectLines(t, must(output(cli))(t), "errors: 0, replies: 20000")
	client.Check("GET visits", `"10005"`)
	client.Check("ZSCORE hot ann", `"10005"`)
}

func TestCLIStat(t *testing.T) {
	server, _ := serveSample(t)
	cli := redisCLI(t, server, "--stat", "-i", "0.01")
	lines := bufio.NewScanner(must(cli.StdoutPipe())(t))
	start(t, cli)
	for range 4 { // two headings, and a row before the first that has a rate
		if !lines.Scan() {
			t.Fatalf("the output ended early (error %v)", lines.Err())
		}
	}

	type row struct{ Keys, Clients, Blocked, NewRequests, Connections int }
	var (
		got      row
		memory   float64
		unit     string
		requests int
	)
	must(fmt.Sscanf(lines.Text(), "%d %f%s %d %d %d (+%d) %d",
		&got.Keys, &memory, &unit, &got.Clients, &got.Blocked, &requests, &got.NewRequests, &got.Connections))(t)
	want := row{Keys: len(sampleKeys), Clients: 2, NewRequests: 1, Connections: 2}
	if got != want || memory <= 0 {
		t.Errorf("row %q: got %+v, want %+v and some memory", lines.Text(), got, want)
	}
}

func TestCLIAccess(t *testing.T) {
	forEachAccess(t, func(t *testing.T, server endpoint) {
		var args []string
		if server.password != "" {
			args = append(args, "--no-auth-warning", "--pass", server.password)
		}
		if server.caFile != "" {
			args = append(args, "--tls", "--cacert", server.caFile)
		}
		expectLines(t, must(output(redisCLI(t, server, append(args, "INCRBY", "visits", "5")...)))(t), "5")
	})
}
