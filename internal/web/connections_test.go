package web_test

import (
	"bufio"
	"context"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/rankd/rankd"
	"github.com/rankd/rankd/internal/test/peer/peertest"
	"github.com/rankd/rankd/internal/web"
)

// crowd opens more connections than the port holds, and sends each the same text.
func (s *site) crowd(text string) []net.Conn {
	s.t.Helper()
	conns := make([]net.Conn, web.MaxConnections+8)
	for i := range conns {
		conn, err := net.Dial("tcp", s.server.HTTPAddr())
		if err != nil {
			s.t.Fatal(err)
		}
		s.t.Cleanup(func() { conn.Close() })
		if _, err := io.WriteString(conn, text); err != nil {
			s.t.Fatal(err)
		}
		if strings.HasSuffix(text, "\r\n\r\n") {
			if _, err := http.ReadResponse(bufio.NewReader(conn), nil); err != nil {
				s.t.Fatal(err)
			}
		}
		conns[i] = conn
	}
	return conns
}

// expectRoom checks that a probe gets in, and that the cap holds.
func (s *site) expectRoom(crowd []net.Conn) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(s.t.Context(), 8*time.Second) // before the crowd would time out
	defer cancel()
	s.fetch(http.StatusOK, "/healthz", func(r *http.Request) { *r = *r.WithContext(ctx) })
	open := 0
	for _, conn := range crowd {
		if isOpen(conn) {
			open++
		}
	}
	if open >= web.MaxConnections || open < web.MaxConnections/2 {
		s.t.Errorf("%d connections stayed open, under a cap of %d", open, web.MaxConnections)
	}
}

// isOpen sends what ends any request, and draws some answer even from a TLS port.
func isOpen(conn net.Conn) bool {
	_, _ = io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n") // a failure shows in the reading
	answer, _ := io.ReadAll(conn)
	return len(answer) > 0
}

func TestACrowdDoesNotShutOutAProbe(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for real timeouts")
	}
	for name, text := range map[string]string{
		"silent":       "",
		"half-spoken":  "GET / HTTP/1.1\r\n",
		"refused":      "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"after probes": "GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n",
		"after calls":  "GET /api/keys HTTP/1.1\r\nHost: localhost\r\nAuthorization: Basic OnB3\r\n\r\n", // ":pw"
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, rankd.Options{Password: "pw"})
			s.expectRoom(s.crowd(text))
		})
	}
	t.Run("before handshakes", func(t *testing.T) {
		certificate := peertest.NewCertificate(t)
		s := newSite(t, rankd.Options{TLS: certificate.Server})
		s.base, s.http.Transport = "https://"+s.server.HTTPAddr(), &http.Transport{TLSClientConfig: certificate.Client}
		s.expectRoom(s.crowd(""))
	})
}

func TestACrowdDoesNotEndADownload(t *testing.T) {
	if testing.Short() {
		t.Skip("waits for real timeouts")
	}
	s := newSite(t, rankd.Options{})
	filler := strings.Repeat("x", 1<<20)
	for _, initial := range "abcdefghijklmnopqrstuvwx" { // more than the sockets buffer
		s.Do("ZADD", "z", "1", string(initial)+filler)
	}
	download := s.open("/api/export?key=z")
	s.expectRoom(s.crowd(""))
	if _, err := io.Copy(io.Discard, download.Body); err != nil {
		t.Error(err)
	}
}
