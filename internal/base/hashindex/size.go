package hashindex

import "github.com/rankd/rankd/internal/base/paged"

// Size returns the bytes that the index holds.
func (x *Index) Size() int { return x.segments.Size() + paged.SliceSize(x.sizes) }
