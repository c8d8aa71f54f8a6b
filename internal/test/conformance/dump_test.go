package conformance

import (
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// restoreScript has $key for the payload of that key. No transcript can hold it, as each server has its own.
const restoreScript = `DUMP missing
RESTORE new 0 $string
GET new
PTTL new
RESTORE new 0 $hash
RESTORE new 0 $hash REPLACE
HGETALL new
RESTORE new 0 $list replace
LRANGE new 0 -1
RESTORE new 0 $set REPLACE REPLACE
SMISMEMBER new a b c
RESTORE new 0 $empty REPLACE
GET new
RESTORE new 0 $sparse REPLACE
GETRANGE new 99998 -1
RESTORE new 99000000 $zset REPLACE
ZRANGE new 0 -1 WITHSCORES
PERSIST new
RESTORE new 9000000000000 $zset REPLACE ABSTTL
PEXPIRETIME new
RESTORE new 0 $zset REPLACE ABSTTL
PEXPIRETIME new
RESTORE new 1 $zset ABSTTL
RESTORE new 1 $zset ABSTTL REPLACE
EXISTS new
RESTORE new 1 $zset ABSTTL
EXISTS new
RESTORE new -1 $zset
RESTORE new x $zset
RESTORE new 1.5 $zset
RESTORE new -1 junk
RESTORE new 0 junk
RESTORE new 0 ""
RESTORE new 0
RESTORE string -1 junk
RESTORE string 0 junk REPLACE
RESTORE string 0 junk NONSENSE
GET string
RESTORE new 0 $zset IDLETIME
RESTORE new 0 $zset IDLETIME -1
RESTORE new 0 $zset IDLETIME x
RESTORE new 0 $zset FREQ 256
RESTORE new 0 $zset FREQ -1
RESTORE new 0 $zset FREQ 1 IDLETIME 1
RESTORE new 0 $zset IDLETIME 1 FREQ 1
RESTORE new 0 $zset IDLETIME 1 IDLETIME 2
RESTORE new 0 $zset FREQ 255 REPLACE
RESTORE new 9223372036854775807 $zset REPLACE ABSTTL
PEXPIRETIME new
MULTI
RESTORE new 0 $zset
RESTORE new 0 $list REPLACE
LLEN new
EXEC
EVAL "return redis.call('RESTORE', KEYS[2], 0, redis.call('DUMP', KEYS[1]))" 2 hash scripted
HGETALL scripted`

func TestRestoreAnswersAsRedisDoes(t *testing.T) {
	for _, protocol := range []resptest.Protocol{resptest.RESP2, resptest.RESP3} {
		oracle, own := resptest.Open(t, peertest.Redis(t), protocol), resptest.Open(t, rankdtest.Start(t).Addr(), protocol)
		want, got := playRestores(oracle), playRestores(own)
		for i, line := range strings.Split(restoreScript, "\n") {
			const badPayload = "ERR DUMP payload version or checksum are wrong"
			if want[i].Text == badPayload && strings.HasPrefix(got[i].Text, badPayload+": ") { // and the cause
				continue
			}
			if got[i].String() != want[i].String() {
				t.Errorf("%s: got %v, want %v", line, got[i], want[i])
			}
		}
		for _, key := range []string{"string", "zset", "list"} {
			if reply := own.Do("RESTORE", "foreign", "0", oracle.Do("DUMP", key).Text); !strings.Contains(reply.Text, "one of Redis's") {
				t.Errorf("Redis's payload of a %s: got %v", key, reply)
			}
		}
	}
}

func playRestores(c *resptest.Client) (replies []resptest.Reply) {
	c.Prepare("SET string hello", `SET empty ""`, "SETRANGE sparse 100000 end", "HSET hash a 1 b 2", "RPUSH list a b a", "SADD set a b", "ZADD zset -inf a 1.5 b 1.5 c")
	commands := resptest.Lines(strings.Split(restoreScript, "\n")...)
	for _, command := range commands {
		if i := slices.IndexFunc(command, func(word string) bool { return strings.HasPrefix(word, "$") }); i >= 0 {
			command[i] = c.Do("DUMP", command[i][1:]).Text
		}
	}
	return c.Pipeline(commands...)
}
