package app

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
)

func TestYesterday(t *testing.T) {
	server := rankdtest.Start(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()

	client.Do(t.Context(), "RANK.CREATE", "hot", "PERIOD", "day")
	client.ZIncrBy(t.Context(), "hot", 3, "blog:42")
	server.Advance(24 * time.Hour)

	if score, err := client.ZScore(t.Context(), "hot@day-1", "blog:42").Result(); score != 3 {
		t.Errorf("yesterday's score is %v (%v)", score, err)
	}
}
