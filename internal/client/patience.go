package client

import (
	"context"
	"errors"
	"time"
)

// ErrNotYet is the failure of a request whose caller's patience ran out before it was carried out. It is safe to repeat.
var ErrNotYet = errors.New("this took longer than one call may, and is not done yet; make the same call again")

// WithPatience bounds how long a caller waits. Unlike a cancellation, its end stops nothing that has begun: a start
// returns what it is waiting for, and a call or a verification fails with Pending.
func WithPatience(ctx context.Context, patience time.Duration) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	timer := time.AfterFunc(patience, func() { cancel(ErrNotYet) })
	return ctx, func() {
		timer.Stop()
		cancel(nil)
	}
}

// withGrace returns a context that ends a second after its parent.
func withGrace(parent context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(time.Second, cancel) })
	return ctx, func() {
		stop()
		cancel()
	}
}

// OutOfPatience reports whether a context has ended for that reason.
func OutOfPatience(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrNotYet) }

// Pending is work that goes on after its caller's patience ran out. Temporal keeps its answer under the ticket, so any
// server can resume the wait, any number of times.
type Pending struct {
	// Session is the run that has the work, if one does.
	Session, Ticket string
}

func (p *Pending) Error() string { return "it is still going, under the ticket " + p.Ticket }

var errNoTicket = errors.New("resume takes the ticket that this tool gave when it was still going, and knows no such one")
