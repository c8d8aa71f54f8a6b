package state

// This is the layout of what the log and the snapshot carry. docs/file-formats.md defines the types
// of fields.
//
// # Records
//
// A record is the effects of one or more commands, and a transaction is never split over records.
// It is a run of operations, each a varint and its fields.
//
//	        Operation                           Fields
//	16      Advance the time                    A string that holds a time step
//	17      Give a zone's rules                 Its name; a string of pairs: varint seconds since
//	                                            the last change (the first since 1900), and an int
//	                                            offset
//	18      Flush databases                     Ints: from, and up to
//	19      Publish, in a replica set           An int, 1 for a shard channel; the channel; the
//	                                            message
//	20      Select the key that those below     A varint database; the key
//	        work on
//	21      Delete, also on expiry
//	22      Set the deadline                    A time, or 0 for none
//	23      Store a merge's result, or a        A string that holds a kind and a value, as in a
//	        restored value                      snapshot
//	24, 25  Move; copy                          An int database; the new key
//	26      Set a string                        A deadline, or -1 to keep it; the string
//	27      Overwrite part of a string          An int offset; a string
//	28      Set a score                         Member, double
//	29      Add to a set                        Member
//	30      Set a hash's field                  Field, value
//	31      Remove a member or a field          Its name
//	32      Remove ranks, or elements of a      Ints: from, and up to
//	        list
//	33      Change a board                      A string of the operations in package board
//	34, 35  Insert an element; replace one      An int index; the element
//	36      Remove equal elements               An int count, negative to start at the tail; the
//	                                            element
//	37      Move an element                     Ints for the source's end and the destination's, 0
//	                                            for the head; the destination key
//	38      Name the key as a sorted set for
//	        the next change of a board
//	39      Remove the key, a list of the       That key
//	        pieces of a payload, and give
//	        their value to another key
//
// A time step is the time, an int of all running time so far, and a flag for a clock that has come
// back. Two ints follow for each jump of the last seven days: its size, and the running time at
// which it was seen.
//
// # Sections of a snapshot
//
// The data of a section's chunks, end to end, begins with a tag. After 16 come a string that holds
// a time step, and each zone's name and rules. After 17 comes a run of keys. A chunk ends only
// between keys, members, fields or pieces. A key is a varint database, a string name, a varint
// deadline in Unix milliseconds (0 for none), a varint kind, and a value:
//
//	Kind           Value
//	1, sorted set  A varint count, then for each member, in order, a string and an 8-byte IEEE 754
//	               score
//	2, set         A varint count, then a string for each member
//	3, board       See package board
//	4, string      A varint length, then its bytes in pieces: strings of up to 16 KiB, and gaps,
//	               that add up to that length. A gap is an empty string and a varint count of zeros.
//	5, hash        A varint count, then for each field a string name and a string value. A small
//	               hash is in its order.
//	6, list        A varint count, then a string for each element, from the head
//
// # Format 3
//
// Its records are commands and its sections have no tag, so both begin with a byte below 16.
