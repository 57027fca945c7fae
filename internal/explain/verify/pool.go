package verify

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/audit"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// Pool keeps the last verification's browser for the next, since fixing goes in rounds. The zero value is ready.
type Pool struct {
	mu     sync.Mutex
	warm   *bench
	expiry *time.Timer
	closed bool
}

// bench is a run that verifications take place in.
type bench struct {
	*session.Run
	// asked is its spec without what differs from one verification to the next.
	asked run.Spec
}

func essentials(spec run.Spec) run.Spec {
	spec.ID, spec.Folder, spec.Scratch = "", "", ""
	return spec
}

// take returns a bench on the app, waiting for the app to come up until patience ends.
func (p *Pool) take(ctx context.Context, spec run.Spec, patience time.Time) (*bench, error) {
	p.mu.Lock()
	b := p.warm
	p.warm = nil
	p.mu.Unlock()
	if b != nil {
		now, err := config.Load(spec.Project)
		if err == nil && b.asked == essentials(spec) && reflect.DeepEqual(now, b.Config) && !b.Main().Lost() && b.Folder.Has(".") {
			return b, nil
		}
		p.discard(b)
	}
	scratch := spec.Scratch
	for {
		var err error
		if spec.Scratch, err = os.MkdirTemp(filepath.Dir(scratch), filepath.Base(scratch)+"-"); err != nil {
			return nil, err
		}
		b = &bench{session.New(spec), essentials(spec)}
		// An audit's findings are verified as safely as they were found.
		if b.Plan.Rechecks = true; spec.Mode == run.Audit {
			audit.Prepare(b.Run, true)
		}
		stop := context.AfterFunc(ctx, b.Abandon)
		ending := b.Open()
		if stop(); ending == nil {
			return b, nil
		}
		if p.discard(b); !ending.Down || time.Now().After(patience) || adapters.Sleep(ctx, 2*retryEvery) != nil {
			return nil, errors.New(ending.Why)
		}
	}
}

// give takes a bench back. One on someone's own browser or profile is not kept, since they need it,
// nor one whose server has the port that they may want next.
func (p *Pool) give(b *bench) {
	// The app is left, so that it does nothing while the browser is kept.
	keep := !b.Attached() && !b.Serves() && !audit.Resets(b.Run) && b.Settings.IsBrowser() && b.Main().Restart("#") == nil && b.Spec.Linger > 0 && b.Settings.Profile == ""
	p.mu.Lock()
	if keep && !p.closed {
		if p.expiry != nil {
			p.expiry.Stop()
		}
		p.expiry = time.AfterFunc(b.Spec.Linger, p.drain)
		b, p.warm = p.warm, b
	}
	p.mu.Unlock()
	p.discard(b)
}

func (*Pool) discard(b *bench) {
	if b != nil {
		_ = b.Close()
		_ = os.RemoveAll(b.Spec.Scratch)
	}
}

func (p *Pool) drain() {
	p.mu.Lock()
	b := p.warm
	p.warm = nil
	p.mu.Unlock()
	p.discard(b)
}

// Close ends the browser that is being kept, and keeps none from now on.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.drain()
}
