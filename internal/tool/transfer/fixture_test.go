package transfer

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/test/resptest"
	"github.com/rankd/rankd/rankdtest"
)

// A site is a server with two clients: one for the code under test, and one to look.
type site struct {
	*resptest.Client
	t      *testing.T
	client *Client
	clock  *rankdtest.Server // nil for Redis
}

func openSite(t *testing.T, addr string) *site {
	t.Helper()
	client, err := Connect(t.Context(), Endpoint{URL: "redis://" + addr})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { client.Close() })
	return &site{Client: resptest.Open(t, addr, resptest.RESP2), t: t, client: client}
}

// rankdSite stands at noon UTC on 10 March 2027.
func rankdSite(t *testing.T, commands ...string) *site {
	t.Helper()
	server := rankdtest.Start(t)
	server.SetTime(time.Date(2027, 3, 10, 12, 0, 0, 0, time.UTC))
	s := openSite(t, server.Addr())
	s.clock = server
	s.Prepare(commands...)
	return s
}

func onBothSites(t *testing.T, test func(*testing.T, *site)) {
	t.Run("rankd", func(t *testing.T) { test(t, rankdSite(t)) })
	t.Run("redis", func(t *testing.T) { test(t, openSite(t, peertest.Redis(t))) })
}

// load imports texts as the files 1.csv, 2.csv and so on.
func (s *site) load(key string, o ImportOptions, texts ...string) (Imported, error) {
	s.t.Helper()
	dir := s.t.TempDir()
	var paths []string
	for i, text := range texts {
		paths = append(paths, filepath.Join(dir, fmt.Sprintf("%d.csv", i+1)))
		if err := os.WriteFile(paths[i], []byte(text), 0o600); err != nil {
			s.t.Fatal(err)
		}
	}
	return Import(s.t.Context(), s.client, key, paths, o)
}

func (s *site) mustLoad(key string, o ImportOptions, texts ...string) Imported {
	s.t.Helper()
	imported, err := s.load(key, o, texts...)
	if err != nil {
		s.t.Fatal(err)
	}
	return imported
}

func (s *site) export(key string, o ExportOptions) string {
	s.t.Helper()
	var out bytes.Buffer
	if _, err := Export(s.t.Context(), s.client, key, &out, o); err != nil {
		s.t.Fatal(err)
	}
	return out.String()
}

// holds requires a key's members and scores, the highest first.
func (s *site) holds(key, want string) {
	s.t.Helper()
	if got := strings.Join(s.Do("ZREVRANGE", key, "0", "-1", "WITHSCORES").Strings(), " "); got != want {
		s.t.Fatalf("%s holds %.200q, want %q", key, got, want)
	}
}

func (s *site) counts(want int, command ...any) {
	s.t.Helper()
	if got, err := s.client.Do(s.t.Context(), command...).Int(); got != want || err != nil {
		s.t.Fatalf("%v: %d, %v; want %d", command, got, err, want)
	}
}

func expectFailure(t *testing.T, err error, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if err == nil || !strings.Contains(err.Error(), phrase) {
			t.Fatalf("no mention of %q in the error: %v", phrase, err)
		}
	}
}

// numbered returns a file in which m1 scores 1, m2 scores 2, and so on.
func numbered(rows int) string {
	text := []byte("member,score\n")
	for i := 1; i <= rows; i++ {
		text = fmt.Appendf(text, "m%d,%[1]d\n", i)
	}
	return string(text)
}
