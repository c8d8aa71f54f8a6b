package rankdtest_test

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/rankdtest"
)

func TestDayKeyExpires(t *testing.T) {
	server := rankdtest.Start(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()
	ctx := t.Context()

	client.ZIncrBy(ctx, "today", 1, "blog:42")
	client.Expire(ctx, "today", 24*time.Hour)

	server.Advance(23 * time.Hour)
	if ttl := client.TTL(ctx, "today").Val(); ttl != time.Hour {
		t.Errorf("the key has %v left", ttl)
	}
	server.Advance(2 * time.Hour)
	if n, err := client.DBSize(ctx).Result(); n != 0 || err != nil {
		t.Errorf("%d keys are left: %v", n, err)
	}
}

func TestSetTimeMovesTheServersClock(t *testing.T) {
	server := rankdtest.Start(t)
	client := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer client.Close()

	newYear := time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC)
	server.SetTime(newYear)
	if now := client.Time(t.Context()).Val(); !now.Equal(newYear) {
		t.Errorf("the server's time is %v", now)
	}
}
