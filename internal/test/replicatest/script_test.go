package replicatest

import (
	"testing"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestAFollowerGetsAScriptsEffects(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, follower := connect(t, set)
	_, subscriber := connect(t, set)
	subscriber.Prepare("SUBSCRIBE news")
	drawn := leader.Do("EVAL", "local n = math.random(1e9) redis.call('rpush', 'drawn', n) redis.call('publish', 'news', 'drawn') return tostring(n)", "0")
	subscriber.Expect(`["message" "news" "drawn"]`)
	follower.Check("EVAL return(redis.call('lindex','drawn',0)) 0", drawn.String())
	expectRefusal(t, follower, "EVAL redis.call('del','drawn') 0", "READONLY")
	if reply := follower.Do("EVAL", "#!lua\nreturn 1", "0"); reply.Type != resptest.Error {
		t.Errorf("a script that says it writes gave %v", reply)
	}

	follower.Prepare("CONFIG SET busy-reply-threshold 10")
	expectRefusal(t, follower, "EVAL while(true)do(type)(1)end 0", "the script was stopped")
}

func TestALeaderThatIsStuckInAScriptReloads(t *testing.T) {
	inParallel(t)
	set := rankdtest.StartSet(t)
	leader, _ := connect(t, set)
	leader.Prepare("CONFIG SET busy-reply-threshold 10", "SET key whole")
	leader.Send("EVAL redis.call('set','key','half')while(true)do(type)(1)end 0")
	expectClosed(t, leader)
	for _, addr := range set.Addrs() {
		await(t, resptest.Open(t, addr, resptest.RESP2), "GET key", `"whole"`)
	}
	resptest.Open(t, set.Leader(), resptest.RESP2).Check("GETSET key new", `"whole"`)
}
