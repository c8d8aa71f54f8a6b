package web

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/server/auth"
)

var safetyHeaders = map[string]string{
	"Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; " +
		"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
	"X-Content-Type-Options":       "nosniff",
	"X-Frame-Options":              "DENY",
	"Cross-Origin-Resource-Policy": "same-origin",
	"Referrer-Policy":              "no-referrer",
	"Cache-Control":                "no-store",
}

// guard stands before every path.
func (s *Server) guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for header, value := range safetyHeaders {
			w.Header().Set(header, value)
		}
		switch locked := s.rankd.Guard.RequiresPassword(); {
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			writeError(w, r, failf(http.StatusMethodNotAllowed, "this port only reads: use GET or HEAD"))
		case r.URL.Path == healthPath, r.URL.Path == leaderPath: // a probe may have no password or Host, so it gets no reserved place
			next.ServeHTTP(w, r)
		case !locked && !s.isOwnHost(r.Host):
			writeError(w, r, failf(http.StatusForbidden, "with no password, the Host must be localhost or a loopback address, not %.64q", r.Host))
		case r.Header.Get("Sec-Fetch-Site") == "cross-site" && r.URL.Path != "/": // a link to a page is welcome
			writeError(w, r, failf(http.StatusForbidden, "another site's page may not make this request"))
		case !locked || s.checkPassword(w, r):
			s.connections.reserve(r)
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost keeps out a web page whose own name has been made to resolve to this
// machine. The port may be any, as it is through a tunnel.
func (s *Server) isOwnHost(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	if addr, err := netip.ParseAddr(host); err == nil {
		return addr.IsLoopback()
	}
	return strings.EqualFold(host, "localhost") || host != "" && strings.EqualFold(host, s.Host)
}

type authStateKey struct{}

// withAuthState is the [http.Server.ConnContext] that checkPassword needs.
func withAuthState(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, authStateKey{}, new(auth.NewState(conn.RemoteAddr())))
}

// checkPassword reports whether a request has a password, and answers it if not.
func (s *Server) checkPassword(w http.ResponseWriter, r *http.Request) bool {
	err := s.authenticate(r)
	switch {
	case errors.Is(err, auth.ErrWrongPassword):
		// A challenge would have the browser ask in the middle of a poll. The page has its own way to.
		if isPoll := r.Header.Get("X-Requested-With") == "dashboard"; !isPoll || r.Header.Get("Authorization") == "" {
			w.Header().Set("WWW-Authenticate", `Basic realm="rankd", charset="UTF-8"`)
		}
		writeError(w, r, failf(http.StatusUnauthorized, "give any of the server's passwords by Basic authentication, with any user name"))
	case err != nil:
		writeError(w, r, failf(http.StatusTooManyRequests, "%v", err))
	}
	return err == nil
}

// authenticate treats a password as AUTH does, which counts and slows the wrong ones.
func (s *Server) authenticate(r *http.Request) error {
	_, password, given := r.BasicAuth()
	if !given {
		return auth.ErrWrongPassword
	}
	state := r.Context().Value(authStateKey{}).(*auth.State)
	_, wait, err := s.rankd.Guard.CheckPassword(state, []byte(auth.User), []byte(password), auth.Patience)
	if wait == 0 {
		return err
	}
	select {
	case <-time.After(wait):
		return err
	case <-r.Context().Done():
		return r.Context().Err()
	}
}
