package zset_test

import (
	"fmt"

	"github.com/rankd/rankd/zset"
)

func Example() {
	var scores zset.Set
	scores.Add([]byte("ann"), 30)
	scores.Add([]byte("bob"), 50)
	scores.Add([]byte("eve"), 10)

	for member, score := range scores.Descend(1, 3) {
		fmt.Println(string(member), score)
	}
	fmt.Println(scores.CountThrough(30), "have at most 30")
	// Output:
	// bob 50
	// ann 30
	// 2 have at most 30
}

func ExampleUnion() {
	var yesterday, today zset.Set
	yesterday.Add([]byte("post:1"), 8)
	today.Add([]byte("post:1"), 1)
	today.Add([]byte("post:2"), 6)

	hot := zset.Union(zset.Sum, zset.Input{Source: &yesterday, Weight: 0.5}, zset.Input{Source: &today, Weight: 1})
	for member, score := range hot.All() {
		fmt.Println(string(member), score)
	}
	// Output:
	// post:1 5
	// post:2 6
}

func ExampleNames() {
	names := zset.NewNames()
	laps := names.NewSet(zset.OrderedTies)
	for arrival, driver := range []string{"zoe", "abe"} {
		id, _ := names.Add([]byte(driver))
		laps.Put(zset.Entry{ID: id, Score: 61.5, Tie: uint64(arrival)})
	}
	first, _ := laps.At(0)
	fmt.Println(string(first))
	// Output: zoe
}
