package rankd_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd"
)

func Example() {
	server, err := rankd.Start(rankd.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	ctx := context.Background()
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()

	client.ZIncrBy(ctx, "hot", 3, "blog:42")
	client.ZIncrBy(ctx, "hot", 5, "blog:7")
	fmt.Println(client.ZRevRangeWithScores(ctx, "hot", 0, 9).Result())
	// Output: [{5 blog:7} {3 blog:42}] <nil>
}
