package conformance

import (
	"strconv"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
)

const databases = 16

// A server is rankd or Redis.
type server interface {
	Addr() string
	Advance(time.Duration)
}

// A redisServer is the oracle.
type redisServer struct {
	t    *testing.T
	addr string
}

func startRedis(t *testing.T) server { return redisServer{t, peertest.Redis(t)} }

func (s redisServer) Addr() string { return s.addr }

// Advance brings every deadline nearer by d, since Redis's clock cannot be
// moved. Only absolute times and WATCH can tell the two apart.
func (s redisServer) Advance(d time.Duration) {
	c := connect(s.t, s)
	forEachKey(c, func(_ int, key string) {
		if deadline := integer(s.t, c.Do("PEXPIRETIME", key)); deadline >= 0 {
			c.Do("PEXPIREAT", key, strconv.FormatInt(deadline-d.Milliseconds(), 10))
		}
	})
}

func connect(t *testing.T, s server) *resptest.Client {
	t.Helper()
	return resptest.Open(t, s.Addr(), resptest.RESP2)
}

// forEachKey visits every key, with its database selected on c.
func forEachKey(c *resptest.Client, visit func(db int, key string)) {
	for db := range databases {
		c.Do("SELECT", strconv.Itoa(db))
		for _, key := range c.Do("KEYS", "*").Strings() {
			visit(db, key)
		}
	}
}

func integer(t *testing.T, reply resptest.Reply) int64 {
	t.Helper()
	n, err := strconv.ParseInt(reply.Text, 10, 64)
	if err != nil || reply.Type != resptest.Integer {
		t.Fatalf("got %v, want an integer", reply)
	}
	return n
}
