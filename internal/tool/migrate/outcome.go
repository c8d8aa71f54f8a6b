package migrate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An Outcome is what became of a key.
type Outcome int

// The outcomes, of which the first four leave nothing to be done.
const (
	Copied    Outcome = iota // and verified
	WouldCopy                // in a dry run
	Identical                // the destination had it already
	Vanished                 // from the source, and there is no copy

	Unsupported  // a stream, or a module's type
	FieldExpiry  // a hash with fields that expire
	SourceBoard  // a board in the source, and an end that has no DUMP of rankd's
	BoardRefused // by the destination
	Exists       // the destination has something else under the name
	TargetBoard  // the destination has a board under the name
	Hidden       // the name is that of a view of a board in the destination
	OffsetsLeft  // a consumer's offsets, which could not follow their set

	Changed      // in the source, during the run
	BoardDiffers // from its copy, which arrived whole
	Deleted      // from the source, after it was copied
	Appeared     // in the source, after its keys were listed

	Faulty // the copy differs from a source that has not changed

	outcomes
)

var wording = [outcomes]struct{ label, meaning string }{
	Copied:       {"copied", "each was verified against the source"},
	WouldCopy:    {"would be copied", "this was a dry run"},
	Identical:    {"already there", "the destination had the same value and expiry"},
	Vanished:     {"vanished", "expired or deleted in the source meanwhile, with no copy left"},
	Unsupported:  {"skipped, unsupported", "only strings, hashes, lists, sets and sorted sets are copied"},
	FieldExpiry:  {"skipped, fields expire", "rankd cannot expire the fields of a hash"},
	SourceBoard:  {"skipped, a board", "both servers must be a rankd that has DUMP; otherwise save its views with rankd export"},
	BoardRefused: {"skipped, board refused", "the destination gave the reason above"},
	BoardDiffers: {"changed since the copy", "a board arrived whole, but its digests differ now; stop its writers on both servers, then run again with --replace"},
	Exists:       {"skipped, exists", "the destination has another value or expiry; --replace replaces it"},
	TargetBoard:  {"skipped, a board in the destination", "only a board replaces one; fill it with rankd import, or DEL it"},
	Hidden:       {"skipped, hidden by a board", "in the destination, the name up to its @ is a board's; rename one of them"},
	OffsetsLeft:  {"skipped, a set's offsets", "deal with the cause above and run again, before rankd consume feeds the copy"},
	Changed:      {"changed in the source", "stop its writers, then run again with --replace"},
	Deleted:      {"deleted in the source", "the destination still has the key; DEL it there"},
	Appeared:     {"new in the source", "not copied; stop its writers, then run again"},
	Faulty:       {"FAULTY", "the source is unchanged, but the copy differs or is missing; look for eviction or other writers in the destination"},
}

func (o Outcome) String() string { return wording[o].label }

// OK reports whether the outcome leaves nothing to be done.
func (o Outcome) OK() bool { return o <= Vanished }

func (o Outcome) arrived() bool { return o < Vanished }

// A Result is the outcome for one key.
type Result struct {
	Key     string
	Outcome Outcome
	Detail  string
}

// String returns one line, which is plain text whatever bytes the key has.
func (r Result) String() string {
	return strings.TrimSpace(fmt.Sprintf("%v: %q %s", r.Outcome, r.Key, r.Detail))
}

// A Summary totals a run.
type Summary struct {
	Counts         [outcomes]int64 // of keys, by Outcome
	HyperLogLogs   int64           // how many arrived in a rankd, which cannot count them
	OtherDatabases map[int]int64   // how many keys the source has in each that was not asked for
}

// Unfinished counts the keys whose outcome is not OK.
func (s Summary) Unfinished() (n int64) {
	for outcome, count := range s.Counts {
		if !Outcome(outcome).OK() {
			n += count
		}
	}
	return n
}

// String returns a line for each outcome that occurred, and for each caveat.
func (s Summary) String() string {
	var b strings.Builder
	for outcome, count := range s.Counts {
		if count > 0 {
			fmt.Fprintf(&b, "%s %v: %s.\n", keys(count), Outcome(outcome), wording[outcome].meaning)
		}
	}
	if b.Len() == 0 {
		b.WriteString("No keys were found to copy.\n")
	}
	if s.HyperLogLogs > 0 {
		fmt.Fprintf(&b, "HyperLogLogs are in %s: rankd keeps their bytes as strings, but has no PFADD or PFCOUNT.\n", keys(s.HyperLogLogs))
	}
	for _, db := range slices.Sorted(maps.Keys(s.OtherDatabases)) {
		fmt.Fprintf(&b, "Database %d of the source has %s, not part of this run: choose it with /%[1]d in the URLs.\n", db, keys(s.OtherDatabases[db]))
	}
	return b.String()
}

func keys(n int64) string {
	if n == 1 {
		return "1 key"
	}
	return fmt.Sprint(n, " keys")
}
