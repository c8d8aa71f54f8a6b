package protocol

import "io"

// WriteTo passes everything written to out, and empties w. Unlike [Writer.Bytes] it
// runs each stream only as fast as out takes it, and stops them all at an error.
func (w *Writer) WriteTo(out io.Writer) (written int64, err error) {
	w.drain(func(p []byte) bool {
		if err == nil && len(p) > 0 {
			var n int
			n, err = out.Write(p)
			written += int64(n)
		}
		return err == nil
	})
	return written, err
}
