package web

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/redcon"

	"github.com/rankd/rankd/internal/base/protocol"
	"github.com/rankd/rankd/internal/server"
)

// A reader is a read-only client, which speaks RESP2.
type reader struct{ *server.Local }

// newReader returns one that must be closed.
func (s *Server) newReader(db int) (reader, error) {
	r := reader{s.rankd.NewObserver()}
	_, err := r.do(words("SELECT", strconv.Itoa(db)))
	if err != nil {
		r.Close()
	}
	return r, err
}

func words(args ...string) protocol.Command {
	command := make(protocol.Command, len(args))
	for i, arg := range args {
		command[i] = []byte(arg)
	}
	return command
}

var errUncommitted = failf(http.StatusServiceUnavailable, "the server's disk has failed, or it has just lost the lead of its replica set")

// try returns a reply for each command, which may be an error.
func (r reader) try(batch ...protocol.Command) ([]reply, error) {
	all, err := r.borrow(batch)
	const copies = 4 // on its way to becoming JSON
	r.Hold(copies * len(all.Data))
	all.Data = bytes.Clone(all.Data)
	return all.list(), err
}

// borrow returns the list of the replies, which is valid until the reader's next command.
func (r reader) borrow(batch []protocol.Command) (reply, error) {
	encoded := r.Do(batch)
	if encoded == nil && len(batch) > 0 {
		return reply{}, errUncommitted
	}
	return reply{Data: encoded, Count: len(batch)}, nil
}

// do fails if any of the commands does.
func (r reader) do(batch ...protocol.Command) ([]reply, error) {
	replies, err := r.try(batch...)
	return replies, cmp.Or(err, firstError(replies))
}

// together is do at one instant.
func (r reader) together(batch ...protocol.Command) ([]reply, error) {
	replies, err := r.tryTogether(batch...)
	return replies, cmp.Or(err, firstError(replies))
}

func (r reader) tryTogether(batch ...protocol.Command) ([]reply, error) {
	replies, err := r.do(slices.Concat([]protocol.Command{words("MULTI")}, batch, []protocol.Command{words("EXEC")})...)
	if err != nil {
		return nil, err
	}
	return replies[len(replies)-1].list(), nil
}

func firstError(replies []reply) error {
	for _, r := range replies {
		if err := r.err(); err != nil {
			return err
		}
	}
	return nil
}

// A reply is one value. Data is nil for a null.
type reply redcon.RESP

func (r reply) list() []reply {
	elements := make([]reply, max(r.Count, 0))
	for i, rest := 0, r.Data; i < len(elements); i++ {
		size, value := redcon.ReadNextRESP(rest)
		elements[i], rest = reply(value), rest[size:]
	}
	return elements
}

func (r reply) fields() map[string]reply {
	fields := map[string]reply{}
	for pair := range slices.Chunk(r.list(), 2) {
		fields[pair[0].text()] = pair[1]
	}
	return fields
}

func (r reply) text() string { return string(r.Data) }

func (r reply) int() int64 {
	n, _ := protocol.ParseInt(r.Data)
	return n
}

func (r reply) score() score {
	f, _ := protocol.ParseDouble(r.Data)
	return score(f)
}

// instant reads a time that may be null.
func (r reply) instant() *int64 {
	if r.Data == nil {
		return nil
	}
	return new(r.int())
}

func (r reply) err() error {
	if r.Type != redcon.Error {
		return nil
	}
	return refused(r.text())
}

// refused blames the request unless the node serves no data, because the commands are right
// apart from what it gave them.
func refused(refusal string) error {
	switch code, cause, _ := strings.Cut(refusal, " "); {
	case code == "LOADING", code == "MASTERDOWN", code == "READONLY", code == "OOM":
		return &failure{http.StatusServiceUnavailable, cause}
	case strings.Contains(cause, "past KEEP"):
		return &failure{http.StatusGone, cause}
	default:
		return &failure{http.StatusBadRequest, cause}
	}
}
