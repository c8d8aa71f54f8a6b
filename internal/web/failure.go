package web

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"net/http"
	"strings"
)

// A failure is an error that has a status.
type failure struct {
	status int
	cause  string
}

func (f *failure) Error() string { return f.cause }

func failf(status int, format string, args ...any) error {
	return &failure{status, fmt.Sprintf(format, args...)}
}

// writeError answers a person with a page, and a program with JSON.
func writeError(w http.ResponseWriter, r *http.Request, err error) {
	status := http.StatusInternalServerError
	if f, ok := errors.AsType[*failure](err); ok {
		status = f.status
	}
	if strings.HasPrefix(r.URL.Path, "/api/") || !strings.Contains(r.Header.Get("Accept"), "text/html") {
		writeJSON(w, status, map[string]string{"error": err.Error()})
		return
	}

	title, cause, link := http.StatusText(status), err.Error(), `<a href="/">All rankings</a>`
	if status == http.StatusUnauthorized {
		title, cause, link = "Password needed", "Give any of this server’s passwords, with any user name.", `<a href="">Sign in</a>`
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", failurePolicy)
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, failurePage, title, html.EscapeString(cause), link, failureStyle) // fails only if the client has gone
}

// The page carries its own style, as a browser that has no password can load no file.
const (
	failurePage = `<!DOCTYPE html>
<html lang="en">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%[1]s · rankd</title>
<style>%[4]s</style>
<main><h1>%[1]s</h1><p>%[2]s</p>%[3]s</main>
</html>
`
	failureStyle = `:root { color-scheme: light dark; font: 1rem/1.5 inter, system-ui, sans-serif; }
main { margin: 20vh 1rem 0; text-align: center; overflow-wrap: anywhere; }
p::first-letter { text-transform: uppercase; }
a { color: light-dark(#4b3fe0, #a29bff); font-weight: 500; }`
)

var (
	failureStyleHash = sha256.Sum256([]byte(failureStyle))
	failurePolicy    = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'; style-src 'sha256-" +
		base64.StdEncoding.EncodeToString(failureStyleHash[:]) + "'"
)
