// Package zset is a sorted set: members, which are arbitrary bytes, ordered by a
// score and then by their bytes, as in Redis. A rank is a position in that
// order, counted from 0.
//
// # Forms
//
// A small set is one packed list, in order. A large one has two parts:
//
//   - A dictionary stores each member's name once and gives it a 32-bit ID.
//   - A counted B+ tree orders the IDs. Leaves hold scores and IDs; a branch
//     holds, for each child, a lower bound and the number of members below it.
//
// Each ID also has a place: the leaf and slot that hold it. So a member's score,
// its rank and its removal need no search of the tree and compare no names.
// There is no Go pointer per member, and a member of 17 bytes takes about 47 in
// all.
//
// A skiplist, Redis's choice, misses the cache at each of some twenty hops, and
// each miss waits for the one before. Here a write misses on three links, and
// [Set.Prefetch] overlaps even those across a batch of operations.
//
// # Clones
//
// All parts of a large set lie in copy-on-write pages, so [Set.Clone] takes
// microseconds per million members. A clone that nobody writes to is a frozen
// view: it can be read at leisure while the original changes.
//
// # Shared names
//
// Several sets can order the members of one dictionary, and can break ties by a
// number before they compare names; see [Names] and [Shared].
//
// # Concurrency
//
// A Set may be read by many goroutines at once, but needs outside locking when
// it is written or cloned. Clones are independent. A member that a method hands
// out must not be modified, and is valid until the set changes.
package zset
