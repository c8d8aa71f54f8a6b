package web_test

import (
	"net"
	"net/http"
	"strings"
	"testing"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
)

var guardedPaths = []string{"/", "/metrics", "/api/keys", "/api/search", "/api/server", "/api/export?key=z", "/healthz/../api/keys"}

func withPassword(password string) func(*http.Request) {
	return func(r *http.Request) { r.SetBasicAuth("anyone", password) }
}

func withHost(host string) func(*http.Request) { return func(r *http.Request) { r.Host = host } }

func TestEitherPasswordAdmits(t *testing.T) {
	s := newSite(t, rankd.Options{Password: "full:one", ReadOnlyPassword: "读"}, "AUTH full:one")
	for _, path := range guardedPaths {
		s.expectError(http.StatusUnauthorized, path, "passwords")
		s.expectError(http.StatusUnauthorized, path, "passwords", withPassword(""))
	}
	if n := s.Figure("acl_access_denied_auth"); int(n) != len(guardedPaths) {
		t.Errorf("%v wrong passwords were counted, want %d", n, len(guardedPaths))
	}
	s.fetch(http.StatusOK, "/api/keys", withPassword("full:one"))
	s.fetch(http.StatusOK, "/metrics", withPassword("读"), withHost("ranks.example"))
	if got := s.fetch(http.StatusOK, "/healthz"); got != "ok\n" {
		t.Errorf("/healthz says %q", got)
	}
}

func TestAnOpenServerRefusesForeignHosts(t *testing.T) {
	s := newSite(t, rankd.Options{})
	for _, host := range []string{"localhost", "LOCALHOST:9", "127.0.0.1:80", "[::1]:8080", "[::1]"} {
		s.fetch(http.StatusOK, "/api/keys", withHost(host))
	}
	for _, host := range []string{"ranks.example", "localhost.example", "127.0.0.1.example:80", "192.0.2.1"} {
		for _, path := range guardedPaths {
			s.expectError(http.StatusForbidden, path, "Host", withHost(host))
		}
	}
}

func TestOnlyReadingMethodsAreServed(t *testing.T) {
	s := newSite(t, rankd.Options{})
	for _, method := range []string{http.MethodPost, http.MethodPut, http.MethodDelete, http.MethodOptions} {
		s.expectError(http.StatusMethodNotAllowed, "/api/keys", "GET or HEAD", func(r *http.Request) { r.Method = method })
	}
}

func TestHeadersAreBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for the server to hang up")
	}
	response := newSite(t, rankd.Options{}).open("/api/key?key=" + strings.Repeat("k", 80<<10))
	if response.StatusCode != http.StatusRequestHeaderFieldsTooLarge {
		t.Errorf("got %s", response.Status)
	}
}

func TestEveryResponseHasThePolicy(t *testing.T) {
	s := newSite(t, rankd.Options{}, "ZADD z 1 a")
	for _, path := range append(guardedPaths, "/nothing") {
		header := s.open(path, func(r *http.Request) { r.Header.Set("Origin", "https://ranks.example") }).Header
		policy := header.Get("Content-Security-Policy")
		if !strings.Contains(policy, "default-src 'none'") || !strings.Contains(policy, "frame-ancestors 'none'") || strings.Contains(policy, "unsafe") ||
			header.Get("X-Content-Type-Options") != "nosniff" || header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s has the headers %v", path, header)
		}
	}
}

func TestThePageIsServed(t *testing.T) {
	s := newSite(t, rankd.Options{})
	for path, want := range map[string]string{"/?key=hot": "text/html", "/main.js": "text/javascript", "/base.css": "text/css"} {
		if got := s.open(path).Header.Get("Content-Type"); !strings.HasPrefix(got, want) {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
}

func TestTLSIsAllThatThePortSpeaks(t *testing.T) {
	certificate := peertest.NewCertificate(t)
	s := newSite(t, rankd.Options{TLS: certificate.Server})
	s.fetch(http.StatusBadRequest, "/healthz")
	s.base, s.http.Transport = "https://"+s.server.HTTPAddr(), &http.Transport{TLSClientConfig: certificate.Client}
	s.expect("/api/server", `{"tls": true}`)
}

func TestThePortIsOpenedOnlyOnRequest(t *testing.T) {
	plain, err := rankd.Start(rankd.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer plain.Close()
	if addr := plain.HTTPAddr(); addr != "" {
		t.Errorf("HTTP is served at %s", addr)
	}

	taken, err := net.ResolveTCPAddr("tcp", plain.Addr())
	if err != nil {
		t.Fatal(err)
	}
	if _, err := rankd.Start(rankd.Options{HTTPPort: taken.Port}); err == nil || !strings.Contains(err.Error(), "HTTP port") {
		t.Errorf("got %v for a port that is taken", err)
	}
}

func TestAnotherSiteMayOnlyLinkToAPage(t *testing.T) {
	s := newSite(t, rankd.Options{}, "ZADD z 1 a")
	crossSite := func(r *http.Request) { r.Header.Set("Sec-Fetch-Site", "cross-site") }
	s.fetch(http.StatusOK, "/?key=z", crossSite)
	s.expectError(http.StatusForbidden, "/api/export?key=z", "another site", crossSite)
}

func TestABrowserGetsItsErrorsAsPages(t *testing.T) {
	s := newSite(t, rankd.Options{})
	asBrowser := func(r *http.Request) { r.Header.Set("Accept", "text/html,*/*") }
	if page := s.fetch(http.StatusNotFound, "/<b>", asBrowser); !strings.Contains(page, "<h1>Not Found</h1>") || !strings.Contains(page, "/&lt;b&gt;") {
		t.Errorf("got %s", page)
	}
	s.expectError(http.StatusNotFound, "/api/nothing", "nothing at", asBrowser)
}

func TestOnlyAPollWithAnOldPasswordGoesUnchallenged(t *testing.T) {
	s := newSite(t, rankd.Options{Password: "new"}, "AUTH new")
	asPoll := func(r *http.Request) { r.Header.Set("X-Requested-With", "dashboard") }
	isChallenged := func(changes ...func(*http.Request)) bool {
		return s.open("/api/server", changes...).Header.Get("WWW-Authenticate") != ""
	}
	if !isChallenged(asPoll) || !isChallenged(withPassword("old")) || isChallenged(asPoll, withPassword("old")) {
		t.Error("the wrong requests are challenged")
	}
}
