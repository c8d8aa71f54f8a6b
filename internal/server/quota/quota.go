// Package quota bounds what a read-only client may have the server hold, so that those who
// cannot write cannot crowd out those who do.
package quota

// Held is the most bytes that such a client may have held in each of three ways: as input,
// as replies, and as its transaction, watched keys and subscriptions together. It is also
// all that any transaction may take while memory is full.
const Held = 4 << 20

// Results is the same for what its commands leave behind: for its tracked keys, and for the
// replies of a transaction.
const Results = 4 * Held

// EntrySize estimates the memory of a watched key or a subscription from its length.
func EntrySize(length int) int {
	const bookkeeping = 192
	return 2*length + bookkeeping
}
