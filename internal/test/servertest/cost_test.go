package servertest

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rankd/rankd"
)

func expectToAllocateUnder(t *testing.T, limit uint64, do func()) {
	t.Helper()
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	if n := after.TotalAlloc - before.TotalAlloc; n > limit {
		t.Errorf("allocated %d bytes, want at most %d", n, limit)
	}
}

func TestHugeRepliesInATransactionDoNotAddUp(t *testing.T) {
	server := start(t, rankd.Options{})
	observer := open(t, server, "ZADD key 1 a-member-of-some-length", "SUBSCRIBE done")
	client := open(t, server, "MULTI")
	client.Prepare(slices.Repeat([]string{"ZRANDMEMBER key -9999999999"}, 1000)...)
	client.Prepare("PUBLISH done yes")
	expectToAllocateUnder(t, 64<<20, func() {
		client.Send("EXEC")
		observer.Expect(`["message" "done" "yes"]`)
	})
}

func TestMessageIsNotCopiedForEachPattern(t *testing.T) {
	server := start(t, rankd.Options{})
	subscriber, publisher := open(t, server), open(t, server)
	for i := range 2000 {
		subscriber.Prepare(fmt.Sprintf("PSUBSCRIBE [c%d]", i))
	}
	expectToAllocateUnder(t, 1<<30, func() { publisher.Check("PUBLISH c "+strings.Repeat("x", 1<<20), ":2000") })
}
