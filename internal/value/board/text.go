package board

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/rankd/rankd/internal/base/protocol"
)

// quote makes a client's text safe to repeat in an error.
func quote[T string | []byte](text T) string { return fmt.Sprintf("%.64q", text) }

// ParseValue reads a value, a score or a tiebreak.
func ParseValue(text []byte) (float64, error) {
	value, ok := protocol.ParseDouble(text)
	if !ok {
		value = math.NaN()
	}
	return CheckValue(value, text)
}

// CheckValue is ParseValue for text that has already been read as a double.
func CheckValue(value float64, text []byte) (float64, error) {
	fits := math.Abs(value) < MaxScore
	if math.Abs(value) == MaxScore { // which 2^53 + 1 is rounded to
		const longest = 64
		exact, isNumber := new(big.Rat).SetString(string(text[:min(len(text), longest)]))
		fits = isNumber && len(text) <= longest && exact.Abs(exact).Cmp(big.NewRat(MaxScore, 1)) <= 0
	}
	if !fits {
		return 0, fmt.Errorf("%s is not a number between -2^53 and 2^53", quote(text))
	}
	return value + 0, nil // not -0
}

// Times lie between 1973, below which a number looks like seconds, and 2255,
// where a stamp would soon overflow.
const (
	minTime = 100_000_000_000
	maxTime = 9_000_000_000_000
)

// ParseTime reads Unix milliseconds or RFC 3339.
func ParseTime(text []byte) (int64, error) {
	ms, isNumber := protocol.ParseInt(text)
	if !isNumber {
		t, err := time.Parse(time.RFC3339, strings.ToUpper(string(text)))
		if err != nil {
			return 0, fmt.Errorf("%s is not a time: give Unix milliseconds, or RFC 3339 such as 2027-01-02T15:04:05+08:00", quote(text))
		}
		ms = t.UnixMilli()
	}
	switch {
	case isNumber && ms > 0 && ms < minTime:
		return 0, fmt.Errorf("%d looks like seconds: give Unix milliseconds, as in %[1]d000", ms)
	case ms < minTime || ms > maxTime:
		return 0, fmt.Errorf("%s is not a time between 1973 and 2255, in Unix milliseconds or RFC 3339", quote(text))
	}
	return ms, nil
}

func formatTime(ms int64) string { return time.UnixMilli(ms).UTC().Format(time.RFC3339Nano) }

const dayLength = 24 * 60 * 60 * 1000

// durationUnits are in the order in which formatDuration prefers them.
var durationUnits = []struct {
	suffix string
	ms     int64
}{{"d", dayLength}, {"h", 60 * 60 * 1000}, {"m", 60 * 1000}, {"s", 1000}, {"ms", 1}, {"w", 7 * dayLength}}

func parseDuration(text string) (int64, error) {
	const longest = 36525 * dayLength
	for _, unit := range durationUnits {
		digits, hasUnit := strings.CutSuffix(strings.ToLower(text), unit.suffix)
		if n, err := strconv.ParseUint(digits, 10, 63); hasUnit && err == nil && int64(n) <= longest/unit.ms {
			return int64(n) * unit.ms, nil
		}
	}
	return 0, fmt.Errorf("%s is not a duration: give a whole number of ms, s, m, h, d or w, up to 100 years, as in 90m", quote(text))
}

func formatDuration(ms int64) string {
	i := 0
	for ms%durationUnits[i].ms != 0 {
		i++
	}
	return strconv.FormatInt(ms/durationUnits[i].ms, 10) + durationUnits[i].suffix
}
