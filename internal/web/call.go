package web

import (
	"net/http"
	"net/url"
	"strconv"

	"github.com/rankd/rankd/internal/keyspace"
)

// A call is one request to the API, with a reader in the database that it names.
type call struct {
	reader
	db    int
	query url.Values
	now   int64
}

// handle adapts a function that writes nothing if it returns an error.
func (s *Server) handle(serve func(*call, http.ResponseWriter, *http.Request) error) http.Handler {
	run := func(w http.ResponseWriter, r *http.Request) (err error) {
		c := &call{now: s.rankd.Now().UnixMilli()}
		if c.query, err = url.ParseQuery(r.URL.RawQuery); err != nil {
			return failf(http.StatusBadRequest, "the query string cannot be read: %v", err)
		}
		if c.db, err = c.number("db", 0, 0, keyspace.Databases-1); err != nil {
			return err
		}
		if c.reader, err = s.newReader(c.db); err != nil {
			return err
		}
		defer c.Close()
		return serve(c, w, r)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if err := run(w, r); err != nil {
			writeError(w, r, err)
		}
	})
}

// answer adapts a function whose result is the body.
func (s *Server) answer(read func(*call) (any, error)) http.Handler {
	return s.handle(func(c *call, w http.ResponseWriter, _ *http.Request) error {
		body, err := read(c)
		if err == nil {
			writeJSON(w, http.StatusOK, body)
		}
		return err
	})
}

// number reads an optional parameter.
func (c *call) number(parameter string, fallback, least, most int) (int, error) {
	text := c.query.Get(parameter)
	if text == "" {
		return fallback, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < least || n > most {
		return 0, failf(http.StatusBadRequest, "%s must be a whole number from %d to %d, not %.64q", parameter, least, most, text)
	}
	return n, nil
}

// required reads a parameter that may be empty, as a key or a member may.
func (c *call) required(parameter string) (string, error) {
	if !c.query.Has(parameter) {
		return "", failf(http.StatusBadRequest, "the parameter %s is missing", parameter)
	}
	return c.query.Get(parameter), nil
}
