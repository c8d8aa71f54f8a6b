package intern

import (
	"runtime"
	"testing"
)

func TestValueIsSharedOnlyWhileItIsInUse(t *testing.T) {
	var table Table[[4]int]
	made := 0
	get := func(key string) *[4]int {
		return table.Get([]byte(key), func() *[4]int {
			made++
			return new([4]int)
		})
	}
	first := get("a")
	runtime.GC()
	if get("a") != first || get("b") == first || made != 2 {
		t.Fatalf("%d values were made for two encodings", made)
	}
	runtime.GC()
	if get("a"); made != 3 {
		t.Error("the table has kept a value alive")
	}
}
