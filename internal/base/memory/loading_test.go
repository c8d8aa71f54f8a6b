package memory

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func gcPercent() uint64 {
	sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func TestLoadingPutsOffOnlyOneCollection(t *testing.T) {
	t.Setenv("GOGC", "")
	before := gcPercent()
	defer PrepareToLoad(64 << 20)()
	if gcPercent() <= before {
		t.Fatal("the collection has not been put off")
	}
	for deadline := time.Now().Add(10 * time.Second); gcPercent() != before; runtime.GC() {
		if time.Now().After(deadline) {
			t.Fatal("later collections are put off too")
		}
	}
}

func BenchmarkFillFreshHeap(b *testing.B) {
	const size, piece = 64 << 20, 2048
	for name, expected := range map[string]int64{"plain": 0, "prepared": size} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				debug.FreeOSMemory()
				b.StartTimer()
				done := PrepareToLoad(expected)
				pieces := make([][]byte, size/piece)
				for i := range pieces {
					pieces[i] = make([]byte, piece)
					pieces[i][0] = 1
				}
				done()
			}
		})
	}
}
