package web_test

import (
	"encoding/json/v2"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/resptest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A site is a server with an HTTP port, a RESP client, and a clock that stands still.
type site struct {
	*resptest.Client
	t      testing.TB
	server *rankd.Server
	http   *http.Client
	base   string
	now    atomic.Int64
}

var noon = time.Date(2027, 1, 2, 12, 0, 0, 0, time.UTC)

func newSite(t testing.TB, options rankd.Options, lines ...string) *site {
	t.Helper()
	s := &site{t: t, http: &http.Client{Transport: new(http.Transport)}}
	s.now.Store(noon.UnixMilli())
	options.HTTP, options.Clock = true, func() time.Time { return time.UnixMilli(s.now.Load()) }
	var err error
	if s.server, err = rankd.Start(options); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.server.Close() })
	s.base = "http://" + s.server.HTTPAddr()
	if options.TLS == nil {
		s.Client = resptest.Open(t, s.server.Addr(), resptest.RESP2)
		s.Prepare(lines...)
	}
	return s
}

// open returns a response whose body is closed with the test, if not before.
func (s *site) open(path string, changes ...func(*http.Request)) *http.Response {
	s.t.Helper()
	request, err := http.NewRequest(http.MethodGet, s.base+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	for _, change := range changes {
		change(request)
	}
	response, err := s.http.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { response.Body.Close() })
	return response
}

func (s *site) fetch(status int, path string, changes ...func(*http.Request)) string {
	s.t.Helper()
	response := s.open(path, changes...)
	body, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != status {
		s.t.Fatalf("%s: got %s, %v and %.300s; want status %d", path, response.Status, err, body, status)
	}
	return string(body)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

// expect compares the fields that want has. A name may be given as its url.
func (s *site) expect(path, want string) {
	s.t.Helper()
	wanted := decode[any](s.t, want)
	if diff := cmp.Diff(wanted, trim(decode[any](s.t, s.fetch(http.StatusOK, path)), wanted)); diff != "" {
		s.t.Errorf("%s (-want +got):\n%s", path, diff)
	}
}

func trim(got, want any) any {
	switch got := got.(type) {
	case map[string]any:
		fields, isObject := want.(map[string]any)
		if url, isName := got["url"]; isName && !isObject {
			return url
		}
		for field := range got {
			if wanted, isWanted := fields[field]; isWanted {
				got[field] = trim(got[field], wanted)
			} else {
				delete(got, field)
			}
		}
	case []any:
		elements, _ := want.([]any)
		for i := range min(len(got), len(elements)) {
			got[i] = trim(got[i], elements[i])
		}
	}
	return got
}

func (s *site) expectError(status int, path, phrase string, changes ...func(*http.Request)) {
	s.t.Helper()
	if cause := decode[map[string]string](s.t, s.fetch(status, path, changes...))["error"]; !strings.Contains(cause, phrase) {
		s.t.Errorf("%s: got the error %q, want one that says %q", path, cause, phrase)
	}
}
