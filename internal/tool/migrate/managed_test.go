package migrate

import (
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer"
)

func TestDisabledCommandsAreDoneWithout(t *testing.T) {
	var renamed []string
	for command := range strings.FieldsSeq("MEMORY TIME CONFIG DEBUG CLIENT OBJECT DUMP RESTORE MIGRATE EVAL ROLE") {
		renamed = append(renamed, "--rename-command", command, "hidden-"+command)
	}
	for name, start := range map[string]func(*testing.T) *end{
		"renamed": func(t *testing.T) *end { return startPeer(t, peer.Redis, renamed...) },
		"forbidden": func(t *testing.T) *end {
			e := startPeer(t, peer.Redis)
			e.Prepare("ACL SETUSER default -memory -time")
			return e
		},
	} {
		t.Run(name, func(t *testing.T) {
			from, to, back := start(t), startRankd(t, 0), start(t)
			from.fill("ZADD", "large")
			from.Do("SET", "long", strings.Repeat("a", pieceBytes+1))
			from.Do("SET", "empty", "")
			from.Prepare("SET text a EX 9000", "HSET hash a 1", "SADD set a b", "ZADD sorted 1 a")
			expectCount(t, expectRun(t, from, to, Options{}, reported{}), Copied, 7)
			expectCount(t, expectRun(t, to, back, Options{}, reported{}), Copied, 7)
			back.Check("ZCARD large", ":12000")
			back.Check("HGET hash a", `"1"`)
			if left := back.client.TTL(t.Context(), "text").Val().Seconds(); left < 8900 || left > 9000 {
				t.Errorf("the copy has %v seconds left", left)
			}
		})
	}
}

func TestInfoCannotBeDoneWithout(t *testing.T) {
	expectFailure(t, startPeer(t, peer.Redis, "--rename-command", "INFO", "hidden"), startRankd(t, 0), "the source: INFO is needed")
}

func TestReplicaMustHaveItsMaster(t *testing.T) {
	const lost = "lost the link to its master"
	// The link drops after each of these exchanges with the replica, or else before the run.
	for name, test := range map[string]struct {
		n       int
		command string
	}{"before": {}, "listing": {1, "SCAN"}, "copying": {1, "PTTL"}, "verifying": {2, "PTTL"}, "listing again": {2, "SCAN"}} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && test.n > 0 {
				t.Skip("waits for replication")
			}
			t.Parallel()
			master := startPeer(t, peer.Redis, "--repl-diskless-sync-delay", "0")
			replica, to := startPeer(t, peer.Redis), startRankd(t, 0)
			replica.Prepare("REPLICAOF " + strings.Replace(master.addr, ":", " ", 1))
			master.Prepare("SET k 1")
			master.Check("WAIT 1 0", ":1")
			expectCount(t, expectRun(t, replica, to, Options{DryRun: true}, reported{}), WouldCopy, 1)

			dropLink := func() {
				master.Prepare("ACL SETUSER default -psync -sync")
				replica.Prepare("CLIENT KILL TYPE master")
			}
			if test.n == 0 {
				dropLink()
			}
			replica.after(test.n, test.command, dropLink)
			expectFailure(t, replica, to, lost)
			if test.n == 0 {
				to.expectKeys()
			}

			replica.Prepare("REPLICAOF NO ONE")
			expectRun(t, replica, to, Options{}, reported{})
			to.expectKeys("k")
		})
	}
}
