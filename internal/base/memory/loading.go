package memory

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"
)

// PrepareToLoad readies an empty heap to grow by about size bytes in a hurry. Call done once it has.
// Like a Keeper, it is for a program that is only rankd.
//
// A fresh heap takes a page fault for every 4 KiB, and is collected each time that it doubles.
// Together those were a third of the time to load a snapshot.
func PrepareToLoad(size int64) (done func()) {
	const least, most = 8 << 20, 1 << 30 // a system that does not overcommit may refuse much more
	if size < least || os.Getenv("GOGC") != "" {
		return func() {}
	}
	size = min(size, most)
	endHugePages := growWithHugePages(int(size))

	// Put off the first collection, but only that one: a log that is replayed makes garbage.
	percent := debug.SetGCPercent(int(100 * size / heapFloor))
	restore := sync.OnceFunc(func() { debug.SetGCPercent(percent) })
	runtime.AddCleanup(new([64]byte), func(struct{}) { restore() }, struct{}{})
	return func() {
		restore()
		endHugePages()
	}
}
