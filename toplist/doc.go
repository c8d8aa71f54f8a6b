// Package toplist keeps a short ranking in front of databases that hold the scores.
// It talks through go-redis to rankd or to Redis, and runs no scripts.
//
// A [List] is a sorted set of the best members, highest score first. Three parts
// work on it, each on as many application nodes as you like:
//
//   - A [Refiller] replaces it on the hour with the best rows of every [Shard].
//   - A [Batcher] raises its members' scores in between, with ZADD XX GT.
//   - A [Cache] copies its head into the node's memory on each whole minute.
//
// The databases are the truth: commit a score there first, and then give it to a
// Batcher. An update is a member's whole score, never an increment, so updates
// may be repeated and may arrive in any order.
//
// # Updates during a refill
//
// After a refill, the list is the best of the shards' rows and of the updates
// stored since that refill began, with the highest score for each member. So no
// update is lost to a query that ran too early to see it. Nothing else survives
// from the old list: a score that fell, or a member that left, goes at the first
// refill that begins after its last update was stored.
//
// For that, a Batcher also writes each update to a draft of the next list. A
// refill empties the draft, queries the shards, adds their rows to the draft and
// renames it over the list. Merging with the old list instead would let no score
// fall, and would miss the updates of members who are about to enter. A write
// that bypasses the Batcher is not in the draft, and has no such protection.
//
// # Keys
//
// Beside a list's own key K, the package owns these:
//
//	K:refill:draft  the next list, of at most List.Size members
//	K:refill:lease  names the one refill that may replace the list
//	K:refill:began  when the last good refill began, in Unix milliseconds
package toplist
