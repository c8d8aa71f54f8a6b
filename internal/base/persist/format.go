package persist

// This is the layout of each file. docs/file-formats.md defines the types of fields.
//
// # The manifest
//
//	Bytes   Field
//	8       "rankdlog"
//	4       Format version
//	8       History
//	8 each  The first position of each segment, then the position after the last
//	4       Checksum of all the above
//
// # The watermark
//
// The history and a position, 8 bytes each, and a checksum of the two. It is overwritten in place
// each second in which more of the log was synced, and is itself synced at a clean stop. A log that
// ends before that position is damaged. A watermark that is missing, fails its checksum or has
// another history is ignored.
//
// # The log
//
// The segments, end to end, are one stream of frames followed by zeros. A frame may span segments.
// Each segment's file ends with a label that is not part of the stream: the history, the segment's
// first position, and a checksum of the two. A frame may have no records.
//
// Once a snapshot is complete, the segments before its position are removed. What is left before
// that position is overwritten with 0xEE, and is never read.
//
//	Bytes  Field
//	8      History
//	8      The frame's own position
//	8      The position up to which the log had been synced when the frame was written
//	8      Size of the whole frame
//	4      Checksum of the records
//	4      Checksum of the five fields above
//	       Records, each a string
//	1      0xA5
//
// # The snapshot
//
// A bbolt database, followed by a footer:
//
//	Bytes  Field
//	8      "rankdsnp"
//	4      Format version
//	4      Checksum of the file before the footer
//	4      Checksum of the three fields above
//
// The bucket "chunks" maps 32-bit big-endian numbers, from 0, to chunks:
//
//	Bytes  Field
//	8      "rankdchk"
//	8      History
//	8      The snapshot's position in the log
//	4      The chunk's number
//	4      Its section: the number of the first chunk that it continues, or its own
//	4      Size of the data
//	       Data
//	4      Checksum of all the above
//
// The last chunk has section 0xFFFFFFFF. Its data is the time of the snapshot in Unix milliseconds
// and the number of keys, 8 bytes each.
