package blob

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rankd/rankd/internal/test/seed"
)

func TestBlobAndItsClonesFollowAModel(t *testing.T) {
	r := seed.Rand(t)
	source := rand.NewChaCha8([32]byte{}) // of contents only
	size := func() int { return r.IntN([]int{3, 50, PageSize, 4 * PageSize}[r.IntN(4)]) }
	var blobs [3]Blob
	var models [3][]byte
	for step := range 2000 {
		i, text := r.IntN(len(blobs)), make([]byte, size())
		if r.IntN(4) > 0 { // or else zeros, which may get no page
			_, _ = source.Read(text)
		}
		switch offset := size(); r.IntN(4) {
		case 0:
			blobs[i].Set(text)
			models[i] = text
		case 1:
			other := (i + 1) % len(blobs)
			blobs[i].Release()
			blobs[i], models[i] = blobs[other].Clone(), bytes.Clone(models[other])
		default:
			blobs[i].WriteAt(text, offset)
			if len(text) > 0 {
				models[i] = append(models[i], make([]byte, max(offset+len(text)-len(models[i]), 0))...)
				copy(models[i][offset:], text)
			}
		}
		for i, model := range models {
			b, to := &blobs[i], r.IntN(len(model)+1)
			from := r.IntN(to + 1)
			part := slices.Concat(slices.Collect(b.Pieces(from, to))...)
			if !b.Equal(model) || !bytes.Equal(b.Bytes(), model) || !bytes.Equal(part, model[from:to]) || b.Equal(text) != bytes.Equal(model, text) {
				t.Fatalf("step %d: blob %d differs from its model", step, i)
			}
		}
	}
}

func TestAGapHoldsNoPages(t *testing.T) {
	var b Blob
	b.WriteAt([]byte("x"), 500<<20)
	if b.Len() != 500<<20+1 || b.Size() > 1<<20 {
		t.Errorf("%d bytes take %d", b.Len(), b.Size())
	}
}

func TestAGapStaysFreeWhenCopiedPieceByPiece(t *testing.T) {
	var original, copied Blob
	original.WriteAt([]byte("x"), 1000*PageSize)
	for piece := range original.Pieces(0, original.Len()) {
		copied.WriteAt(piece, copied.Len())
	}
	if !copied.Equal(original.Bytes()) || copied.Size() > 10*PageSize {
		t.Errorf("a copy of %d bytes has %d, and takes %d", original.Len(), copied.Len(), copied.Size())
	}
}
