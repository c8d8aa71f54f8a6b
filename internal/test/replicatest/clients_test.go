package replicatest

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/failover"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

const readOnly = "-READONLY You can't write against a read only replica."

// connect returns clients of the leader and of a follower that has caught up.
func connect(t *testing.T, set *rankdtest.Set) (leader, follower *resptest.Client) {
	follower = resptest.Open(t, followersOf(set)[0], resptest.RESP2)
	await(t, follower, "EXISTS nothing", ":0")
	return resptest.Open(t, set.Leader(), resptest.RESP2), follower
}

func followersOf(set *rankdtest.Set) []string {
	leader := set.Leader()
	return slices.DeleteFunc(set.Addrs(), func(addr string) bool { return addr == leader })
}

func TestAFollowerReadsAndRefusesWrites(t *testing.T) {
	inParallel(t)
	leader, follower := connect(t, rankdtest.StartSet(t))
	leader.Prepare("RANK.CREATE hot PERIOD day", "RANK.ADD hot ann 5 ID one", "ZADD z 1 a")
	await(t, follower, "ZCARD z", ":1")
	follower.Check("ZSCORE hot@day ann", `"5"`)
	for _, line := range []string{"ZADD z 2 b", "RANK.ADD hot ann 1", "BZPOPMIN z 0", "FLUSHALL", "PUBLISH news x", "EXPIRE z 1"} {
		follower.Check(line, readOnly)
	}
	follower.Prepare("MULTI")
	follower.Check("DEL z", readOnly)
	expectRefusal(t, follower, "EXEC", "EXECABORT")
	follower.Check("ZCARD z", ":1")
}

// After a failover, a pool may hold a connection to a node that now follows.
func TestATransactionOfGoRedisLeavesAFollower(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, _ := connect(t, set)
	var addr atomic.Value
	addr.Store(followersOf(set)[0])
	client := redis.NewClient(&redis.Options{Addr: set.Leader(), Dialer: func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr.Load().(string))
	}})
	defer client.Close()
	transact := func(command ...any) error {
		_, err := client.TxPipelined(t.Context(), func(tx redis.Pipeliner) error { return tx.Do(t.Context(), command...).Err() })
		return err
	}
	if err := transact("PING"); err != nil {
		t.Fatal(err)
	}

	addr.Store(set.Leader())
	if err := transact("INCR", "n"); !redis.IsExecAbortError(err) {
		t.Fatalf("the follower answered %v", err)
	}
	if err := transact("INCR", "n"); err != nil {
		t.Fatalf("the client stayed with the follower: %v", err)
	}
	leader.Check("GET n", `"1"`)
}

func TestNodesDescribeThemselvesInRedissWords(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, follower := connect(t, set)
	port := failover.Port(set.Leader())
	await(t, leader, "ROLE", `["master" :`)
	await(t, follower, "ROLE", fmt.Sprintf(`["slave" "127.0.0.1" :%s "connected" :`, port))
	for client, want := range map[*resptest.Client]map[string]string{
		leader:   {"role": "master", "connected_slaves": "2", "replica_leader": set.Leader(), "replica_members": "3"},
		follower: {"role": "slave", "master_port": port, "master_link_status": "up", "replica_leader": set.Leader()},
	} {
		info := client.Info()
		for field, value := range want {
			if info[field] != value {
				t.Errorf("INFO has %s:%s, want %s", field, info[field], value)
			}
		}
		client.Check("SENTINEL GET-MASTER-ADDR-BY-NAME rankd", fmt.Sprintf(`["127.0.0.1" "%s"]`, port))
		expectRefusal(t, client, "SENTINEL MASTER other", "No such master")
	}
	if hello := follower.Do("HELLO").String(); !strings.Contains(hello, `"role" "replica"`) {
		t.Errorf("a follower's HELLO is %s", hello)
	}
}

func TestWaitCountsTheFollowersThatHaveSynced(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, follower := connect(t, set)
	leader.Prepare("SET key 1")
	leader.Check("WAIT 2 0", ":2")
	leader.Check("WAITAOF 1 2 0", "[:1 :2]")
	expectRefusal(t, follower, "WAIT 1 0", "WAIT cannot be used with replica instances")
	expectRefusal(t, follower, "WAITAOF 0 1 0", "WAITAOF cannot be used with replica instances")

	set.Partition(followersOf(set)[0])
	leader.Prepare("SET key 2")
	leader.Check("WAIT 2 50", ":1")
	leader.Check("WAITAOF 1 2 50", "[:1 :1]")
}

func TestAFollowerSeesMessagesAndChanges(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, watcher := connect(t, set)
	_, subscriber := connect(t, set)
	tracker := resptest.Open(t, followersOf(set)[0], resptest.RESP3)
	subscriber.Prepare("SUBSCRIBE news")
	tracker.Prepare("CLIENT TRACKING ON", "GET key")
	watcher.Prepare("WATCH key")

	leader.Prepare("SET key 1", "PUBLISH news changed")
	subscriber.Expect(`["message" "news" "changed"]`)
	tracker.Expect(`>["invalidate" ["key"]]`)
	watcher.Prepare("MULTI", "GET key")
	watcher.Check("EXEC", "*-1")
}

func TestTheLeadersTimeReachesAFollower(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, follower := connect(t, set)
	leader.Prepare("RANK.CREATE hot PERIOD day", "RANK.ADD hot ann 5", "SET key 1 EX 60")
	await(t, follower, "DBSIZE", ":2")
	set.Advance(24 * time.Hour)
	await(t, follower, "DBSIZE", ":1")
	await(t, follower, "ZSCORE hot@day-1 ann", `"5"`)
	follower.Check("ZCARD hot@day", ":0")
}

func TestALeaderThatIsCutOffAnswersNothingFalse(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	old := set.Leader()
	writer, _ := connect(t, set)
	blocked, _ := connect(t, set)
	listener, _ := connect(t, set)
	writer.Prepare("SET key committed")
	blocked.Send("BZPOPMIN queue 0")
	listener.Prepare("SUBSCRIBE +switch-master")

	set.Partition(old)
	writer.Send("SET key doubtful", "GET key")
	for _, client := range []*resptest.Client{writer, blocked, listener} {
		expectClosed(t, client)
	}
	resptest.Open(t, set.Leader(), resptest.RESP2).Check("GET key", `"committed"`)

	stranded := resptest.Open(t, old, resptest.RESP2)
	await(t, stranded, "GET key", "-MASTERDOWN")
	expectRefusal(t, stranded, "SENTINEL GET-MASTER-ADDR-BY-NAME rankd", "MASTERDOWN")
	set.Heal()
	await(t, stranded, "GET key", `"committed"`)
}

func TestAFollowerOutOfTouchStopsServing(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, follower := connect(t, set)
	set.Partition(followersOf(set)[0])
	leader.Prepare("SET key new")
	await(t, follower, "GET key", "-MASTERDOWN")
	follower.Check("PING", "+PONG")
	set.Heal()
	await(t, follower, "GET key", `"new"`)
}

func TestEachNodeAnnouncesANewLeader(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	old, next := set.Leader(), followersOf(set)[0]
	var listeners []*resptest.Client
	for _, addr := range set.Addrs() {
		listener := resptest.Open(t, addr, resptest.RESP2)
		await(t, listener, "EXISTS nothing", ":0")
		listener.Prepare("SUBSCRIBE +switch-master")
		listeners = append(listeners, listener)
	}
	resptest.Open(t, old, resptest.RESP2).Send("REPLICAS TRANSFER " + next)
	for _, listener := range listeners {
		listener.Expect(fmt.Sprintf(`["message" "+switch-master" "rankd 127.0.0.1 %s 127.0.0.1 %s"]`, failover.Port(old), failover.Port(next)))
	}
}
