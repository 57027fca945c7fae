package web

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

const (
	// settleLimit is the longest wait for what an action caused.
	settleLimit = 5 * time.Second
	// mayNeverStart is how long to wait for a navigation or window that was asked for. One to mailto:, say, never comes.
	mayNeverStart = 400 * time.Millisecond
	// bodyGrace is how long to wait for the rest of an answer that the page itself is not waiting for.
	bodyGrace = 200 * time.Millisecond
)

// streamedPages are the types in which the routers of React and SvelteKit get a page part by part.
var streamedPages = []string{"text/x-component", "text/sveltekit-data"}

// work is what the browser has seen since the last action began. The page's side of it is in page/causes.js.
type work struct {
	started           time.Time
	acting, uploading bool
	// effect is set by what a user would see of the browser's own, ruled by a request that we stopped, and said by a message.
	effect, ruled, said bool
	popupAsked          time.Time
	popupURL            string
	// setAside is when a page that had answered was not shown, which is how a download begins.
	setAside   time.Time
	downloaded bool
	// refused is an address that the interceptor kept a window from.
	refused string
}

// pending names the browser's own unfinished work since the action began. The lock is held.
func (b *Browser) pending() []string {
	w := &b.work
	var names []string
	for _, r := range b.network.requests {
		if r.Started.Before(w.started) || r.StartsWorker && time.Since(r.Started) > bodyGrace {
			continue
		}
		switch r.Type {
		case "document", "script", "stylesheet", "image", "font":
			names = append(names, r.Method+" "+r.URL)
		case "fetch", "xhr": // The page knows which of these the action caused.
			if r.Reading || time.Since(r.answered) < bodyGrace && r.Mime != "text/event-stream" || slices.Contains(streamedPages, r.Mime) {
				names = append(names, "the body of "+r.URL)
			}
		}
	}
	b.unpark()
	for _, p := range b.intercepted.parked {
		if p.due {
			names = append(names, "the answer to "+p.URL)
		}
	}
	for _, d := range b.network.downloads {
		if d.started.After(w.started) {
			names = append(names, "the download of "+d.name)
		}
	}
	if len(names) > 0 {
		slices.Sort(names)
		return names
	}
	for _, p := range b.windows {
		for _, f := range p.frames {
			if time.Since(f.asked) < mayNeverStart || f.loading.After(w.started) {
				return []string{"loading " + f.URL}
			}
		}
	}
	if b.suspects > 0 {
		return []string{"a script that does not end"}
	}
	if time.Since(w.popupAsked) < mayNeverStart {
		return []string{"a new window"}
	}
	if time.Since(w.setAside) < 2*mayNeverStart && !w.downloaded {
		return []string{"a download"}
	}
	return nil
}

// settled is a document's account of the action.
type settled struct {
	Pending  []struct{ Label, URL string }
	Signs    []string
	Chance   bool
	LaterMS  float64
	Fleeting []string
	Misread  []string
	Broken   []adapters.BrokenImage
	// Blockages are the synchronous requests that took long.
	Blockages []struct {
		URL, Stack string
		MS         float64
	}
}

// settle waits until neither the browser nor any frame has work left that the action caused.
func (a *Act) settle(ctx context.Context) error {
	b := a.browser
	began := time.Now()
	capped, cancel := context.WithDeadline(ctx, began.Add(settleLimit))
	defer cancel()
	for {
		b.delegate.CatchUp()
		_ = b.WaitFor(capped, func() bool { return b.dialog.window != nil || len(b.pending()) == 0 })
		err := a.askFrames(ctx, max(0, settleLimit-time.Since(began)))
		b.delegate.CatchUp()
		b.Mu.Lock()
		pending, lost := b.pending(), b.lost
		a.sumUp(b.work)
		b.Mu.Unlock()

		var dialog *adapters.DialogError
		var notReady *adapters.NotReadyError
		switch {
		case lost != nil:
			return lost
		case errors.As(err, &dialog):
			return nil
		case fatal(err) && !errors.As(err, &notReady):
			return err
		case capped.Err() != nil || len(a.Outcome.Pending) > 0:
			a.Outcome.Pending = append(a.Outcome.Pending, pending...)
			return ctx.Err()
		case err != nil || len(pending) > 0:
		case a.Outcome.Effect || time.Since(began) >= a.Linger:
			return nil
		default:
			_ = adapters.Sleep(capped, 15*time.Millisecond)
		}
	}
}

// sumUp says what kind of effect there has been. The page's signs are named in page/causes.js.
func (a *Act) sumUp(w work) {
	o := &a.Outcome
	o.Effect = o.Effect || w.effect || w.ruled || w.said
	o.Unseen = o.Effect && !w.effect && !slices.Contains(a.signs, "perceived")
	o.OnlyAsked = o.Unseen && !w.said && !slices.Contains(a.signs, "inner")
}

// askFrames lets each document wait for its own work, all at once.
func (a *Act) askFrames(ctx context.Context, wait time.Duration) error {
	b := a.browser
	if err := b.blockingDialog(); err != nil {
		return err
	}
	docs, err := b.documents(ctx)
	if err != nil {
		return err
	}
	options := map[string]any{"wait": wait.Milliseconds(), "paint": a.needsPaint, "brief": a.Brief, "own": b.options.Own}
	a.needsPaint = false
	answers := make([]settled, len(docs))
	errs := eachDocument(docs, func(i int, d *Document) error { return d.Ask(ctx, "settle", options, &answers[i]) })

	o := &a.Outcome
	b.Mu.Lock()
	defer b.Mu.Unlock()
	for _, s := range answers {
		a.signs, o.Later = append(a.signs, s.Signs...), max(o.Later, time.Duration(s.LaterMS)*time.Millisecond)
		o.InPage, o.Chance = len(a.signs) > 0, o.Chance || s.Chance
		o.Effect = o.Effect || o.InPage
		o.Fleeting = append(o.Fleeting, s.Fleeting...)
		for _, work := range s.Pending {
			o.Pending = append(o.Pending, work.Label)
			if work.URL != "" {
				o.Unanswered = append(o.Unanswered, work.URL)
			}
		}
		for _, address := range s.Misread {
			b.Emit(adapters.Misread{URL: address})
		}
		for _, block := range s.Blockages {
			b.Emit(adapters.Freeze{Duration: time.Duration(block.MS) * time.Millisecond, Stack: adapters.ParseStack(block.Stack), Request: block.URL})
		}
		for _, image := range s.Broken {
			b.Emit(image)
		}
	}
	if i := slices.IndexFunc(errs, fatal); i >= 0 {
		return errs[i]
	}
	return errors.Join(errs...)
}

func eachDocument(docs []*Document, f func(int, *Document) error) []error {
	errs := make([]error, len(docs))
	var all sync.WaitGroup
	for i, d := range docs {
		errs[i] = errors.New("uidebug has a bug")
		all.Go(func() { d.browser.Contained(func() { errs[i] = f(i, d) }) })
	}
	all.Wait()
	return errs
}

// Suspect has actions wait for a script that may have hung, until cleared is called.
func (b *Browser) Suspect() (cleared func()) {
	count := func(by int) {
		b.Mu.Lock()
		defer b.Mu.Unlock()
		b.suspects += by
		b.Announce()
	}
	count(1)
	return func() { count(-1) }
}

// Acting reports whether an action is under way. The lock is held.
func (b *Browser) Acting() bool { return b.work.acting }
