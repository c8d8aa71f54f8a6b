package toplist_test

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/toplist"
)

// startExample stands in for an application's server and its two databases.
func startExample() (client *redis.Client, east, west *sql.DB, stop func()) {
	server := must(rankd.Start(rankd.Options{}))
	client = redis.NewClient(&redis.Options{Addr: server.Addr()})
	east = sql.OpenDB(holding(table{{"ann", 120.0}, {"bob", 90.0}}))
	west = sql.OpenDB(holding(table{{"cy", 100.0}}))
	return client, east, west, func() {
		east.Close()
		west.Close()
		client.Close()
		server.Close()
	}
}

// Each part takes one step. In an application, Run keeps the refiller and the cache going.
func Example() {
	client, east, west, stop := startExample()
	defer stop()
	ctx := context.Background()
	list := toplist.List{Client: client, Key: "top", Size: 1000}

	const query = "SELECT player, score FROM scores ORDER BY score DESC LIMIT 1000"
	refiller, err := toplist.NewRefiller(list, toplist.RefillOptions{Shards: []toplist.Shard{
		{Name: "east", DB: east, Query: query},
		{Name: "west", DB: west, Query: query},
	}})
	if err != nil {
		panic(err)
	}
	if err := refiller.Refill(ctx); err != nil {
		panic(err)
	}

	batcher, err := toplist.NewBatcher(list, toplist.BatchOptions{})
	if err != nil {
		panic(err)
	}
	if _, err := batcher.Add(ctx, "bob", 150); err != nil {
		panic(err)
	}
	if err := batcher.Close(ctx); err != nil {
		panic(err)
	}

	cache, err := toplist.NewCache(list, toplist.CacheOptions{Size: 100})
	if err != nil {
		panic(err)
	}
	if err := cache.Refresh(ctx); err != nil {
		panic(err)
	}
	fmt.Println(cache.Load().Entries)
	// Output: [{bob 150} {ann 120} {cy 100}]
}

// A queue's consumer adds all that it has polled, and commits an offset only once
// every update up to there is stored.
func ExampleBatcher() {
	client, _, _, stop := startExample()
	defer stop()
	ctx := context.Background()
	client.ZAdd(ctx, "top", redis.Z{Member: "ann", Score: 120})

	batcher, err := toplist.NewBatcher(toplist.List{Client: client, Key: "top", Size: 1000}, toplist.BatchOptions{})
	if err != nil {
		panic(err)
	}
	defer batcher.Close(ctx)

	var receipts []*toplist.Receipt
	for _, score := range []float64{140, 130} { // out of order
		receipt, err := batcher.Add(ctx, "ann", score)
		if err != nil {
			panic(err)
		}
		receipts = append(receipts, receipt)
	}
	for offset, receipt := range receipts {
		if err := receipt.Wait(ctx); err != nil {
			panic(err)
		}
		fmt.Println("commit offset", offset)
	}
	fmt.Println(client.ZScore(ctx, "top", "ann").Val())
	// Output:
	// commit offset 0
	// commit offset 1
	// 140
}

// A cache outlives the list on the server, and says that it has.
func ExampleCache() {
	client, _, _, stop := startExample()
	defer stop()
	ctx := context.Background()
	client.ZAdd(ctx, "top", redis.Z{Member: "ann", Score: 120})

	cache, err := toplist.NewCache(toplist.List{Client: client, Key: "top", Size: 1000}, toplist.CacheOptions{})
	if err != nil {
		panic(err)
	}
	fmt.Println(cache.Refresh(ctx))
	client.Del(ctx, "top")
	fmt.Println(cache.Refresh(ctx))

	top := cache.Load()
	fmt.Println(top.Entries, top.Age() < time.Hour)
	// Output:
	// <nil>
	// toplist: read "top": no entries
	// [{ann 120}] true
}
