package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
)

// loadLimit is how long a page may take to arrive. A dev server may compile it first.
const loadLimit = 30 * time.Second

// act is one action in progress.
type act struct {
	adapters.Action
	browser *Browser
	session *session
	docs    []*document
	outcome adapters.Outcome
	// begun is set once something may have been sent. From then on no error may invite another try.
	begun bool
	// needsPaint is set by actions that the page hears of only when it next paints.
	needsPaint bool
	// signs holds the kinds of effect that the page has told of.
	signs []string
	// then runs after the wait.
	then func(context.Context)
}

// verb does an action, up to the wait for what it caused. offPage marks one that needs no document that answers.
type verb struct {
	do      func(*act, context.Context) error
	offPage bool
	// quiet marks one that causes no work in the app.
	quiet bool
}

var verbs = map[adapters.Verb]verb{
	adapters.Open:    {do: (*act).open, offPage: true},
	adapters.Back:    {do: (*act).travel, offPage: true},
	adapters.Forward: {do: (*act).travel, offPage: true},
	adapters.Reload:  {do: (*act).reload, offPage: true},
	adapters.Resize:  {do: (*act).resize},
	adapters.Scroll:  {do: (*act).scroll},

	adapters.Click:       {do: (*act).click},
	adapters.DoubleClick: {do: (*act).click},
	adapters.RightClick:  {do: (*act).click},
	adapters.LongPress:   {do: (*act).longPress},
	adapters.Hover:       {do: (*act).hover},
	adapters.Drag:        {do: (*act).drag},

	adapters.Fill:   {do: (*act).fill},
	adapters.Type:   {do: (*act).typeText},
	adapters.Press:  {do: (*act).press},
	adapters.Select: {do: (*act).selectOption},
	adapters.Upload: {do: (*act).upload},

	adapters.Store:    {do: (*act).store},
	adapters.Forget:   {do: (*act).forget, offPage: true, quiet: true},
	adapters.Keep:     {do: (*act).keep, quiet: true},
	adapters.Revert:   {do: (*act).revert, offPage: true, quiet: true},
	adapters.Tidy:     {do: (*act).tidy, offPage: true, quiet: true},
	adapters.Overhear: {do: (*act).overhear, offPage: true, quiet: true},
	adapters.Eval:     {do: (*act).eval},
	adapters.Protocol: {do: (*act).protocol, offPage: true},

	adapters.SwitchWindow: {offPage: true, do: func(a *act, ctx context.Context) error { return a.browser.switchWindow(ctx, a.Number) }},
	adapters.AnswerDialog: {offPage: true, do: func(a *act, ctx context.Context) error { return a.browser.answerDialog(ctx, a.Action) }},
	adapters.Pause:        {do: func(a *act, ctx context.Context) error { return a.browser.hold(ctx, true) }},
	adapters.Resume:       {do: func(a *act, ctx context.Context) error { return a.browser.hold(ctx, false) }},
	adapters.Settle:       {offPage: true, do: func(*act, context.Context) error { return nil }},
}

// Act does one thing in the current window, and waits for the work that it caused.
func (b *Browser) Act(ctx context.Context, action adapters.Action) (*adapters.Outcome, error) {
	v, known := verbs[action.Verb]
	if !known {
		return nil, fmt.Errorf("a browser cannot %s", action.Verb)
	}
	a := &act{Action: action, browser: b, session: b.page().main}
	if err := a.admit(); err != nil {
		return nil, err
	}
	b.setActing(true)
	defer b.setActing(false)

	var err error
	if !v.offPage {
		a.docs, err = b.documents(ctx)
	}
	if err == nil {
		err = v.do(a, ctx)
	}
	var dialog *adapters.DialogError
	switch {
	// The action itself opened a dialog, or left or closed the page.
	case a.begun && (errors.As(err, &dialog) || errors.Is(err, errMoved)):
	case errors.Is(err, errMoved):
		return nil, &adapters.NotReadyError{Why: errMoved.Error()}
	case err != nil:
		return nil, err
	}
	if !a.paused() && !v.quiet {
		if err := a.settle(ctx); err != nil {
			return nil, err
		}
	}
	if a.then != nil {
		a.then(ctx)
	}
	return &a.outcome, nil
}

func (a *act) paused() bool { return locked(a.browser, func() bool { return a.session.debugger.held }) }

func (a *act) admit() error {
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

func (b *Browser) setActing(acting bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.work.acting = acting
}

// begin marks the moment from which work counts as the action's.
func (a *act) begin(ctx context.Context) {
	options := map[string]any{"ref": a.Ref, "judged": a.Linger > 0, "masks": a.Mask}
	// A frame that misses this is one that is going away.
	eachDocument(a.docs, func(_ int, d *document) error { return d.ask(ctx, "begin", options, nil) })
	b := a.browser
	b.catchUp()
	b.mu.Lock()
	defer b.mu.Unlock()
	b.work, b.chooser = work{started: time.Now(), acting: true, uploading: a.Verb == adapters.Upload}, nil
	a.begun, b.intercepted.blocking = true, false
}

func (a *act) open(ctx context.Context) error {
	b := a.browser
	first := locked(b, func() bool { return a.session.page.top().url == "about:blank" })
	a.begin(ctx)
	slow := fmt.Errorf("%s did not answer within %s", a.Text, loadLimit)
	loading, cancel := context.WithTimeoutCause(ctx, loadLimit, slow)
	defer cancel()
	var result struct {
		ErrorText  string
		IsDownload bool
	}
	if err := a.session.call(loading, "Page.navigate", proto.PageNavigate{URL: a.Text}, &result); err != nil {
		if errors.Is(err, slow) {
			a.session.post("Page.stopLoading", nil)
		}
		return err
	}
	b.catchUp()
	if refused := locked(b, func() string { return b.work.refused }); refused != "" {
		return fmt.Errorf("it leads to %s, which is outside the allowed origins", refused)
	}
	if err := loadError(a.Text, result.ErrorText); err != nil && !result.IsDownload {
		return err
	}
	if first {
		// Without this, `back` would lead out of the app to the blank page that the browser started with.
		a.then = func(ctx context.Context) {
			a.session.endRestoring()
			_ = a.session.call(ctx, "Page.resetNavigationHistory", nil, nil)
		}
	}
	a.outcome.Effect = true
	return nil
}

func loadError(address, text string) error {
	switch {
	// An error status with an empty body is an answer, and is judged with the other requests.
	case text == "" || text == "net::ERR_HTTP_RESPONSE_CODE_FAILURE":
		return nil
	case text == "net::ERR_CONNECTION_REFUSED":
		return adapters.DownError(fmt.Sprintf("nothing is listening at %s; start the app, or correct its url", address))
	case text == "net::ERR_EMPTY_RESPONSE" || text == "net::ERR_CONNECTION_RESET":
		return adapters.DownError(fmt.Sprintf("cannot open %s: %s", address, text))
	case strings.HasPrefix(text, "net::ERR_CERT_"):
		return fmt.Errorf("the certificate of %s is not trusted (%s); for a self-signed one, set ignoreHTTPSErrors on the target", address, text)
	}
	return fmt.Errorf("cannot open %s: %s", address, text)
}

func (a *act) travel(ctx context.Context) error {
	var history proto.PageGetNavigationHistoryResult
	if err := a.session.call(ctx, "Page.getNavigationHistory", nil, &history); err != nil {
		return err
	}
	to := history.CurrentIndex + 1
	if a.Verb == adapters.Back {
		to = history.CurrentIndex - 1
	}
	if to < 0 || to >= len(history.Entries) {
		return fmt.Errorf("there is no page to go %s to", a.Verb)
	}
	return a.navigate(ctx, "Page.navigateToHistoryEntry", proto.PageNavigateToHistoryEntry{EntryID: history.Entries[to].ID})
}

func (a *act) reload(ctx context.Context) error { return a.navigate(ctx, "Page.reload", nil) }

// navigate sends a command that is answered before the navigation that it starts.
func (a *act) navigate(ctx context.Context, method string, params any) error {
	a.begin(ctx)
	a.browser.mu.Lock()
	a.session.page.top().asked = time.Now()
	a.browser.mu.Unlock()
	a.outcome.Effect = true
	return a.session.call(ctx, method, params, nil)
}

func (a *act) resize(ctx context.Context) error {
	a.begin(ctx)
	a.needsPaint, a.outcome.Effect = true, true
	return a.session.call(ctx, "Emulation.setDeviceMetricsOverride", metrics(a.Width, a.Height), nil)
}

func (a *act) eval(ctx context.Context) error {
	paused := a.paused()
	a.begin(ctx)
	ctx, cancel := context.WithTimeoutCause(ctx, loadLimit, fmt.Errorf("the script's promise did not settle within %s", loadLimit))
	defer cancel()
	var answer struct {
		Result struct {
			value
			ObjectID string
		}
		ExceptionDetails *exceptionDetails
	}
	defer a.session.post("Runtime.releaseObjectGroup", map[string]any{"objectGroup": "eval"})
	err := a.docs[0].call(ctx, "Runtime.evaluate", map[string]any{
		"expression": a.Text, "uniqueContextId": a.docs[0].uniqueID, "replMode": !paused, "userGesture": true, "objectGroup": "eval",
	}, &answer)
	// What is not plain data keeps its description.
	if r := answer.Result; err == nil && answer.ExceptionDetails == nil && r.Type == "object" && r.ObjectID != "" && r.Subtype != "node" && r.Subtype != "error" {
		_ = a.session.call(ctx, "Runtime.callFunctionOn", map[string]any{
			"objectId": r.ObjectID, "functionDeclaration": "function () { return this }", "returnByValue": true, "awaitPromise": !paused,
		}, &answer)
		err = context.Cause(ctx)
	}
	if err == nil && answer.ExceptionDetails != nil {
		return fmt.Errorf("the script threw %s", answer.ExceptionDetails)
	}
	if a.outcome.Result = string(answer.Result.Value); a.outcome.Result == "" {
		a.outcome.Result = answer.Result.String()
	}
	return err
}

// ownMethods would end or unhook the run's hold on the browser.
var ownMethods = []string{
	"Browser.close", "Browser.crash", "Target.setAutoAttach", "Target.detachFromTarget",
	"Page.disable", "Runtime.disable", "Network.disable", "Debugger.disable", "Fetch.",
}

func (a *act) protocol(ctx context.Context) error {
	for _, own := range ownMethods {
		if strings.HasPrefix(a.Key, own) {
			return fmt.Errorf("%s would break uidebug's own hold on the browser", a.Key)
		}
	}
	a.docs, _ = a.browser.documents(ctx) // A command may be just what a page that does not answer needs.
	a.begin(ctx)
	var result json.RawMessage
	err := a.session.call(ctx, a.Key, json.RawMessage(a.Text), &result)
	a.outcome.Result = string(result)
	return err
}
