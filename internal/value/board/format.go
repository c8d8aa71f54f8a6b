package board

// This is the layout of a board in the log and in a snapshot. docs/file-formats.md defines the
// types of fields.
//
// The units are numbered from 0: minute, hour, day, week, month, year, quarter, cycle. A series is
// the retained periods of one unit or cycle. They are stored shortest first, a month counting as 30
// days and a quarter as 91, and then by unit and name.
//
//	Part         Fields
//	Definition   A varint count, then the arguments of RANK.CREATE as strings, with no defaults left
//	             out
//	Timeline     For each series, a varint count of bounds, then each as an int difference from the
//	             last (the first from 0). Adjacent bounds enclose a period.
//	Address      A string, the name of a span or a cycle, or empty; a varint unit; the period's
//	             start
//	Place        Two strings, a dimension and a group. Both are empty for the main ranking.
//	Precedence   A varint: an event's time in nanoseconds, or its tiebreak as order-preserving bits
//	Entry        A double and a precedence
//	List         A varint count, then the elements
//	Interval     Two times: from, and up to
//	Ballot       Where a vote counts: its time, and a list of addresses, each with a place. The span
//	             "trending" is the trending view.
//	Fingerprint  A string: the first 12 bytes of the little-endian SipHash-2-4-128, under the
//	             board's key, of the member as a string and then the bytes of an ID or a voter
//
// In the log, each operation is a varint and its fields:
//
//	        Operation                           Fields
//	1       Advance the clock, and roll over    Time
//	        as the recorded zone rules say
//	2       Create or alter                     Definition
//	3       Rewind                              Time
//	4       Count an event                      Member, double, time, precedence less the time in
//	                                            nanoseconds (modulo 2^64)
//	5       Correct a score. A member that is   Member, address, place, entry
//	        there keeps its own precedence.
//	6       Remove from one period or group     Member, address, place
//	7       Erase                               Member
//	8       Ban or lift a ban                   Member, flag
//	9       Set metadata                        Member, string
//	10      Remember an ID                      Fingerprint
//	11      Cast a vote                         Member, voter, time, precedence as for 4, list of
//	                                            places
//	12      Take a vote back                    Member, voter, time
//	14      Set the key                         A string of 16 bytes
//	15      Replace a period with the sorted    Address, place, the precedence of a new member
//	        sets that the record has just
//	        named
//	16      Count an event with options         As for 4, then a list of places, the detail, and a
//	                                            flag for CORRECT
//	17      Move                                Member, place
//	18      Set a division                      Member, varint
//	19, 20  Hide or show a member; ban a voter  Name, flag
//	        or lift that
//	21      Forget a voter                      Voter
//	22      Merge                               From, into
//	23      Seal                                ID, address
//	24      Put a placeholder in sealed         Member
//	        periods
//	25      Move a span                         Name, interval
//	26      Set a topic's offsets, or forget    Name, string
//	        them if they are empty
//
// In a snapshot, a board's buckets are its spans in the order of the definition, then the periods
// of each series, oldest first, and then the lapsed periods. Lapsed is what has gone by the clock,
// but not by the trusted time. A bucket's marks are an incomplete flag, a list of the intervals
// whose votes it lacks, and a sealed flag that an ID follows if it is set. The header is:
//
//  1. The definition, the timeline and the clock.
//  2. Times: the trusted one, the first and the last event, the last alteration, and the last that
//     retained more periods.
//  3. The times by which periods were final and IDs forgotten at the last alteration: by the clock,
//     then by the trusted time.
//  4. The latest precedence, and a double that bounds all scores.
//  5. For each retained bucket that has marks, a 1, its address and its marks. Then a 0.
//  6. A list of lapsed periods: an address, its end, the time at which it may be freed, and its
//     marks.
//  7. With TRENDING, the time at which that view is complete, and the time from which it has every
//     vote.
//  8. A flag for a board that accepts any setting, and a list of past settings, each a string name
//     and a string value.
//  9. A flag, and if it is set the key.
//  10. The number of the last placeholder, and a list of the dimensions that were added late, each
//     a name and a time.
//  11. With a league, its intakes: a list with each division's newest cohort and how many members
//     that has had. Then a list of the doubtful periods, whose close is not yet trusted, each an
//     interval and its intakes.
//
// Items follow, each a varint and its fields:
//
//	           Item                                Fields
//	1          Metadata                            Member, string
//	2          Voter                               Member, voter, double time
//	3, 11, 12  A banned member, a banned voter, a  Name
//	           hidden member
//	4          ID                                  Fingerprint, time of arrival
//	5          Vote taken back                     Fingerprint, time of arrival, time of the vote
//	6          Votes that a correction has         Member, address, place (the dimension "*" is
//	           overwritten                         every place), interval
//	7          A vote that counts elsewhere than   Member, voter, ballot
//	           its time and groups imply
//	8          Votes that were taken back and      Member, voter, list of ballots
//	           still count somewhere
//	9          The groups of a vote                Member, voter, a string that holds a list of
//	                                               places
//	10         Lapsed, from before a member left   Member, varint index of that stay, the time at
//	           and returned                        which it may be freed, then item 1, 2, 6, 7, 8 or
//	                                               9 without its member
//	13, 14     An entry in a group; any entry of   Member, the number of a bucket, place, entry
//	           a hidden member
//	15         Detail                              Member, the number of a bucket, place, string
//	16         Division                            Member, varint, and 0 or the time before which no
//	                                               period's result changes it
//	17         The result of a doubtful period     Member, varint division, varint index of the
//	                                               period
//	18         A topic's offsets                   Name, string
//	19 + n     Entry of bucket n. With TRENDING,   Member, entry
//	           scores and times of last events
//	           follow the buckets three times: of
//	           its members, of those that have
//	           faded, and from before a member
//	           returned.
//	0          End                                 A varint count of the items
//
// Entries come first, by bucket and place, and each ranking from its lowest. A sealed one keeps
// that order. Windows and sums are not stored.
