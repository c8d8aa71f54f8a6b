package rowfile

// These are the rules by which a file's layout is found. docs/data-files.md has what most
// users need.
//
// # Text
//
//   - A byte-order mark overrides --encoding, and no encoding is guessed. A row with invalid UTF-8
//     or a NUL is an error. In a decoded file, so is U+FFFD. Lines end in LF, CRLF or CR.
//   - A file is a JSON array if it begins as one. It is JSON Lines if its name ends in .jsonl or
//     .ndjson, or if a line that begins an object comes before any header. Otherwise it is a table.
//
// # Tables
//
//   - Names are compared without case, spaces, "_", "-" and "#". Two columns that fit one role
//     equally are an error. A column that a flag chooses is not found by name for another role.
//   - The header is the first line that names a member and a score, among the first 50 that are not
//     blank and within 1 MiB. Its separator is the file's, unless --separator or Excel's "sep=;"
//     line gives one.
//   - With no header there is no title, and blank columns do not count. The separator is the one
//     that gives the most rows in the first 50 lines. On a tie, tabs and semicolons beat commas, so
//     "alice;1,5" scores 1.5. A tie of pipes and commas needs --separator.
//   - With --voter, the voter takes the score's place. No number then tells a header from a row, so
//     columns that are chosen by number under a header need --header.
//   - A quote in the middle of a bare cell is text, and a backslash always is. A value beyond the
//     last column is an error.
//   - In a stream, the first good row decides the layout, and a row is one line, so that a stray
//     quote cannot hold up the rest. A last row with no line end is bad: "b,25" may be half of "b,2500".
//
// # JSON
//
//   - The first object decides the keys of the member and the score, and must have any key that a
//     flag names. That of a group, a tiebreak or a detail need only be in some object, but in a
//     stream rows are bad until one has every key.
//   - A number that is a name stays as it is written, and metadata that is no string keeps its JSON
//     text. Infinity must be a string. Only null and "" are no metadata.
//   - Several bare arrays in a row, as from a paged API, are read as one. Bad syntax in an array
//     ends the file.
//
// # Values
//
//   - A group has no value only where metadata has none, since NA is Namibia.
//   - A row is a total if its label has a word for one, and its score is within 0.1% of the sum of
//     the rows above, or of those since a subtotal. The first row is compared with those below.
//     Exports and streams are not checked.
//   - The first score that shows a decimal mark sets it, and the other mark is then an error. JSON's
//     own numbers always have a point. A score such as 2.5 or 0.125, anywhere in a file, removes
//     the doubt of 12.500 beside 950. A stream cannot wait for one, and stops once it has seen both.
//   - A day above 12 shows the order of a date, and dots put the day first. A year of two digits is
//     from 2000 on.
//   - Where daylight saving skips or repeats a time, the offset before the change applies: a skipped
//     02:30 is 03:30, and a repeated 01:30 is the first.
//   - Unix time has 10, 13, 16 or 19 digits. Times are rounded down to milliseconds, and those
//     before 1970 are errors.
//
// # Exports
//
// A table escapes a cell that is not UTF-8, has a control character, is an empty member, or begins
// with white space or an apostrophe. It also escapes one that would read as a null or a rounded ID,
// or as a formula: with =, +, - or @ at its start or after a semicolon.
//
// # Speed
//
// A million rows took this long on a shared two-core AMD EPYC, with go test -run '^$' -bench .:
//
//	                              Read    Written
//	CSV, member and score         0.13 s  0.12 s
//	CSV, with times and IDs       0.38 s
//	JSON Lines, member and score  0.31 s  0.07 s
//	A JSON array                  0.59 s
