package client

import (
	"context"
	"sync"
	"time"

	"github.com/uidebug/uidebug/internal/record/finding"
)

const (
	// viewLife is how long one look at a run serves all who poll it, and queuedLife the same for one that waits.
	viewLife   = 250 * time.Millisecond
	queuedLife = 1500 * time.Millisecond
	// heldLife is how long Temporal's word that a run is open stands. The store tells sooner of its start and its end.
	heldLife  = 10 * time.Second
	lookLimit = 3 * time.Second
)

// views shares each look at a run among its callers, so that their number does not bear on Temporal or the store.
type views struct{ byKey, holders sync.Map }

type view struct {
	ready chan struct{}
	data  []byte
	err   error
}

func (v *views) get(key string, look func() (*finding.Document, error)) (*finding.Document, error) {
	if v == nil {
		return look()
	}
	fresh := &view{ready: make(chan struct{})}
	stored, shared := v.byKey.LoadOrStore(key, fresh)
	if !shared {
		life := viewLife
		doc, err := look()
		if fresh.err = err; err == nil {
			if fresh.data = doc.JSON(); doc.Summary == queuedNote {
				life = queuedLife
			}
		}
		close(fresh.ready)
		time.AfterFunc(life, func() { v.byKey.CompareAndDelete(key, fresh) })
	}
	seen := stored.(*view)
	<-seen.ready
	if seen.err != nil {
		return nil, seen.err
	}
	return finding.Parse(seen.data)
}

func (v *views) forget(key string) {
	if v != nil {
		v.byKey.Delete(key)
	}
}

// held is what is known of an open run. With no time, it serves only while Temporal does not answer.
type held struct {
	holder
	at time.Time
}

// asking bounds the questions that are out to Temporal, which must keep time for the runs themselves.
var asking = make(chan struct{}, 4)

// holder returns what Temporal says of a run. With an error it returns what Temporal last said.
func (v *views) holder(ctx context.Context, key string, ask func(context.Context) (holder, error)) (holder, error) {
	stored, _ := v.holders.Load(key)
	last, _ := stored.(held)
	if time.Since(last.at) < heldLife {
		return last.holder, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*lookLimit)
	defer cancel()
	select {
	case asking <- struct{}{}:
		defer func() { <-asking }()
	case <-ctx.Done():
	}
	h, err := ask(ctx)
	if err != nil {
		return last.holder, err
	}
	if h.ID != "" {
		v.keep(key, held{h, time.Now()})
	}
	return h, nil
}

func (v *views) keep(key string, h held) {
	v.holders.Store(key, h)
	time.AfterFunc(10*time.Minute, func() { v.holders.CompareAndDelete(key, h) })
}
