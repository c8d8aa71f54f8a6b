package lua

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// A directive is what follows a % in a format, as C's printf has it.
type directive struct {
	flags            string
	width, precision int // which is -1 if there is none
	verb             byte
}

func format(m *Machine) int {
	var out []byte
	for rest, arg := m.StringArg(1), 2; ; {
		plain, after, found := strings.Cut(rest, "%")
		out = append(out, plain...)
		if !found {
			return m.Return(String(out))
		}
		if strings.HasPrefix(after, "%") {
			out, rest = append(out, '%'), after[1:]
			continue
		}
		if arg > m.ArgCount() {
			m.BadArg(arg, "no value")
		}
		var d directive
		rest = d.parse(m, after)
		out = m.Append(out, d.format(m, arg))
		arg++
	}
}

func (d *directive) parse(m *Machine, text string) (rest string) {
	rest = strings.TrimLeft(text, "-+ #0")
	d.flags, d.precision = text[:len(text)-len(rest)], -1
	if len(d.flags) > 5 {
		m.Fail("invalid format (repeated flags)")
	}
	number := func() (n int) {
		for digits := 0; rest != "" && isDigit(rest[0]); digits++ {
			if digits == 2 {
				m.Fail("invalid format (width or precision too long)")
			}
			n, rest = 10*n+int(rest[0]-'0'), rest[1:]
		}
		return n
	}
	d.width = number()
	if strings.HasPrefix(rest, ".") {
		rest = rest[1:]
		d.precision = number()
	}
	if rest == "" {
		return ""
	}
	d.verb = rest[0]
	return rest[1:]
}

func (d *directive) has(flag string) bool { return strings.Contains(d.flags, flag) }

var quoter = strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\n", "\\\n", "\r", `\r`, "\x00", `\000`)

func (d *directive) format(m *Machine, arg int) string {
	switch d.verb {
	case 'c':
		return UntilNUL(d.pad("", string([]byte{toByte(m.NumberArg(arg))}), false))
	case 'd', 'i':
		n := m.IntArg(arg)
		return d.formatInteger(d.sign(n < 0), uint64(max(n, -n)), 10)
	case 'u':
		return d.formatInteger("", ToUint64(m.NumberArg(arg)), 10)
	case 'o':
		return d.formatInteger("", ToUint64(m.NumberArg(arg)), 8)
	case 'x':
		return d.formatInteger("", ToUint64(m.NumberArg(arg)), 16)
	case 'X':
		return strings.ToUpper(d.formatInteger("", ToUint64(m.NumberArg(arg)), 16))
	case 'e', 'E', 'f', 'g', 'G':
		return d.formatFloat(m.NumberArg(arg))
	case 'q':
		return `"` + quoter.Replace(m.StringArg(arg)) + `"`
	case 's':
		const long = 100 // from which Lua does not go through printf
		text := m.StringArg(arg)
		if d.precision < 0 && len(text) >= long {
			return text
		}
		text = UntilNUL(text)
		if 0 <= d.precision && d.precision < len(text) {
			text = text[:d.precision]
		}
		return d.pad("", text, false)
	}
	m.Fail("invalid option '%%%s' to 'format'", UntilNUL(string([]byte{d.verb})))
	return ""
}

func toByte(f float64) byte {
	if math.Abs(f) < 1<<31 {
		return byte(int32(f))
	}
	return 0
}

func (d *directive) sign(isNegative bool) string {
	switch {
	case isNegative:
		return "-"
	case d.has("+"):
		return "+"
	case d.has(" "):
		return " "
	}
	return ""
}

func (d *directive) pad(prefix, text string, mayUseZeros bool) string {
	switch lacking := max(d.width-len(prefix)-len(text), 0); {
	case d.has("-"):
		return prefix + text + strings.Repeat(" ", lacking)
	case d.has("0") && mayUseZeros:
		return prefix + strings.Repeat("0", lacking) + text
	default:
		return strings.Repeat(" ", lacking) + prefix + text
	}
}

func (d *directive) formatInteger(prefix string, n uint64, base int) string {
	digits := strconv.FormatUint(n, base)
	if n == 0 && d.precision == 0 {
		digits = ""
	}
	digits = strings.Repeat("0", max(d.precision-len(digits), 0)) + digits
	switch {
	case !d.has("#"):
	case base == 16 && n != 0:
		prefix = "0x"
	case base == 8 && !strings.HasPrefix(digits, "0"):
		digits = "0" + digits
	}
	return d.pad(prefix, digits, d.precision < 0)
}

func (d *directive) formatFloat(f float64) string {
	isFinite, precision, verb := !math.IsNaN(f) && !math.IsInf(f, 0), d.precision, toLower(d.verb)
	if precision < 0 {
		precision = 6
	} else if precision == 0 && verb == 'g' {
		precision = 1
	}
	var digits string
	switch {
	case !isFinite:
		digits = formatSpecial(math.Abs(f))
	case d.has("#"):
		digits = fmt.Sprintf("%#.*"+string(verb), precision, math.Abs(f))
	default:
		digits = strconv.FormatFloat(math.Abs(f), verb, precision, 64)
	}
	if isUpper(d.verb) {
		digits = strings.ToUpper(digits)
	}
	return d.pad(d.sign(math.Signbit(f)), digits, isFinite)
}
