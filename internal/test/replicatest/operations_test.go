package replicatest

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/server"
	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestASingleServerGrowsIntoASet(t *testing.T) {
	inParallel(t)
	nodes := newNodes(t, 3)
	fill(nodes[0], "old")
	for _, n := range form(t, start(nodes...)) {
		n.client().Check("GET key", `"old"`)
	}
}

func TestAWholeSetRestarts(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 3)...))
	nodes[0].client().Prepare("RANK.CREATE hot", "RANK.ADD hot ann 5 ID one", "SAVE", "RANK.ADD hot ann 2 ID two")
	for _, n := range nodes {
		n.stop()
	}
	leader := awaitLeader(t, start(nodes...)...)[0].client()
	leader.Check("RANK.ADD hot ann 5 ID one", ":0")
	leader.Check("RANK.ADD hot ann 2 ID two", ":0")
	leader.Check("ZSCORE hot@all ann", `"7"`)
}

func TestARemovedNodeComesBackOnlyByAdd(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 3)...))
	leader, removed := nodes[0].client(), nodes[2]
	leader.Prepare("REPLICAS REMOVE "+removed.Addr(), "SET key later")
	removed.stop()
	start(removed)
	await(t, removed.client(), "GET key", "-MASTERDOWN")
	expectRefusal(t, removed.client(), "SAVE", "MASTERDOWN")
	awaitField(t, leader, "replica_members", "2")

	leader.Prepare("REPLICAS ADD " + removed.Addr())
	await(t, removed.client(), "GET key", `"later"`)
}

func TestAMemberMovesToAnotherAddress(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 3)...))
	leader, moved, oldAddr := nodes[0].client(), newNodes(t, 1)[0], nodes[2].Addr()
	nodes[2].stop()
	awaitField(t, leader, "connected_slaves", "1")
	moved.Dir = nodes[2].Dir
	start(moved)
	expectRefusal(t, leader, "REPLICAS ADD "+moved.Addr(), "a member under another address")
	expectRefusal(t, leader, "REPLICAS REMOVE "+nodes[1].Addr(), "no majority") // which lasts for some of its campaigns
	if connected := leader.Info()["connected_slaves"]; connected != "1" {
		t.Errorf("%s followers count as answering", connected)
	}

	leader.Prepare("REPLICAS REMOVE "+oldAddr, "REPLICAS ADD "+moved.Addr(), "SET key later")
	await(t, moved.client(), "GET key", `"later"`)
}

func TestANodeOutOfTouchMakesNoBackup(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 2)...))
	nodes[0].stop()
	nodes[1].stop()
	client := start(nodes[1])[0].client()
	for _, line := range []string{"GET key", "SAVE", "BGSAVE"} {
		expectRefusal(t, client, line, "MASTERDOWN")
	}
	client.Send("SHUTDOWN SAVE")
	expectClosed(t, client)
}

func TestAFollowersSnapshotIsABackup(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 2)...))
	nodes[0].client().Prepare("SET key saved")
	follower := nodes[1].client()
	await(t, follower, "GET key", `"saved"`)
	follower.Prepare("SAVE")
	backup, err := os.ReadFile(filepath.Join(nodes[1].Dir, "snapshot.db"))
	must(t, err)

	restore := func() *node {
		n := newNodes(t, 1)[0]
		must(t, os.WriteFile(filepath.Join(n.Dir, "snapshot.db"), backup, 0o600))
		return n
	}
	single, err := rankd.Start(restore().alone())
	must(t, err)
	defer single.Close()
	resptest.Open(t, single.Addr(), resptest.RESP2).Check("GET key", `"saved"`)

	founder := form(t, start(restore()))[0].client()
	founder.Check("GET key", `"saved"`)
	for _, id := range []string{"replica_set_id", "replica_node_id"} {
		if founder.Info()[id] == follower.Info()[id] {
			t.Errorf("%s has come from the backup", id)
		}
	}
}

func TestASurvivorBecomesASetThatTheOldCannotOverwrite(t *testing.T) {
	inParallel(t)
	nodes := form(t, start(newNodes(t, 3)...))
	survivor, old := nodes[2], nodes[:2]
	nodes[0].client().Prepare("SET key kept", "WAIT 2 0")
	survivor.stop()
	_, err := server.Recover(survivor.Dir, slog.New(slog.DiscardHandler))
	must(t, err)
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	must(t, err)
	t.Cleanup(func() { must(t, log.Close()) })
	survivor.Logger = slog.New(slog.NewTextHandler(log, nil))
	client := awaitLeader(t, start(survivor)...)[0].client()

	awaitLeader(t, old...)[0].client().Prepare("SET key overwritten")
	fresh := start(newNodes(t, 1)...)[0]
	client.Prepare("REPLICAS ADD " + fresh.Addr())
	client.Check("GET key", `"kept"`)
	await(t, fresh.client(), "GET key", `"kept"`)
	failover.Eventually(t, "warning of the old set", func() error {
		text, err := os.ReadFile(log.Name())
		if !strings.Contains(string(text), "keep the old members stopped") || strings.Contains(string(text), "empty folder") {
			return errors.Join(err, errors.New(string(text)))
		}
		return nil
	})
}

func (n *node) fetch(path string, status int) string {
	n.t.Helper()
	request, err := http.NewRequest(http.MethodGet, "http://"+n.HTTPAddr()+path, nil)
	must(n.t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(n.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		n.t.Errorf("%s: got %s, %v and %.200s; want status %d", path, response.Status, err, body, status)
	}
	return string(body)
}

func TestHTTPTellsOfTheSet(t *testing.T) {
	inParallel(t)
	nodes := start(newNodes(t, 2)...)
	nodes[0].fetch("/leader", http.StatusServiceUnavailable)
	for _, path := range []string{"/api/keys", "/api/key?key=z", "/api/ranking?key=z", "/api/member?key=z&member=a", "/api/export?key=z"} {
		if body := nodes[0].fetch(path, http.StatusServiceUnavailable); !strings.Contains(body, "rankd replicas init") {
			t.Errorf("before init, %s says %s", path, body)
		}
	}

	form(t, nodes)
	leader, follower := nodes[0], nodes[1]
	leader.client().Prepare("ZADD z 1 a")
	await(t, follower.client(), "ZCARD z", ":1")
	leader.fetch("/leader", http.StatusOK)
	follower.fetch("/leader", http.StatusServiceUnavailable)
	follower.fetch("/healthz", http.StatusOK)
	follower.fetch("/api/ranking?key=z", http.StatusOK)

	leaders, followers := leader.fetch("/metrics", http.StatusOK), follower.fetch("/metrics", http.StatusOK)
	for pattern, text := range map[string]string{
		`is_leader 1`: leaders, `voters 2`: leaders, `follower_up\{addr="` + follower.Addr() + `".*\} 1`: leaders, `follower_lag_entries\{.*\} \d+`: leaders,
		`is_leader 0`: followers, `has_leader 1`: followers, `serving 1`: followers, `term [1-9]\d*`: followers,
	} {
		if !regexp.MustCompile(`(?m)^rankd_replica_` + pattern + `$`).MatchString(text) {
			t.Errorf("no metric matches %s", pattern)
		}
	}
}
