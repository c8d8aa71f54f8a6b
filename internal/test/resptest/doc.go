// Package resptest drives a RESP server from a test.
//
// A [Conn] sends a [Command] and reads a [Reply], a tree that keeps every byte
// of what arrived. It shares no code with the server, so a mistake in framing
// cannot cancel itself out. A [Client] is a Conn that fails its test instead
// of returning errors.
//
// A [Generator] turns a seed into an endless stream of commands. A [Family] is
// a table of command forms to draw from, and a [Profile] sets the size of the
// collections and the spread of their scores. The stream depends on nothing
// but the seed and the calls made, and only the [Sampling] family lets the
// server choose, so two correct servers fed one stream end in one state.
package resptest
