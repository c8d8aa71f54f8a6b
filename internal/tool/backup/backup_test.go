package backup

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/base/freeport"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/internal/tool/migrate"
	"github.com/rankd/rankd/internal/tool/transfer"
	"github.com/rankd/rankd/rankdtest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func backUp(t *testing.T, dir string, addrs ...string) (Result, error) {
	t.Helper()
	nodes, err := transfer.Endpoint{URL: "redis://" + strings.Join(addrs, ",")}.Nodes()
	must(t, err)
	return Run(t.Context(), nodes, dir)
}

// awaitReply waits for a follower to have a write.
func awaitReply(t *testing.T, addr, line, want string) {
	t.Helper()
	c := resptest.Open(t, addr, resptest.RESP2)
	for deadline := time.Now().Add(10 * time.Second); c.Do(resptest.Words(line)...).String() != want && time.Now().Before(deadline); {
		time.Sleep(5 * time.Millisecond)
	}
	c.Check(line, want)
}

func TestAnyNodeOfASetGivesTheSeedOfAnother(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for real elections")
	}
	set := rankdtest.StartSet(t)
	resptest.Open(t, set.Leader(), resptest.RESP2).Prepare("RANK.CREATE hot", "RANK.ADD hot ann 5")
	var dir string
	for _, addr := range set.Addrs() {
		awaitReply(t, addr, "ZSCORE hot ann", `"5"`)
		dir = t.TempDir()
		made, err := backUp(t, dir, addr)
		if err != nil || made.Addr != addr || made.Items != 1 {
			t.Fatalf("got %+v and %v from %s", made, err, addr)
		}
	}

	client, err := transfer.Connect(t.Context(), transfer.Endpoint{URL: "redis://" + set.Addrs()[1]})
	must(t, err)
	defer client.Close()
	_, err = migrate.Restore(t.Context(), dir, "hot", client.Client, migrate.RestoreOptions{As: "again"})
	must(t, err)
	for _, addr := range set.Addrs() {
		awaitReply(t, addr, "ZSCORE again ann", `"5"`)
	}

	var peers []string
	var nodes []rankd.Options
	for _, folder := range []string{dir, t.TempDir(), t.TempDir()} {
		addr, err := freeport.Next()
		must(t, err)
		peers, nodes = append(peers, addr.String()), append(nodes, rankd.Options{Dir: folder, Port: int(addr.Port()), Advertise: addr.String()})
	}
	var servers []*rankd.Server
	for _, options := range nodes {
		options.Peers = peers
		server, err := rankd.Start(options)
		must(t, err)
		t.Cleanup(func() { _ = server.Close() })
		servers = append(servers, server)
	}
	// A node that has none of a set's data is passed over.
	if made, err := backUp(t, t.TempDir(), peers[1], set.Leader()); err != nil || made.Addr != set.Leader() {
		t.Errorf("got %+v and %v", made, err)
	}
	must(t, servers[0].InitReplicas())
	awaitReply(t, peers[2], "ZSCORE hot ann", `"5"`)
}

// relay passes on one connection, and has spoil take over the replies after so many bytes.
func relay(t *testing.T, addr string, after int64, spoil func(to io.Writer, from io.Reader)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	server, err := net.Dial("tcp", addr)
	must(t, err)
	go func() {
		defer listener.Close()
		defer server.Close()
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		go func() {
			_, _ = io.Copy(server, client)
			_ = server.Close()
		}()
		_, _ = io.CopyN(client, server, after)
		spoil(client, server)
	}()
	return listener.Addr().String()
}

func TestABackupThatGoesWrongLeavesNothing(t *testing.T) {
	for want, spoil := range map[string]func(io.Writer, io.Reader){
		"broke off": func(io.Writer, io.Reader) {},
		"damaged": func(to io.Writer, from io.Reader) {
			_, _ = io.CopyN(io.Discard, from, 1)
			_, _ = io.Copy(to, io.MultiReader(strings.NewReader("?"), from))
		},
	} {
		addr, parent := rankdtest.Start(t).Addr(), t.TempDir()
		resptest.Open(t, addr, resptest.RESP2).Do("SET", "long", strings.Repeat("x", 1<<20))
		_, err := backUp(t, filepath.Join(parent, "backup"), relay(t, addr, 700_000, spoil))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if left, _ := os.ReadDir(parent); len(left) > 0 {
			t.Errorf("%v is left", left)
		}
	}
}
