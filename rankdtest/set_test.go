package rankdtest_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
)

func TestScoresSurviveALostLeader(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for a real election")
	}
	t.Parallel()
	set := rankdtest.StartSet(t)
	client := redis.NewFailoverClient(&redis.FailoverOptions{MasterName: "rankd", SentinelAddrs: set.Addrs(), MaxRetries: 20})
	defer client.Close()

	client.ZAdd(t.Context(), "scores", redis.Z{Score: 5, Member: "ann"})
	lost := set.FailLeader()

	if score, err := client.ZScore(t.Context(), "scores", "ann").Result(); score != 5 {
		t.Errorf("the score is %v: %v", score, err)
	}
	if set.Leader() == lost {
		t.Error("the lost node still leads")
	}
}

func TestASetOutlastsOneFaultAfterAnother(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for several elections")
	}
	t.Parallel()
	set := rankdtest.StartSet(t)
	leader := func() *redis.Client {
		client := redis.NewClient(&redis.Options{Addr: set.Leader()})
		t.Cleanup(func() { client.Close() })
		return client
	}
	leader().Set(t.Context(), "key", 0, time.Hour)
	for _, fault := range []func(){func() { set.FailLeader() }, func() { set.Partition(set.Leader()) }, func() { set.FailLeader() }} {
		old := set.Leader()
		fault()
		if set.Leader() == old {
			t.Fatal("the leader has not changed")
		}
		leader().Incr(t.Context(), "key")
		set.Heal()
	}
	if got, err := leader().Get(t.Context(), "key").Result(); got != "3" {
		t.Errorf("the key is %q: %v", got, err)
	}
	set.Advance(2 * time.Hour)
	if n, err := leader().DBSize(t.Context()).Result(); n != 0 || err != nil {
		t.Errorf("%d keys are left: %v", n, err)
	}
}
