// Package clienttest runs real client libraries and Redis's tools against rankd. It
// holds only tests.
//
// Every library plays the scenario of testdata, with its default settings,
// through each kind of access: open, by password, and by password over TLS. It only
// reports what it got, so the expected values stand once, in expected.json.
//
// Files whose tests run outside programs are left out under the race detector, where
// they would show little that the Go clients do not.
package clienttest
