// Package transfer moves data into and out of a running server, as one of its
// clients: rows from files (import), rows to files (export), and keys from one
// server to another (migrate). The server may be rankd, Redis or Valkey.
//
// Invariants:
//
//   - No command is ever sent twice, since an event that is retried counts twice.
//   - Memory does not grow with the amount of data.
//   - No error repeats a password.
package transfer
