package web

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/uidebug/uidebug/adapters"
)

// loadLimit is how long a page may take to arrive. A dev server may compile it first.
const loadLimit = 30 * time.Second

// Act is one action in progress.
type Act struct {
	adapters.Action
	browser *Browser
	Window  *Window
	docs    []*Document
	Outcome adapters.Outcome
	// begun is set once something may have been sent. From then on no error may invite another try.
	begun bool
	// needsPaint is set by actions that the page hears of only when it next paints.
	needsPaint bool
	// signs holds the kinds of effect that the page has told of.
	signs []string
	// then runs after the wait.
	then func(context.Context)
	// unsent is set by then if the input was kept from the page after all, and so may be tried again.
	unsent error
}

// Verb does an action, up to the wait for what it caused. OffPage marks one that needs no document that answers.
type Verb struct {
	Do      func(*Act, context.Context) error
	OffPage bool
	// Quiet marks one that causes no work in the app.
	Quiet bool
}

var verbs = map[adapters.Verb]Verb{
	adapters.Open:    {Do: (*Act).open, OffPage: true},
	adapters.Back:    {Do: (*Act).travel, OffPage: true},
	adapters.Forward: {Do: (*Act).travel, OffPage: true},
	adapters.Reload:  {Do: (*Act).travel, OffPage: true},
	adapters.Resize:  {Do: (*Act).resize},
	adapters.Scroll:  {Do: (*Act).scroll},

	adapters.Click:       {Do: (*Act).click},
	adapters.DoubleClick: {Do: (*Act).click},
	adapters.RightClick:  {Do: (*Act).click},
	adapters.LongPress:   {Do: (*Act).longPress},
	adapters.Hover:       {Do: (*Act).hover},
	adapters.Drag:        {Do: (*Act).drag},

	adapters.Focus:  {Do: (*Act).focus},
	adapters.Fill:   {Do: (*Act).fill},
	adapters.Type:   {Do: (*Act).typeText},
	adapters.Press:  {Do: (*Act).press},
	adapters.Select: {Do: (*Act).selectOption},
	adapters.Upload: {Do: (*Act).upload},

	adapters.Store:  {Do: (*Act).store},
	adapters.Forget: {Do: (*Act).forget, OffPage: true, Quiet: true},
	adapters.Keep:   {Do: (*Act).keep, Quiet: true},
	adapters.Revert: {Do: (*Act).revert, OffPage: true, Quiet: true},
	adapters.Seed:   {Do: (*Act).seed, OffPage: true, Quiet: true},
	adapters.Tidy:   {Do: (*Act).tidy, OffPage: true, Quiet: true},
	adapters.Eval:   {Do: (*Act).eval},

	adapters.Emulate:      {OffPage: true, Do: (*Act).emulate},
	adapters.SwitchWindow: {OffPage: true, Do: (*Act).switchWindow},
	adapters.AnswerDialog: {OffPage: true, Do: (*Act).answerDialog},
	adapters.Settle:       {OffPage: true, Do: func(*Act, context.Context) error { return nil }},
}

// Act does one thing in the current window, and waits for the work that it caused.
func (b *Browser) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	v, known := verbs[action.Verb]
	if !known {
		v, known = b.delegate.Verbs()[action.Verb]
	}
	if !known {
		return nil, fmt.Errorf("a browser cannot %s", action.Verb)
	}
	if action.Verb == adapters.Press {
		action.Text = spellMod(action.Text)
	}
	a := &Act{Action: action, browser: b, Window: b.Current()}
	if err := a.admit(); err != nil {
		return nil, err
	}
	b.setActing(true, action.MayStay)
	defer b.setActing(false, false)

	var err error
	if !v.OffPage {
		a.docs, err = b.documents(ctx)
	}
	if err == nil {
		err = v.Do(a, ctx)
	}
	if a.begun {
		a.holdKeys(ctx, true)
	}
	var dialog *adapters.DialogError
	switch {
	// The action itself opened a dialog, or left or closed the page.
	case a.begun && (errors.As(err, &dialog) || errors.Is(err, ErrMoved)):
	case errors.Is(err, ErrMoved):
		return nil, &adapters.NotReadyError{Why: ErrMoved.Error()}
	case err != nil:
		return nil, err
	}
	if !a.paused() && !v.Quiet {
		if err := a.settle(ctx); err != nil {
			return nil, err
		}
	}
	if a.then != nil {
		a.then(ctx)
	}
	return &a.Outcome, a.unsent
}

// AwaitPaint marks an action that the page hears of only when it next paints.
func (a *Act) AwaitPaint() { a.needsPaint = true }

func (a *Act) paused() bool { return Locked(a.browser, func() bool { return a.Window.Paused }) }

func (a *Act) admit() error {
	if err := a.browser.options.permit(a.Action); err != nil {
		return err
	}
	switch a.Verb {
	case adapters.AnswerDialog, adapters.Settle, adapters.Overhear:
		return nil
	case adapters.Resume, adapters.Pause, adapters.Eval, adapters.Protocol:
	default:
		if a.paused() {
			return errors.New("the page is paused; use `resume` first")
		}
	}
	return a.browser.blockingDialog()
}

func (b *Browser) setActing(acting, mayStay bool) {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	b.work.acting, b.mayStay = acting, mayStay
}

// Begin marks the moment from which work counts as the action's.
func (a *Act) Begin(ctx context.Context) {
	if a.docs == nil && a.Verb == adapters.Protocol {
		a.docs, _ = a.browser.documents(ctx) // A command may be just what a page that does not answer needs.
	}
	options := map[string]any{"ref": a.Ref, "judged": a.Linger > 0, "masks": a.Mask}
	// A frame that misses this is one that is going away.
	eachDocument(a.docs, func(_ int, d *Document) error { return d.Ask(ctx, "begin", options, nil) })
	b := a.browser
	b.delegate.CatchUp()
	if !a.begun {
		defer a.holdKeys(ctx, false)
	}
	b.Mu.Lock()
	defer b.Mu.Unlock()
	b.work, b.picker = work{started: time.Now(), acting: true, uploading: a.Verb == adapters.Upload}, nil
	a.begun, b.intercepted.blocking = true, false
}

// permit says why this kind of attachment may not take an action, if it may not.
func (o Options) permit(a adapters.Action) error {
	switch {
	case o.LookOnly && a.Verb != adapters.Settle:
		return adapters.ErrLookOnly
	case o.App && (a.Verb == adapters.Resize || a.Verb == adapters.Tidy):
		return fmt.Errorf("%w (%s)", ErrAppWindows, a.Verb)
	}
	return nil
}

// ErrAppWindows refuses an action on the windows of an app that only embeds a browser.
var ErrAppWindows = errors.New("an app's windows are its own, and uidebug does not open, close or resize them")

func (a *Act) eval(ctx context.Context) (err error) {
	a.Begin(ctx)
	ctx, cancel := context.WithTimeoutCause(ctx, loadLimit, fmt.Errorf("the script's promise did not settle within %s", loadLimit))
	defer cancel()
	a.Outcome.Result, err = a.docs[0].Realm.Evaluate(ctx, a.Text)
	return err
}
