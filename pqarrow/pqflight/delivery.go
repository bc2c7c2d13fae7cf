package pqflight

import (
	"errors"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"

	"github.com/chevron/chevron/pqarrow/internal/budget"
)

// A delivery is the sending side of a DoGet, which takes one turn in the budget or several.
//
// The footers, schemas and batch of a wide file take several times what its messages do. So
// when a client stalls while other calls wait, the turn ends: all of that is dropped, and a
// ticket stands for the rest of the rows. The next turn begins when the client reads again.
type delivery struct {
	stream flight.FlightService_DoGetServer
	trims  bool
	rest   *ticket // nil once all rows are sent
	rows   int64
	turns  int

	// Of the present turn.
	account  *budget.Account
	mayEnd   bool
	messages int
	lastSent time.Time
	// spent is the time that the rows so far took to read, but for each turn's first. A later
	// turn may need as long to pass over them, so none ends before it has waited that long.
	spent time.Duration

	stalled *stalledMessage
}

// A stalledMessage is one that gRPC had not taken when the turn ended.
type stalledMessage struct {
	bytes int64
	sent  <-chan error
	freed chan struct{} // tells the budget that the turn's memory is back
}

var errStalled = errors.New("the client has stalled")

func (d *delivery) beginTurn(mayEnd bool) { d.turns, d.messages, d.mayEnd = d.turns+1, 0, mayEnd }

// send passes a message on. If it fails with errStalled, the message is still on its way.
func (d *delivery) send(message *flight.FlightData) error {
	const schemaAndFirst = 2
	d.account.Pause(nil)
	d.messages++
	switch {
	case d.messages == 1 && d.turns > 1:
		return nil // the client has the schema
	case d.messages > schemaAndFirst:
		d.spent += time.Since(d.lastSent)
	}
	defer func() { d.lastSent = time.Now() }()
	if !d.mayEnd {
		return d.stream.Send(message)
	}
	sent, asked := make(chan error, 1), make(chan chan struct{})
	go func() { sent <- d.stream.Send(message) }()
	patience := time.NewTimer(d.spent)
	defer patience.Stop()
	for {
		select {
		case err := <-sent:
			return err
		case <-patience.C:
			d.account.Pause(func() { askToEnd(asked) })
		case freed := <-asked:
			d.stalled = &stalledMessage{int64(len(message.DataHeader) + len(message.DataBody)), sent, freed}
			return errStalled
		}
	}
}

// askToEnd does nothing if the message has gone meanwhile.
func askToEnd(asked chan<- chan struct{}) {
	freed := make(chan struct{})
	select {
	case asked <- freed:
		<-freed
	default:
	}
}

// endTurn waits until a stalled client takes its message, or leaves.
func (d *delivery) endTurn() error {
	m := d.stalled
	if m == nil {
		return nil
	}
	d.stalled = nil
	d.account.Stand(3 * m.bytes) // gRPC has a copy of it, and of the one before
	close(m.freed)
	return <-m.sent
}
