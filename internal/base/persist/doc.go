// Package persist keeps a server's data in a folder: a snapshot, and a log of the
// writes since. It knows nothing of what they contain. format.go gives
// the layout of each file.
//
// # Vocabulary
//
// A record is bytes that are stored whole or not at all. The log is one stream of
// bytes in which records travel in checksummed frames, and a position is an offset
// in that stream. The stream is laid across segments: files that are filled with
// zeros and labelled before use, and are listed in the manifest.
//
// A snapshot is all state at one position. It is a bbolt file of checksummed
// chunks, grouped in sections that can be loaded independently.
//
// The watermark is a position up to which the log is known to have been synced.
//
// A history is a random number that a snapshot, the manifest, every label and every
// frame have in common, so that files from different folders are never mixed.
//
// # Invariants
//
//   - The log reaches back to the snapshot's position. A segment goes only once a
//     later snapshot has been synced and read back.
//   - Once a snapshot is complete, no file holds a record from before it. What shares a
//     segment with later records is overwritten.
//   - A segment is synced at its full size before the manifest lists it. So a file
//     that is short or missing is damage, never the trace of a crash, and a full
//     disk shows before a write is accepted.
//   - A crash leaves zeros where a frame's bytes did not arrive. Recovery drops a
//     bad frame only if it has such a hole, and neither the watermark nor a later
//     frame knew it as synced. After a clean stop the watermark is the log's end.
//   - After a failed sync the log accepts nothing. The kernel may have dropped the
//     pages, and a second sync would succeed without them.
//
// An append-only file would be simpler, but it cannot tell truncation from a clean
// end, and it finds the disk full only after the write has been applied.
package persist

// Version is the format of the files that this package writes.
const Version = 4
