// Package commit makes records last. A record is committed once no failure that the server
// promises to survive can undo it, and only then may anything that depends on it leave.
//
// [Local] commits by syncing a file, and package replica by having a majority of nodes sync one.
package commit

import "github.com/rankd/rankd/internal/state"

// A Log is a way to commit. It has loaded its state before anyone uses it.
type Log interface {
	state.Log
	// Lost is closed once the log can commit nothing more. Close then tells why.
	Lost() <-chan struct{}
	// Snapshots returns what keeps the log short.
	Snapshots() *Snapshots
	// Sync makes every record so far durable on this node.
	Sync() error
	// Maintain syncs what nobody has waited for. Call it about once a second.
	Maintain()
	// Halt lets go of whoever waits for a snapshot, or for other nodes. It comes before the clients are closed.
	Halt()
	// Close syncs the log.
	Close() error
}
