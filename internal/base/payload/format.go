package payload

// This is the layout of a payload. docs/file-formats.md defines the types of fields.
//
// DUMP gives a payload of one piece. DUMP.NEXT gives one of several, a piece at a time.
//
//	Bytes  Field of a piece
//	5      "rankd"
//	1      Format version
//	1      Flags: 1 on the last piece; 2 if the next piece continues the same section of a snapshot
//	Any    A chunk
//	8      The 64-bit XXH3 of all the above, little-endian. Its seed is that of the piece before, or
//	       0.
//
// For a value, the chunks hold its kind and its contents, as in a snapshot, with no key and no
// deadline. For a backup they are the chunks of a snapshot with no replica set's section, and the
// last piece is empty. No field spans two chunks.
