package command

import (
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/engine"
	"github.com/rankd/rankd/internal/session"
	"github.com/rankd/rankd/protocol"
)

func TestAnObserverCannotWrite(t *testing.T) {
	e := engine.New(engine.Options{})
	defer e.Close()
	local := NewObserver(session.NewHub(e, session.Passwords{})).NewLocal()
	defer local.Close()
	if got := string(local.Do([]protocol.Command{{[]byte("FLUSHALL")}})); !strings.HasPrefix(got, "-NOPERM") {
		t.Errorf("got %q", got)
	}
}

func TestALatencyBucketIncludesItsBound(t *testing.T) {
	for took, bucket := range map[time.Duration]int{
		0: 0, LatencyBound(0): 0, LatencyBound(0) + 1: 1, LatencyBound(9): 9, LatencyBound(9) + 1: 10, time.Hour: latencyBuckets - 1,
	} {
		var h histogram
		if h.add(3, took); h[bucket].Load() != 3 {
			t.Errorf("%v is not in bucket %d", took, bucket)
		}
	}
}
