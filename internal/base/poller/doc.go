// Package poller runs sockets on an epoll of its own, so that a request costs one read and one
// write, and an idle connection needs no goroutine. It exists only on Linux.
//
// Go's sockets find out that there is no more input by a read that fails, which is a third
// system call for each request. A [Socket] takes a short read to mean the same, and reads
// again only once epoll has reported more.
//
// A socket is parked when nobody reads it, and a function waits for its next input. Those
// functions run on a few workers, which take them in the order of their events. One that blocks
// or runs for long holds up no other.
//
// The epoll itself is watched by Go's. So it is looked at whenever a processor has nothing else
// to do, and it starves neither timers nor other sockets. Blocking in epoll_wait instead was no quicker.
package poller
