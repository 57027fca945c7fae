package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"regexp"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/run"
)

// open returns the line to the run that a call is for.
func (c *Client) open(ctx context.Context, asked string) (line, error) {
	id, err := c.site.meant(ctx, asked)
	if err != nil {
		return line{}, err
	}
	l, err := c.site.line(ctx, id)
	l.id = id
	return l, err
}

// ended says why a call found no open run.
func (c *Client) ended(ctx context.Context, id string) error {
	doc, err := c.Findings(ctx, id, 0, nil)
	if err == nil && doc.Replaced {
		return errReplaced(id)
	}
	return cmp.Or(err, ErrEnded)
}

// Call has an open run observe, act or look.
func (c *Client) Call(ctx context.Context, id string, call run.Call) (run.Reply, error) {
	if err := checkCall(call); err != nil {
		return run.Reply{}, err
	}
	call.Op = rand.Text()
	return c.send(ctx, id, call)
}

// callTicket is the form of a caller's own ops, which no script's or driver's has.
var callTicket = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

// Resume waits on for a call that was Pending. It sends that call's name and no more, so nothing can be done twice.
func (c *Client) Resume(ctx context.Context, id, ticket string) (run.Reply, error) {
	if !callTicket.MatchString(ticket) {
		return run.Reply{}, errNoTicket
	}
	reply, err := c.send(ctx, id, run.Call{Op: ticket})
	if reply.Failed && reply.Text == run.AsksNothing {
		err = errors.New("the run has no answer under that ticket: the call never reached it, or is long past; get_findings lists the steps that were taken")
	}
	return reply, err
}

func (c *Client) send(ctx context.Context, id string, call run.Call) (reply run.Reply, err error) {
	l, err := c.open(ctx, id)
	if err == nil {
		waiting, stop := l.bound(ctx)
		defer stop()
		reply, err = l.call(waiting, call)
	}
	if errors.Is(err, ErrEnded) {
		err = c.ended(ctx, l.id)
	} else if reply.Failed && c.site.replaced(ctx, l.id) {
		reply.Text += "\n" + errReplaced(l.id).Error()
	}
	return reply, err
}

// Message passes text to the driver of a goal run, and returns the run's id.
func (c *Client) Message(ctx context.Context, id, text string) (string, error) {
	if err := checkMessage(text); err != nil {
		return "", err
	}
	var h holder
	l, err := c.open(ctx, id)
	if err == nil {
		h, err = c.site.holder(ctx, l.id, true)
	}
	switch {
	case errors.Is(err, ErrEnded), err == nil && h.ID != l.id:
		return "", c.ended(ctx, l.id)
	case err != nil:
		return "", err
	}
	return l.id, l.message(ctx, h.Mode, text)
}

// End ends a run, and returns its id once its report is written and its target released. Ending it again does no harm.
func (c *Client) End(ctx context.Context, id, why string) (string, error) {
	l, err := c.open(ctx, id)
	switch {
	case errors.Is(err, ErrEnded) && c.site.replaced(ctx, l.id):
		return l.id, errReplaced(l.id)
	case errors.Is(err, ErrEnded), errors.Is(err, ErrNoRun) && id == "":
		return l.id, nil
	case err == nil:
		err = c.end(ctx, l, why)
	}
	// Only its findings tell a team's run that has ended from one that never was.
	if err == nil && c.Shared {
		_, err = c.Findings(ctx, l.id, 0, nil)
	}
	return l.id, err
}

func (c *Client) end(ctx context.Context, l line, why string) error {
	if err := l.stop(ctx, why); err != nil {
		return err
	}
	return c.awaitClose(ctx, l)
}

// awaitClose waits until a run has let go of its lane.
func (c *Client) awaitClose(ctx context.Context, l line) error {
	for tick := 1; adapters.Sleep(ctx, c.poll/4) == nil; tick++ {
		switch h, err := c.site.holder(ctx, l.id, true); {
		case err == nil && h.ID != l.id, err != nil && !c.Shared && ctx.Err() == nil:
			c.views.forget(l.id)
			return nil
		// A stop that was sent between the run's registering and its start found nobody.
		case tick%200 == 0:
			_ = l.stop(ctx, "it was ended")
		}
	}
	return ctx.Err()
}
