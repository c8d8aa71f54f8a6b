package servertest

import (
	"fmt"
	"io"
	"net"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"go.uber.org/goleak"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/rankdtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func connect(t *testing.T, addr string) *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: addr, ReadTimeout: time.Minute, MaxRetries: -1})
	t.Cleanup(func() { client.Close() })
	return client
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestManyServersShareNothing(t *testing.T) {
	for i := range 50 {
		client := connect(t, rankdtest.Start(t).Addr())
		if got := must(client.ZIncrBy(t.Context(), "key", float64(i), "member").Result()); got != float64(i) {
			t.Fatalf("server %d has score %v", i, got)
		}
	}
}

func TestCloseEndsBlockedClientsAndLeavesNothingRunning(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	server := must(rankd.Start(rankd.Options{}))
	conn := must(net.Dial("tcp", server.Addr()))
	defer conn.Close()
	must(io.WriteString(conn, "PING\r\nBZPOPMIN key 0\r\n"))
	must(io.ReadFull(conn, make([]byte, len("+PONG\r\n"))))

	for range 2 {
		if err := server.Close(); err != nil {
			t.Fatal(err)
		}
	}
	if rest, _ := io.ReadAll(conn); len(rest) > 0 {
		t.Errorf("the blocked client was told %q", rest)
	}
}

func fill(t *testing.T, client *redis.Client, key string, members int) {
	list := make([]redis.Z, members)
	for i := range list {
		list[i] = redis.Z{Score: float64(i), Member: fmt.Sprint("member:", i)}
	}
	must(client.ZAdd(t.Context(), key, list...).Result())
}

func liveBytes() int {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return int(stats.HeapAlloc)
}

func TestExpiredKeysGiveTheirMemoryBack(t *testing.T) {
	if testing.Short() {
		t.Skip("many keys")
	}
	var now atomic.Int64
	server := must(rankd.Start(rankd.Options{Clock: func() time.Time { return time.Unix(now.Load(), 0) }}))
	defer server.Close()
	before := liveBytes()
	client := connect(t, server.Addr())
	fill(t, client, "large", 100_000)
	must(client.Pipelined(t.Context(), func(p redis.Pipeliner) error {
		p.Expire(t.Context(), "large", time.Hour)
		for i := range 50_000 {
			p.SAdd(t.Context(), fmt.Sprint(i), "member")
			p.Expire(t.Context(), fmt.Sprint(i), time.Hour)
		}
		return nil
	}))
	full := liveBytes() - before
	now.Add(2 * 60 * 60)
	server.Tick()
	if left := liveBytes() - before; left > full/10 {
		t.Errorf("%d of %d bytes are left", left, full)
	}
}

// The reply is produced long after the commands behind it have run.
func TestHugeReplyShowsOneInstant(t *testing.T) {
	const members = 50_000
	client := connect(t, rankdtest.Start(t).Addr())
	fill(t, client, "key", members)
	var all *redis.ZSliceCmd
	must(client.TxPipelined(t.Context(), func(p redis.Pipeliner) error {
		all = p.ZRangeWithScores(t.Context(), "key", 0, -1)
		p.ZRemRangeByRank(t.Context(), "key", members-1000, members-10)
		p.ZIncrBy(t.Context(), "key", -1e6, fmt.Sprint("member:", members-1))
		return nil
	}))
	for i, z := range all.Val() {
		if z.Score != float64(i) || z.Member != fmt.Sprint("member:", i) {
			t.Fatalf("entry %d is %v", i, z)
		}
	}
	if len(all.Val()) != members {
		t.Errorf("got %d members", len(all.Val()))
	}
}

func TestEndlessReplyDelaysNobody(t *testing.T) {
	server := rankdtest.Start(t)
	client := connect(t, server.Addr())
	fill(t, client, "key", 10)
	conn := must(net.Dial("tcp", server.Addr()))
	defer conn.Close()
	must(io.WriteString(conn, "ZRANDMEMBER key -9999999999\r\n"))
	must(io.CopyN(io.Discard, conn, 1<<20))
	if removed := must(client.Del(t.Context(), "key").Result()); removed != 1 {
		t.Errorf("DEL removed %d keys", removed)
	}
}

func BenchmarkStartAndClose(b *testing.B) {
	for b.Loop() {
		must(rankd.Start(rankd.Options{})).Close()
	}
}
