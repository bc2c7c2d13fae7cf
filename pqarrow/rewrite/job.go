package rewrite

import (
	"context"
	"io"

	"github.com/chevron/chevron/internal/fetch"
	"github.com/chevron/chevron/pages"
	"github.com/chevron/chevron/pqarrow"
	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// A job is one rewrite. It goes over the inputs twice: for their footers, and for their pages.
type job struct {
	Options
	survey
	ctx     context.Context
	account *budget.Account
	out     *pages.Writer
	added   addedRows
	report  Report

	open       func(i int) (*pqarrow.File, io.Closer, error)
	current    *input
	index      int               // of current
	prefetcher *fetch.Prefetcher // for remote inputs
}

func run(ctx context.Context, sink io.Writer, inputs int, o Options, open func(int) (*pqarrow.File, io.Closer, error)) (*Report, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	j := &job{Options: o, ctx: ctx, open: open, account: engine.Budget(o.Budget).Open(ctx, o.Threads), added: addedRows{reader: o.Add}}
	j.prefetcher = fetch.NewPrefetcher(ctx, fetch.Options{Budget: 64 << 20, Account: j.account})
	defer j.close()
	for i := range inputs {
		if err := j.surveyInput(i); err != nil {
			return nil, err
		}
	}
	footerKeys, err := j.footerKeys(inputs, &j.Options)
	if err == nil {
		err = j.start(sink)
	}
	for i := 0; i < len(j.groups) && err == nil; i++ {
		err = j.writeRowGroup(j.groups[i])
	}
	if err == nil {
		err = j.added.checkEnd()
	}
	if err != nil {
		return nil, err
	}
	keys, err := footerKeys(j.report.Rows)
	if err == nil {
		err = j.out.Close(keys)
	}
	if err != nil {
		return nil, err
	}
	return &j.report, nil
}

func (j *job) surveyInput(i int) error {
	in, err := j.input(i)
	if err == nil {
		_, err = in.public.Schema(j.ctx, &pqarrow.ReadOptions{Columns: []string{}, Filter: j.Filter, IgnoreCase: j.IgnoreCase})
	}
	if err != nil {
		return err
	}
	return j.add(i, in, &j.Options)
}

func (j *job) start(sink io.Writer) (err error) {
	options := pages.WriterOptions{CreatedBy: engine.CreatedBy(), Encryption: j.encryption}
	for _, c := range j.columns {
		options.ColumnOrders = append(options.ColumnOrders, c.order)
	}
	j.out, err = pages.NewWriter(sink, j.elements, &options)
	return err
}

// input opens one, and closes the one before.
func (j *job) input(i int) (*input, error) {
	if err := j.ctx.Err(); err != nil || j.current != nil && j.index == i {
		return j.current, err
	}
	j.closeInput()
	f, closer, err := j.open(i)
	if err != nil {
		return nil, err
	}
	j.index = i
	j.current, err = newInput(f, closer)
	if err != nil {
		_ = closer.Close() // it was only read
	}
	return j.current, err
}

func (j *job) closeInput() {
	if j.current != nil {
		_ = j.current.Close() // it was only read
		j.current = nil
	}
}

func (j *job) close() {
	j.prefetcher.Close()
	j.closeInput()
	j.account.Close()
}
