package expr

// These forms reach into lists and maps. They reserve no word, so a column may be named
// any, date or inf: what follows the word tells the two apart.

func (p *parser) operand() (o Operand, err error) {
	o.Column, err = p.name()
	for err == nil && p.accept("[") {
		var l Lookup
		if l.Key, err = p.value(); err == nil {
			err = p.expect("]")
		}
		if err == nil && p.accept(".") {
			l.Field, err = p.dotted()
		}
		if o.Lookups = append(o.Lookups, l); err == nil {
			err = size{p.terms, p.depth + len(o.Lookups)}.check(termsCeiling, depthCeiling)
		}
	}
	return o, err
}

func (p *parser) beginsMembership() bool {
	ahead := *p
	if _, err := ahead.value(); err != nil {
		return false
	}
	ahead.accept("not")
	return ahead.accept("in") && (ahead.kind == wordToken || ahead.kind == nameToken)
}

func (p *parser) membership() (Expr, error) {
	t := &Test{Op: Contains, at: p.at}
	err := p.literal(t)
	negated := p.accept("not")
	if p.accept("in"); err == nil {
		t.Operand, err = p.operand()
	}
	if negated {
		return Not(t), err
	}
	return t, err
}

func (p *parser) beginsAny() bool {
	ahead := p.lexer
	return ahead.accept("any") && ahead.accept("(")
}

func (p *parser) anyItem() (_ Expr, err error) {
	t := &Test{Op: Any, at: p.advance().at}
	p.advance()
	if t.Operand, err = p.operand(); err != nil {
		return nil, err
	}
	if err := p.expect(","); err != nil {
		return nil, err
	}
	if t.Items, err = p.junction(false); err != nil {
		return nil, err
	}
	if bad, ok := t.Items.(*Invalid); ok {
		return nil, bad.Err
	}
	return checked(t), p.expect(")")
}
