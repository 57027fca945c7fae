package client

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/run"
)

// aliveEvery is how often a wait makes sure that the run's process still lives.
const aliveEvery = time.Second

// open returns the open run that a call is for, and the line to it.
func (c *Client) open(ctx context.Context, id string) (Run, line, error) {
	r, ok, err := c.Current(ctx, id)
	if err == nil && !ok {
		err = c.ended(id)
	}
	if err != nil {
		return r, line{}, err
	}
	l, err := c.lineTo(ctx, r)
	return r, l, err
}

// Call has an open run observe, act or look.
func (c *Client) Call(ctx context.Context, id string, call run.Call) (run.Reply, error) {
	if err := checkCall(call); err != nil {
		return run.Reply{}, err
	}
	r, l, err := c.open(ctx, id)
	if err != nil {
		return run.Reply{}, err
	}
	ctx, stop := c.whileAlive(ctx, r)
	defer stop()
	reply, err := l.call(ctx, call, func(op string) { _ = r.Cancel(op) })
	if (errors.Is(err, ErrEnded) || reply.Failed) && wasReplaced(r.Spec) {
		if err == nil {
			reply.Text += "\n" + errReplaced(r.ID).Error()
			return reply, nil
		}
		err = errReplaced(r.ID)
	}
	return reply, err
}

func wasReplaced(r run.Spec) bool {
	return r.Folder != "" && evidence.Folder(r.Folder).Has(evidence.Replaced)
}

// ended says why a call found no open run.
func (c *Client) ended(id string) error {
	stored, err := c.stored(id)
	if wasReplaced(stored) {
		return errReplaced(stored.ID)
	}
	return cmp.Or(err, ErrEnded)
}

// whileAlive returns a context that ends if the run's process dies, since nothing would then answer.
func (c *Client) whileAlive(ctx context.Context, r Run) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for adapters.Sleep(ctx, aliveEvery) == nil {
			if _, open, err := c.Current(ctx, r.ID); !open && err == nil && adapters.Sleep(ctx, aliveEvery) == nil {
				cancel(ErrEnded)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// Message passes text to the driver of a goal run, and returns the run's id.
func (c *Client) Message(ctx context.Context, id, text string) (string, error) {
	if err := checkMessage(text); err != nil {
		return "", err
	}
	r, l, err := c.open(ctx, id)
	if err != nil {
		return "", err
	}
	return r.ID, l.message(ctx, r.Mode, text)
}

// End ends a run, and returns its id once its report is written and its target released. Ending it again does no harm.
func (c *Client) End(ctx context.Context, id, why string) (string, error) {
	r, open, err := c.Current(ctx, id)
	if err != nil {
		return "", err
	}
	if !open {
		stored, err := c.stored(id)
		if id == "" {
			err = nil
		}
		if wasReplaced(stored) {
			err = errReplaced(stored.ID)
		}
		return stored.ID, err
	}
	return r.ID, c.end(ctx, r, why)
}

func (c *Client) end(ctx context.Context, r Run, why string) error {
	l, err := c.lineTo(ctx, r)
	if err == nil {
		err = l.stop(ctx, why)
	}
	if err != nil {
		return err
	}
	c.awaitClose(ctx, l)
	return ctx.Err()
}

// awaitClose waits until the run's process has taken it off the register.
func (c *Client) awaitClose(ctx context.Context, l line) {
	for tick := 1; adapters.Sleep(ctx, 5*time.Millisecond) == nil; tick++ {
		if _, open, err := c.Current(ctx, l.id); !open || err != nil {
			return
		}
		// A stop that was sent between the run's registering and its start found nobody.
		if tick%200 == 0 {
			_ = l.stop(ctx, "it was ended")
		}
	}
}
