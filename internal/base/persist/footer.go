package persist

import (
	"bytes"
	"hash/crc32"
	"io"
	"os"
)

// A snapshot ends with a footer that bbolt ignores: a checksum of the whole file.
// bbolt checks none of its own pages, and on a damaged one it can panic, fault,
// loop or quietly go back a transaction. So it only sees files that pass.
const (
	footerMagic = "rankdsnp"
	footerSize  = len(footerMagic) + 3*4
)

func checksumFile(file io.ReaderAt, size int64) (uint32, error) {
	hash := crc32.New(castagnoli)
	_, err := io.CopyBuffer(hash, io.NewSectionReader(file, 0, size), make([]byte, 256<<10))
	return hash.Sum32(), err
}

// footerFor returns the footer for the first size bytes of a file.
func footerFor(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sum, err := checksumFile(file, size)
	footer := le.AppendUint32(le.AppendUint32([]byte(footerMagic), Version), sum)
	return le.AppendUint32(footer, checksum(footer)), err
}

// verifyFooter checks a whole snapshot file, and returns its size.
func verifyFooter(path string) (size int64, err error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if size, err = file.Seek(0, io.SeekEnd); err != nil {
		return 0, err
	}
	footer, start := make([]byte, footerSize), size-int64(footerSize)
	if start >= 0 {
		if _, err := file.ReadAt(footer, start); err != nil {
			return 0, err
		}
	}
	body, sealed := unseal(footer)
	body, marked := bytes.CutPrefix(body, []byte(footerMagic))
	if !sealed || !marked {
		return size, damaged(path, "it does not end as a snapshot does: it is cut short, damaged or another kind of file")
	}
	if err := checkVersion(path, le.Uint32(body)); err != nil {
		return size, err
	}
	sum, err := checksumFile(file, start)
	if err == nil && sum != le.Uint32(body[4:]) {
		err = damaged(path, "its checksum is wrong")
	}
	return size, err
}
