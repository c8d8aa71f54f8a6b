// Package durability tests that a server's data outlives restarts, power failures,
// bad disks and damaged files. What needs a process of its own, such as SIGKILL, is
// tested in cmd/rankd with the same helpers.
//
// A [State] is everything that clients can read from a server, and [Files] are the
// contents of a data folder. Most tests compare the State that some Files open to
// with one that was dumped earlier.
//
// The random tests take $RANKD_SEED, and -rounds for longer runs.
package durability
