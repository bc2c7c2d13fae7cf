package expr

import (
	"encoding/hex"
	"strconv"
	"strings"
)

var symbols = [...]string{Eq: "=", Ne: "!=", Lt: "<", Le: "<=", Gt: ">", Ge: ">=", Matches: "~"}

func (c Constant) String() string  { return strconv.FormatBool(bool(c)) }
func (e *Invalid) String() string  { return "<" + e.Err.Error() + ">" }
func (t *Test) String() string     { return textOf(t) }
func (n *Negation) String() string { return textOf(n) }
func (j *Junction) String() string { return textOf(j) }

func textOf(e Expr) string {
	var b strings.Builder
	write(&b, e, false)
	return b.String()
}

func write(b *strings.Builder, e Expr, enclose bool) {
	switch e := e.(type) {
	case *Test:
		e.write(b, "")
	case *Negation:
		if t, ok := e.Operand.(*Test); ok && t.Op > Ge {
			t.write(b, "not ")
			return
		}
		b.WriteString("not (")
		write(b, e.Operand, false)
		b.WriteString(")")
	case *Junction:
		if enclose {
			b.WriteString("(")
			defer b.WriteString(")")
		}
		separator := " or "
		if e.All {
			separator = " and "
		}
		for i, operand := range e.Operands() {
			if i > 0 {
				b.WriteString(separator)
			}
			write(b, operand, true)
		}
	default:
		b.WriteString(e.String())
	}
}

func (t *Test) write(b *strings.Builder, not string) {
	if t.Op != Any {
		b.WriteString(t.phrase(not))
		return
	}
	b.WriteString(not + "any(" + t.Operand.String() + ", ")
	write(b, t.Items, false)
	b.WriteString(")")
}

func (o Operand) String() string {
	parts := []string{QuoteName(o.Column)}
	for _, l := range o.Lookups {
		if parts = append(parts, "["+l.Key.String()+"]"); l.Field != "" {
			parts = append(parts, "."+QuoteName(l.Field))
		}
	}
	return strings.Join(parts, "")
}

func (t *Test) phrase(not string) string {
	values := make([]string, len(t.Literals))
	for i, l := range t.Literals {
		values[i] = l.String()
	}
	name := t.Operand.String() + " "
	switch t.Op {
	case In:
		return name + not + "in (" + strings.Join(values, ", ") + ")"
	case Between:
		return name + not + "between " + values[0] + " and " + values[1]
	case IsNull:
		return name + "is " + not + "null"
	case Like:
		return name + not + "like " + values[0]
	case ILike:
		return name + not + "ilike " + values[0]
	case Intersects:
		return name + not + "intersects box(" + strings.Join(values, ", ") + ")"
	case Contains:
		return values[0] + " " + not + "in " + t.Operand.String()
	}
	if not != "" {
		name += "!"
	}
	return name + symbols[t.Op] + " " + values[0]
}

// QuoteName puts a column's name in double quotes, if it needs them.
func QuoteName(name string) string {
	for part := range strings.SplitSeq(name, ".") {
		if part == "" || wordLength(part) != len(part) || isReserved(part) {
			return quote(name, `"`)
		}
	}
	return name
}

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, mark, mark+mark) + mark }

func (l Literal) String() string {
	switch l.Kind {
	case NumberKind, BooleanKind:
		return l.Text
	case BytesKind:
		return "x'" + hex.EncodeToString([]byte(l.Text)) + "'"
	case TextKind:
		return quote(l.Text, "'")
	}
	return string(l.Kind) + " " + quote(l.Text, "'")
}
