package expr

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// Parse reads a predicate. Keywords may be in any case.
//
//	or      = and {"or" and}
//	and     = factor {"and" factor}
//	factor  = "not" factor | "(" or ")" | "true" | "false" | operand [test]
//	        | literal ["not"] "in" operand | "any" "(" operand "," or ")"
//	test    = ("=" | "!=" | "<" | "<=" | ">" | ">=" | "~" | "!~") literal
//	        | "is" ["not"] "null"
//	        | ["not"] ("in" list | "between" literal "and" literal | ("like" | "ilike") text | "intersects" "box" list)
//	list    = "(" [literal {"," literal}] ")"
//	operand = name {"[" literal "]" ["." name]}
//	name    = part {"." part}
func Parse(text string) (Expr, error) {
	p := parser{lexer: newLexer(text)}
	e, err := p.junction(false)
	if err == nil && p.kind != endToken {
		err = p.expected(`"and", "or" or the end`)
	}
	if bad, ok := e.(*Invalid); ok && err == nil {
		err = bad.Err
	}
	if err != nil {
		return nil, fmt.Errorf("filter: %w", err)
	}
	return e, nil
}

// ParseCall reads `function(name)` or `function(*)`, for which the name is
// empty. It returns the index of the function among those given.
func ParseCall(text string, functions ...string) (function int, name string, err error) {
	p := parser{lexer: newLexer(text)}
	for !p.accept(functions[function]) {
		if function++; function == len(functions) {
			return 0, "", p.expected("one of " + strings.Join(functions, ", "))
		}
	}
	if err = p.expect("("); err == nil && !p.accept("*") {
		start := p.token
		if name, err = p.name(); err == nil && name == "" {
			err = start.expected("a column's name or *")
		}
	}
	if err == nil {
		err = p.expect(")")
	}
	if err == nil && p.kind != endToken {
		err = p.expected("the end")
	}
	return function, name, err
}

type parser struct {
	lexer
	size
}

var comparisons = map[string]Op{"=": Eq, "==": Eq, "!=": Ne, "<>": Ne, "<": Lt, "<=": Le, ">": Gt, ">=": Ge, "~": Matches, "!~": Matches}

func (p *parser) junction(all bool) (Expr, error) {
	keyword, operand := "or", func() (Expr, error) { return p.junction(true) }
	if all {
		keyword, operand = "and", p.factor
	}
	var parts []Expr
	for more := true; more; more = p.accept(keyword) {
		part, err := operand()
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
	return join(all, parts), nil
}

func (p *parser) factor() (Expr, error) {
	p.depth++
	defer func() { p.depth-- }()
	if err := p.check(termsCeiling, depthCeiling); err != nil {
		return nil, err
	}
	switch {
	case p.beginsMembership():
		return p.membership()
	case p.beginsAny():
		return p.anyItem()
	case p.accept("not"):
		e, err := p.factor()
		if err != nil {
			return nil, err
		}
		return Not(e), nil
	case p.accept("("):
		e, err := p.junction(false)
		if err != nil {
			return nil, err
		}
		return e, p.expect(")")
	case p.accept("true"):
		return True, nil
	case p.accept("false"):
		return False, nil
	}
	return p.test()
}

func (p *parser) name() (string, error) {
	if p.kind == wordToken && isReserved(p.text) {
		return "", p.expected("a column's name")
	}
	return p.dotted()
}

func (p *parser) dotted() (string, error) {
	var parts []string
	for more := true; more; more = p.accept(".") {
		if p.kind != nameToken && p.kind != wordToken {
			return "", p.expected("a column's name")
		}
		parts = append(parts, p.advance().text)
	}
	return strings.Join(parts, "."), nil
}

func (p *parser) test() (Expr, error) {
	t := &Test{at: p.at}
	var err error
	t.Operand, err = p.operand()
	if err != nil {
		return nil, err
	}
	if op, ok := comparisons[p.text]; ok && p.kind == symbolToken {
		t.Op = op
		if p.advance().text == "!~" {
			err = p.literal(t)
			return Not(t), err
		}
		return t, p.literal(t)
	}
	if p.endsFactor() { // a boolean column on its own
		t.Literals = []Literal{{BooleanKind, "true"}}
		return t, nil
	}
	is := p.accept("is")
	negated := p.accept("not")
	if is {
		t.Op, err = IsNull, p.expect("null")
	} else {
		err = p.keywordTest(t)
	}
	if negated {
		return Not(t), err
	}
	return t, err
}

func (p *parser) endsFactor() bool {
	ahead := p.lexer
	return p.kind == endToken || ahead.accept(")") || ahead.accept("and") || ahead.accept("or")
}

func (p *parser) keywordTest(t *Test) error {
	switch {
	case p.accept("in"):
		t.Op = In
		return p.list(t)
	case p.accept("between"):
		t.Op = Between
		if err := p.literal(t); err != nil {
			return err
		}
		if err := p.expect("and"); err != nil {
			return err
		}
		return p.literal(t)
	case p.accept("like"):
		t.Op = Like
		return p.literal(t)
	case p.accept("ilike"):
		t.Op = ILike
		return p.literal(t)
	case p.accept("intersects"):
		t.Op = Intersects
		start := p.token
		if err := p.expect("box"); err != nil {
			return err
		}
		if err := p.list(t); err != nil || len(t.Literals) == 4 {
			return err
		}
		return &syntaxError{start.at, fmt.Errorf("expected a box of xmin, ymin, xmax and ymax, found %d values", len(t.Literals))}
	}
	return p.expected(`a comparison, "in", "between", "like" or "is"`)
}

func (p *parser) list(t *Test) error {
	if err := p.expect("("); err != nil || p.accept(")") {
		return err
	}
	for {
		if err := p.literal(t); err != nil || p.accept(")") {
			return err
		}
		if !p.accept(",") {
			return p.expected(`"," or ")"`)
		}
	}
}

// literal adds the next literal to t.
func (p *parser) literal(t *Test) error {
	p.terms++
	if err := p.check(termsCeiling, depthCeiling); err != nil {
		return err
	}
	l, err := p.value()
	t.Literals = append(t.Literals, l)
	return err
}

func (p *parser) value() (Literal, error) {
	const value = "a number, true, false or text in single quotes"
	switch {
	case p.accept("-"):
		return p.number("-", "a number")
	case p.accept("+"):
		return p.number("", "a number")
	case p.kind == textToken:
		return Literal{TextKind, p.advance().text}, nil
	case p.kind != wordToken:
		return p.number("", value)
	}
	switch word := strings.ToLower(p.text); Kind(word) {
	case "true", "false":
		p.advance()
		return Literal{BooleanKind, word}, nil
	case "null":
		return Literal{}, p.expected(`a value (to find nulls, write "is null")`)
	case "x", DateKind, TimeKind, TimestampKind, IntervalKind:
		if first := p.advance(); p.kind != textToken {
			return Literal{}, first.expected(value)
		}
		return typed(word, p.advance())
	}
	return p.number("", value)
}

func typed(prefix string, t token) (Literal, error) {
	if prefix != "x" {
		return Literal{Kind(prefix), t.text}, nil
	}
	raw, err := hex.DecodeString(t.text)
	if err != nil {
		return Literal{}, t.expected("pairs of hexadecimal digits")
	}
	return Literal{BytesKind, string(raw)}, nil
}

func (p *parser) number(sign, what string) (Literal, error) {
	switch {
	case p.accept("inf") || p.accept("infinity"):
		return Literal{NumberKind, sign + infinityText}, nil
	case p.accept("nan"):
		return Literal{NumberKind, NaNText}, nil
	case p.kind != numberToken || numberPattern.FindString(p.text) != p.text:
		return Literal{}, p.expected(what)
	case !isModest(p.text):
		return Literal{}, p.expected(fmt.Sprintf("a number whose digits and exponent are at most %d", maxDigits))
	}
	return Literal{NumberKind, sign + p.advance().text}, nil
}
