package clienttest

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/redis/rueidis"

	"github.com/rankd/rankd/internal/test/failover"
)

// A sentinelClient connects in Sentinel mode, until the test ends.
type sentinelClient func(t *testing.T, nodes []string) failover.Sender

func TestGoClientsFollowTheLeader(t *testing.T) {
	rankd := failover.Build(t)
	for name, connect := range map[string]sentinelClient{"go-redis": goRedisSentinel, "rueidis": rueidisSentinel} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			checkSentinelClient(t, rankd, connect)
		})
	}
}

func goRedisSentinel(t *testing.T, nodes []string) failover.Sender {
	client := redis.NewFailoverClient(&redis.FailoverOptions{
		MasterName: "rankd", SentinelAddrs: nodes,
		Password: password, SentinelPassword: password,
	})
	return failover.SendWith(t, client)
}

func rueidisSentinel(t *testing.T, nodes []string) failover.Sender {
	var client rueidis.Client
	failover.Eventually(t, "connecting", func() (err error) {
		client, err = rueidis.NewClient(rueidis.ClientOption{
			InitAddress: nodes, Password: password,
			Sentinel: rueidis.SentinelOption{MasterSet: "rankd", Password: password},
		})
		return err
	})
	t.Cleanup(client.Close)
	return func(ctx context.Context, id string) error {
		return client.Do(ctx, client.B().Arbitrary(failover.Event(id)...).Build()).Error()
	}
}

func checkSentinelClient(t *testing.T, rankd string, connect sentinelClient) {
	options := failover.Options{Program: rankd, Password: password}
	set := startSet(t, options)
	checkFailovers(set, connect(t, set.Addrs()))

	// A node that is in no set answers as one that is cut off does.
	addr := failover.FreeAddr(t)
	failover.StartNode(t, options, addr, []string{addr})
	send := connect(t, append([]string{addr}, set.Addrs()...))
	failover.Eventually(t, "writing while the first node knows no leader", func() error { return send(t.Context(), "last") })
}

func startSet(t *testing.T, options failover.Options) *failover.Set {
	set := failover.Start(t, options)
	set.Do("RANK.CREATE", failover.Board)
	return set
}

// checkFailovers writes while a leader is killed, and while one hands over. It does both twice,
// since a client starts by asking the first node, which is also the first leader.
func checkFailovers(set *failover.Set, send failover.Sender) {
	load := set.StartLoad(1, send)
	for range 2 {
		killed := set.Leader()
		killed.Kill()
		load.AwaitProgress()
		killed.Restart()
		set.AwaitHealthy()

		set.HandOver()
		load.AwaitProgress()
	}
	load.Verify(0)
}

// rueidis takes +reboot as the leader's address, and panics at a short message on the others.
func TestClientsCannotPublishSentinelEvents(t *testing.T) {
	set := failover.Start(t, failover.Options{Program: failover.Build(t), Password: password})
	for _, channel := range []string{"+switch-master", "+reboot", "+sentinel", "+slave", "+sdown", "-sdown"} {
		failover.Eventually(t, "publishing on "+channel, func() error {
			_, err := set.Leader().Do("PUBLISH", channel, "hello")
			if err == nil {
				return errors.New("it was accepted")
			}
			if strings.HasPrefix(err.Error(), "ERR only a node may publish on "+channel) {
				return nil
			}
			return err
		})
	}
}
