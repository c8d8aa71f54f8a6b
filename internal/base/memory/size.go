package memory

import (
	"math"
	"strconv"
	"strings"
)

var units = map[string]int64{
	"": 1, "b": 1,
	"k": 1e3, "m": 1e6, "g": 1e9,
	"kb": 1 << 10, "mb": 1 << 20, "gb": 1 << 30,
}

// ParseSize reads a number of bytes in Redis's units, in any letter case: "1k" is
// 1000 and "1kb" is 1024, and so on for m and g.
func ParseSize(text string) (bytes int64, ok bool) {
	suffix := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseInt(strings.TrimSuffix(text, suffix), 10, 64)
	unit, isUnit := units[strings.ToLower(suffix)]
	if err != nil || !isUnit || n > math.MaxInt64/unit {
		return 0, false
	}
	return n * unit, true
}

// AppendSize formats a number of bytes as Redis's INFO does: "512B", "1.50M".
func AppendSize(text []byte, bytes uint64) []byte {
	size, prefix := float64(bytes), -1
	for ; size >= 1024; size /= 1024 {
		prefix++
	}
	if prefix < 0 {
		return append(strconv.AppendUint(text, bytes, 10), 'B')
	}
	return append(strconv.AppendFloat(text, size, 'f', 2, 64), "KMGTPE"[prefix])
}
