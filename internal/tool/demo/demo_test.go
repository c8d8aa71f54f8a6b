package demo

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/redis/go-redis/v9"

	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

func TestGenerator(t *testing.T) {
	if testing.Short() {
		t.Skip("weeks of events")
	}
	server := rankdtest.Start(t)
	server.SetTime(time.Date(2027, 3, 10, 15, 0, 0, 0, time.UTC))
	writer := redis.NewClient(&redis.Options{Addr: server.Addr()})
	defer writer.Close()
	g := New(writer, server.Now())
	if err := g.WriteHistory(t.Context()); err != nil {
		t.Fatal(err)
	}
	c := resptest.Open(t, server.Addr(), resptest.RESP2)
	top := func(key string) []string { return c.Do("ZREVRANGE", key, "0", "-1", "WITHSCORES").Strings() }

	t.Run("the history is left out of the statistics", func(t *testing.T) {
		if n := c.Figure("total_commands_processed"); n > 10 {
			t.Errorf("%v commands are counted", n)
		}
	})

	t.Run("every day has a ranking and the lead changes hands", func(t *testing.T) {
		for _, board := range []string{hotKey, lapsKey, seasonKey} {
			leaders := map[string]bool{}
			for back := 1; back < 30; back++ {
				key := fmt.Sprint(board, "@day-", back)
				if size := len(top(key)) / 2; size < 20 {
					t.Fatalf("%s has %d members", key, size)
				}
				leaders[c.Do("RANK.TOP", key, "1").Elems[9].Strings()[1]] = true
			}
			if len(leaders) < 3 {
				t.Errorf("%s was led only by %v", board, leaders)
			}
		}
	})

	t.Run("the other views are filled", func(t *testing.T) {
		favourite := top(hotKey + "@7d")[0]
		for _, key := range []string{hotKey + "@trending", hotKey + "@voters:" + favourite, seasonKey + "@season1", tagsKey} {
			if len(top(key)) < 20 {
				t.Errorf("%s holds %q", key, top(key))
			}
		}
		c.Check("RANK.SEAL "+seasonKey+"@season1", ":0") // as it is sealed already
		if c.Do("RANK.META", hotKey, favourite).Nil {
			t.Errorf("%s has no title", favourite)
		}
		if !strings.ContainsFunc(strings.Join(top(seasonKey), ""), func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
			t.Error("no player has a Chinese name")
		}
	})

	t.Run("there are countries, guilds and full cohorts", func(t *testing.T) {
		for view, want := range map[string]int{"week-1/country": len(countries), "week/guild": 12, "week/league:1-3": 20, "week/league:3-1": 20} {
			if size := len(top(arenaKey+"@"+view)) / 2; size != want {
				t.Errorf("%s has %d members, want %d", view, size, want)
			}
		}
	})

	t.Run("traffic outlasts the titles and the season", func(t *testing.T) {
		server.Advance(100 * day)
		if err := g.step(t.Context(), server.Now()); err != nil {
			t.Fatal(err)
		}
		for _, board := range []string{hotKey, lapsKey, seasonKey} {
			if entries := top(board + "@day"); len(entries) != 2 {
				t.Errorf("after one event, %s holds %q", board, entries)
			}
		}
	})

	t.Run("traffic outlasts a deleted board", func(t *testing.T) {
		c.Prepare("DEL " + hotKey)
		before := top(tagsKey)
		if g.step(t.Context(), server.Now()) == nil {
			t.Error("the deleted board took an event")
		}
		if slices.Equal(before, top(tagsKey)) {
			t.Error("the other feeds stopped")
		}
	})
}
