package web_test

import (
	"fmt"
	"io"
	"net/http"
	"strconv"
	"testing"

	"github.com/rankd/rankd"
)

// fill gives a period the members m0, m1 and so on, each scored by its number.
func (s *site) fill(period string, members int) {
	const perCommand = 1000
	for first := 0; first < members; first += perCommand {
		args := []string{"RANK.SET", period}
		for i := first; i < min(first+perCommand, members); i++ {
			args = append(args, "m"+strconv.Itoa(i), strconv.Itoa(i))
		}
		s.Do(args...)
	}
}

// BenchmarkEndpoints times whole requests over loopback, client included. Only the
// download should cost more for more members.
func BenchmarkEndpoints(b *testing.B) {
	for _, members := range []int{1000, 1_000_000} {
		b.Run(fmt.Sprint("members=", members), func(b *testing.B) {
			s := newSite(b, rankd.Options{}, "RANK.CREATE hot PERIOD day")
			s.fill("hot@day", members)
			s.fill("hot@day-1", members)
			for _, endpoint := range [][2]string{
				{"keys", "/api/keys"},
				{"search", "/api/search"},
				{"key", "/api/key?key=hot"},
				{"ranking", fmt.Sprint("/api/ranking?key=hot&offset=", members/2)},
				{"member", "/api/member?key=hot&member=m500"},
				{"server", "/api/server"},
				{"metrics", "/metrics"},
				{"export", "/api/export?key=hot"},
			} {
				b.Run(endpoint[0], func(b *testing.B) {
					for b.Loop() {
						response, err := s.http.Get(s.base + endpoint[1])
						if err != nil {
							b.Fatal(err)
						}
						if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != http.StatusOK {
							b.Fatal(response.Status, err)
						}
						response.Body.Close()
					}
				})
			}
		})
	}
}
