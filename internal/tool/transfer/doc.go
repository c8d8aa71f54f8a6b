// Package transfer moves data into and out of a running server, as one of its
// clients: rows from files (import) and rows to files (export). The server may be
// rankd, Redis or Valkey.
//
// An import's target is a sorted set, one period or a board. Rows are checked and
// packed into batches, which wait in a spool on disk until the last is known to be
// good. A sender then applies them, each batch as a pipeline of steps, and keeps the
// account. A stage is a temporary key that is filled first and then swapped in.
//
// A [Feed] reads messages as an import reads rows, for package consume.
//
// Invariants:
//
//   - No command is sent twice if that could make an event count twice.
//   - Memory does not hold the rows or their members, and grows by less than a byte for each.
//   - No error repeats a password.
package transfer
