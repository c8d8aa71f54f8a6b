package transfer

import "regexp"

// OffsetsKey names the hash that holds a plain sorted set's offsets, with a field for each topic.
func OffsetsKey(set string) string { return set + ":offsets" }

// offsetsForm is what rankd consume writes: a topic's ID, then an offset and perhaps an epoch for each partition.
var offsetsForm = regexp.MustCompile(`^[\w-]{22}( \d+(/\d+)?)+$`)

// AreOffsets tells the contents of such a hash from those of an application's own.
func AreOffsets(fields map[string]string) bool {
	for _, value := range fields {
		if !offsetsForm.MatchString(value) {
			return false
		}
	}
	return len(fields) > 0
}
