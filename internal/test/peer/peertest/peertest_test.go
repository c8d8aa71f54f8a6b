package peertest_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/peer/peertest"
)

func TestRedisTakesArgumentsAndKeepsNoFiles(t *testing.T) {
	addr := peertest.Redis(t, "--requirepass", "sesame", "--databases", "3")
	client := redis.NewClient(&redis.Options{Addr: addr, Password: "sesame"})
	defer client.Close()

	got, err := client.Do(t.Context(), "CONFIG", "GET", "databases", "save", "appendonly").Result()
	if err != nil {
		t.Fatal(err)
	}
	want := map[any]any{"databases": "3", "save": "", "appendonly": "no"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("settings (-want +got):\n%s", diff)
	}
}
