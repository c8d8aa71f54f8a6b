package rowfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// Options say what a file does not say for itself. The zero value reads most files.
// The tags make the fields into kong flags.
type Options struct {
	Format    string `placeholder:"csv|tsv|jsonl|json" help:"The format of the rows. By default their content tells."`
	Encoding  string `placeholder:"NAME" help:"The text's encoding, such as windows-1252, if it is not UTF-8 and has no byte-order mark."`
	Separator string `placeholder:"CHAR" help:"What parts the cells. By default a comma, semicolon, tab or pipe is found."`
	Decimal   string `placeholder:"point|comma" help:"The decimal mark, for a score such as 1,234."`
	DateOrder string `placeholder:"dmy|mdy|ymd" help:"The order of day, month and year, for a date such as 01/02/2027."`
	Header    bool   `help:"The first row is a header, whatever it says."`

	KeepTotals     bool `help:"Import rows that look like totals or subtotals."`
	KeepScientific bool `help:"Import members and IDs such as 7.65612E+16, which look like long numbers that a spreadsheet has rounded."`

	Member string `placeholder:"COLUMN" help:"The column of members, by name or by number from 1."`
	Score  string `placeholder:"COLUMN" help:"The column of scores."`
	Time   string `placeholder:"COLUMN" help:"The column of the events' times, or none."`
	ID     string `placeholder:"COLUMN" help:"The column of the events' IDs, or none."`
	Meta   string `placeholder:"COLUMN" help:"The column of metadata, or none."`

	In       []string `sep:"none" placeholder:"DIMENSION=COLUMN" help:"The column of the events' groups in a dimension, as in country=Land. Repeat it for each dimension."`
	Tiebreak string   `placeholder:"COLUMN" help:"The column of the events' tiebreaks."`
	Detail   string   `placeholder:"COLUMN" help:"The column of the events' details, such as a replay's link."`
	Voter    string   `placeholder:"COLUMN" help:"The column of voters. Each row is then a vote, and has no score."`

	Zone     *time.Location `kong:"-"` // of a time that has no offset; nil is UTC
	DayStart time.Duration  `kong:"-"` // the time of day of a date that has none
	Events   bool           `kong:"-"` // whether times and IDs are read
	Stream   bool           `kong:"-"` // never wait for more input than the next row
	// MayBeTruncated makes a table's last row an error unless it has a line end, since 12 may be half of 1234.
	MayBeTruncated bool `kong:"-"`

	// CheckLimit, if set, may refuse a score that reads as ±2^53, as 2^53 + 1 does.
	// It is given the score as strconv would format it, with every digit.
	CheckLimit func(plain []byte) error `kong:"-"`
}

// The formats.
const (
	formatCSV   = "csv"
	formatTSV   = "tsv"
	formatJSONL = "jsonl"
	formatJSON  = "json" // which is only read
)

var (
	formats      = map[string]string{"": "", formatCSV: formatCSV, formatTSV: formatTSV, formatJSONL: formatJSONL, "ndjson": formatJSONL}
	decimalMarks = map[string]byte{"": 0, "point": '.', "dot": '.', ".": '.', "comma": ',', ",": ','}
	dateOrders   = []string{"", dayFirst, monthFirst, yearFirst}

	separatorNames = map[string]byte{"": 0, "comma": ',', "semicolon": ';', "tab": '\t', `\t`: '\t', "pipe": '|', "space": ' '}
)

// settings are Options, checked and parsed. A zero value leaves the matter to the file.
type settings struct {
	format         string
	separator      byte
	decimal        byte
	dateOrder      string
	choices        choices
	header, stream bool
	mayBeTruncated bool
	checkLimit     func([]byte) error
}

func (o Options) parse() (s settings, err error) {
	s = settings{dateOrder: strings.ToLower(o.DateOrder), header: o.Header, stream: o.Stream, mayBeTruncated: o.MayBeTruncated, checkLimit: o.CheckLimit}
	var ok bool
	s.format, ok = formats[strings.ToLower(o.Format)]
	if strings.EqualFold(o.Format, formatJSON) {
		s.format = formatJSON
	} else if !ok {
		return s, fmt.Errorf("--format %q: give csv, tsv, jsonl or json", o.Format)
	}
	s.separator, ok = parseSeparator(o.Separator)
	if !ok {
		return s, fmt.Errorf("--separator %q: give tab, or one ASCII character that is no letter, digit or quote", o.Separator)
	}
	if s.format == formatTSV && s.separator == 0 {
		s.separator = '\t'
	}
	s.decimal, ok = decimalMarks[strings.ToLower(o.Decimal)]
	if !ok {
		return s, fmt.Errorf("--decimal %q: give point or comma", o.Decimal)
	}
	if !slices.Contains(dateOrders, s.dateOrder) {
		return s, fmt.Errorf("--date-order %q: give dmy, mdy or ymd", o.DateOrder)
	}
	if !o.Events {
		o.Time, o.ID = noColumn, noColumn
	}
	if o.Voter != "" && o.Score != "" {
		return s, errors.New("give --voter or --score, not both: a vote has no score")
	}
	flags := [roles]string{o.Member, o.Score, o.Time, o.ID, o.Meta, o.Voter, o.Tiebreak, o.Detail}
	_, groupColumns, err := o.splitIn()
	if err != nil {
		return s, err
	}
	copy(flags[roleGroup:], groupColumns)
	s.choices, err = parseChoices(flags)
	return s, err
}

// Dimensions returns those that In names, in the order of a [Row]'s Groups.
func (o Options) Dimensions() ([]string, error) {
	dimensions, _, err := o.splitIn()
	return dimensions, err
}

func (o Options) splitIn() (dimensions, columns []string, err error) {
	if len(o.In) > maxDimensions {
		return nil, nil, fmt.Errorf("--in is given %d times, and a board has at most %d dimensions", len(o.In), maxDimensions)
	}
	for _, in := range o.In {
		dimension, column, _ := strings.Cut(in, "=")
		if dimension == "" || column == "" {
			return nil, nil, fmt.Errorf("--in %q: give a dimension and its column, as in --in country=country", in)
		}
		if slices.Contains(dimensions, dimension) {
			return nil, nil, fmt.Errorf("--in names %q twice, and an event is in at most one group of a dimension", dimension)
		}
		dimensions, columns = append(dimensions, dimension), append(columns, column)
	}
	return dimensions, columns, nil
}

func parseSeparator(text string) (separator byte, ok bool) {
	if len(text) != 1 {
		separator, ok = separatorNames[strings.ToLower(text)]
		return separator, ok
	}
	c := text[0]
	return c, c < utf8.RuneSelf && !isDigit(c) && !isLetter(c) && !strings.ContainsAny(text, "\"\r\n\x00")
}

func isDigit(c byte) bool { return c-'0' <= 9 }

func isLetter(c byte) bool { return (c|0x20)-'a' <= 'z'-'a' }
