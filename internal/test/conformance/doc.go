// Package conformance holds the tests that judge rankd from outside, through a
// socket, as a client would. It has no code of its own.
//
// The oracle is a real Redis, consulted in two ways:
//
//   - A transcript is a text file of commands and the replies that Redis gave
//     them. Replaying one needs only Go. The files and their format are in
//     testdata.
//   - The differential test sends one seeded stream of random commands to rankd
//     and to a live Redis. Without a Redis it is skipped, except in CI.
//
// Replies are compared byte for byte. Where Redis specifies less than that, the
// looser comparison is a view, and has a name.
//
// What one connection cannot show has tests of its own: blocking pops, WATCH,
// scans of changing collections, atomicity and linearizability.
//
//	go test ./internal/test/conformance -record    # fill in the transcripts' replies
//	RANKD_SEED=7 go test ./internal/test/conformance -run Differential -rounds 100
package conformance
