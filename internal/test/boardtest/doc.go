// Package boardtest holds the tests that judge boards from outside, through a
// socket, against docs/boards.md, groups.md, competitions.md and board/rules.go.
// It has no code of its own.
//
// The oracle is a model that shares nothing with the server, not even a calendar.
// Its vocabulary:
//
//   - A bucket is something that takes events: one period, a span, all or trending.
//     A share is the bucket of one group within it.
//   - A history is every event and correction that a bucket took for one member.
//   - A standing is what a history comes to. None is stored: every answer replays
//     the histories and sorts the result.
//   - A view is what a key reads as: a run of buckets, merged from the oldest.
//   - A stream draws commands from a seed, each with the reply that the model expects.
//
// What a stream cannot show has tests of its own: faults known from other
// leaderboards, views as keys, refusals, jumps of the clock, concurrency, memory over
// a year, and the examples in the manual.
//
//	RANKD_SEED=7 go test ./internal/test/boardtest -run Model -rounds 100
package boardtest
