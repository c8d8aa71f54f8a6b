package transfer

import (
	"errors"
	"io"
	"net"
	"slices"

	"github.com/redis/go-redis/v9"
)

// An outage is a fault of a node that time may cure, and that no other type tells.
type outage struct{ error }

// passingRefusals begin the errors of a server that is full, busy, starting, or no leader.
var passingRefusals = []string{"OOM", "MISCONF", "BUSY", "LOADING", "READONLY", "MASTERDOWN", "TRYAGAIN", "max number of clients"}

// IsOutage reports whether an error says that the server is full or away, so that waiting may help.
func IsOutage(err error) bool {
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Op != "remote error" // which is how TLS refuses a certificate
	}
	_, isOfNetwork := errors.AsType[net.Error](err)
	_, isOfNode := errors.AsType[outage](err)
	return isOfNetwork || isOfNode || errors.Is(err, ErrNoLeader) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) ||
		slices.ContainsFunc(passingRefusals, func(prefix string) bool { return redis.HasErrorPrefix(err, prefix) })
}
