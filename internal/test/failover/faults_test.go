//go:build unix

package failover

import (
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestKilledLeader(t *testing.T) {
	underLoad(t, func(set *Set, load *Load) {
		for range 2 {
			leader := set.Leader()
			leader.Kill()
			load.AwaitProgress()
			leader.Restart()
			set.AwaitHealthy()
		}
	})
}

func TestPausedLeaderServesNoStaleRead(t *testing.T) {
	underLoad(t, func(set *Set, load *Load) {
		leader, readers := connectToLeader(t, set, "SET", "fence", "old")
		leader.Pause()
		set.Do("SET", "fence", "new")
		load.AwaitProgress()

		// The reads wait in its sockets, and race with the news of its successor.
		for _, conn := range readers {
			_ = conn.Send(resptest.Command{"GET", "fence"}) // an election may have closed it
		}
		leader.Resume()
		for _, conn := range readers {
			reply, err := conn.Receive()
			if err == nil && reply.Type != resptest.Error && reply.Text != "new" {
				t.Errorf("the old leader answered %v after its successor had acknowledged a write", reply)
			}
		}
	})
}

// connectToLeader returns connections on which one node has taken a write. They are owed
// linearizable reads, as those to a follower are not.
func connectToLeader(t *testing.T, set *Set, write ...string) (leader *Node, conns []*resptest.Conn) {
	const count = 16
	Eventually(t, "connecting to the leader", func() error {
		leader, conns = set.Leader(), nil
		for range count {
			conn, err := leader.Dial()
			if err != nil {
				return err
			}
			t.Cleanup(func() { conn.Close() })
			_, err = do(conn, write...)
			if err != nil {
				return err
			}
			conns = append(conns, conn)
		}
		return nil
	})
	return leader, conns
}

func TestWipedNodeRejoinsUnderANewID(t *testing.T) {
	underLoad(t, func(set *Set, load *Load) {
		wiped := set.Leader()
		before, err := wiped.Status()
		check(t, err)
		wiped.Wipe()
		wiped.Restart()
		set.AwaitHealthy()
		after, err := set.Leader().Status()
		check(t, err)
		if slices.ContainsFunc(after.Members, func(m Member) bool { return m.ID == before.ID }) {
			t.Errorf("the old ID %s is still among %v", before.ID, after.Members)
		}

		// Now no write commits without it.
		other := set.Nodes[(slices.Index(set.Nodes, wiped)+1)%len(set.Nodes)]
		other.Kill()
		load.AwaitProgress()
		other.Restart()
	})
}

func TestRollingRestart(t *testing.T) {
	underLoad(t, func(set *Set, load *Load) {
		for _, n := range set.Nodes {
			n.Terminate()
			load.AwaitProgress()
			n.Restart()
			set.AwaitHealthy()
		}
	})
}

// underLoad injects faults into a set with a million members, TLS and passwords, while events
// are written. Then it checks the events, and the nodes' folders.
func underLoad(t *testing.T, inject func(*Set, *Load)) {
	const members, writers = 1_000_000, 16
	options := Options{
		Program: Build(t), Password: "open-sesame", AdminPassword: "skeleton-key", Certificate: new(peertest.NewCertificate(t)),
	}
	set := Start(t, options)
	fillBoard(set, members)
	load := set.StartLoad(writers, SendWith(t, redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "rankd", SentinelAddrs: set.Addrs(), Password: options.Password, SentinelPassword: options.Password,
		TLSConfig: options.Certificate.Client, ReadTimeout: time.Second, DialTimeout: time.Second,
	})))

	inject(set, load)

	load.AwaitProgress()
	load.Verify(members)
	checkDigests(t, set, options.Program)
}

func fillBoard(set *Set, members int) {
	const perCommand = 10_000
	set.Do("RANK.CREATE", Board, "PERIOD", "all")
	for first := 0; first < members; first += perCommand {
		command := []string{"RANK.SET", Board + "@all"}
		for i := first; i < first+perCommand; i++ {
			command = append(command, "player-"+strconv.Itoa(i), strconv.Itoa(i))
		}
		set.Do(command...)
	}
	set.AwaitHealthy()
}

var digestLine = regexp.MustCompile(`(?m)^Digest: .+$`)

// checkDigests tries more than once, since even an idle set writes: the time once a minute, and
// an entry at each election. A folder may have been caught without the last of those.
func checkDigests(t *testing.T, set *Set, program string) {
	const attempts, commitIndexLag = 3, 2 * time.Second
	for attempt := 1; ; attempt++ {
		time.Sleep(commitIndexLag)
		for _, n := range set.Nodes {
			n.Kill()
		}
		var digests []string
		for _, n := range set.Nodes {
			report, err := exec.CommandContext(t.Context(), program, "check", n.Dir()).CombinedOutput()
			if err != nil || !digestLine.Match(report) {
				t.Fatalf("checking the folder of %s: %v\n%s", n.Addr, err, report)
			}
			digests = append(digests, string(digestLine.Find(report)))
		}
		if len(slices.Compact(slices.Clone(digests))) == 1 {
			return
		}
		t.Logf("the folders have %q", digests)
		if attempt == attempts {
			t.Fatal("the folders differ")
		}
		for _, n := range set.Nodes {
			n.Restart()
		}
		set.AwaitHealthy()
	}
}
