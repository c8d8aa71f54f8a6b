package persist

import "github.com/rankd/rankd/internal/base/persist"

// An FS carries out everything that decides what survives a power failure, so that a
// test can stand in for the disk. Reads go straight to the system. Its methods are:
//
//	OpenFile(path string) (File, error) // for writing, creating it if need be
//	Rename(from, to string) error
//	Remove(path string) error
//	SyncDir(dir string) error        // makes creations, renames and removals durable
//	Free(dir string) (uint64, error) // the bytes that files there may still take
type FS = persist.FS

// A File is open for writing. It is an [io.WriterAt] and an [io.Closer], and its
// Sync() error makes its contents and size durable.
type File = persist.File

// OS is the real [FS]. Embed it to replace only some of the methods.
type OS = persist.OS
