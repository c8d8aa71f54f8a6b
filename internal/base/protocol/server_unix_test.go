//go:build unix && !race

package protocol

import (
	"io"
	"strings"
	"testing"
)

// Other systems write from a goroutine, and the race detector empties pools.
func TestSteadyPipelineAllocatesNothing(t *testing.T) {
	const pipeline = 32
	c := dial(t, start(t, listen(t), Limits{}).addr)
	request := []byte(strings.Repeat(encode("ECHO", kilobyte[:100]), pipeline))
	reply := make([]byte, pipeline*len(bulk(kilobyte[:100])))
	allocations := testing.AllocsPerRun(500, func() {
		if _, err := c.Write(request); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadFull(c.TCPConn, reply); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations per batch", allocations)
	}
}
