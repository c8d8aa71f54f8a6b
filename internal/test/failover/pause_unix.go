//go:build unix

package failover

import "syscall"

// Pause freezes the node, whose connections stay open.
func (n *Node) Pause() {
	n.t.Helper()
	check(n.t, n.process.Signal(syscall.SIGSTOP))
	n.isDown = true
}

// Resume undoes [Node.Pause].
func (n *Node) Resume() {
	n.t.Helper()
	check(n.t, n.process.Signal(syscall.SIGCONT))
	n.isDown = false
}
