package session_test

import (
	"context"
	"strings"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

// hasty looks once at each condition.
var hasty = &session.Author{Waits: true, Answers: true, Patience: session.Script.Patience, ExpectLimit: 1}

// tryCalls makes each call, whose steps are separated by "; ". Its reply has no failure, and no finding about
// behaviour, unless a pattern says so.
func (d driven) tryCalls(t *testing.T, calls [][]string) {
	t.Helper()
	for _, c := range calls {
		patterns := c[1:]
		for word, unwanted := range map[string]string{"FAILED": "!FAILED:", "finding": noMisbehaviour} {
			if !strings.Contains(strings.Join(c[1:], " "), word) {
				patterns = append(patterns, unwanted)
			}
		}
		fixture.Match(t, d.Act(hasty, run.Call{Act: &run.Act{Steps: strings.ReplaceAll(c[0], "; ", "\n")}}).Text, patterns...)
	}
}

const (
	regional = `const where = () => [new Date().getFullYear(), Intl.DateTimeFormat().resolvedOptions().timeZone, 1234.5.toLocaleString(), navigator.language,
		/iPhone/.test(navigator.userAgent) ? 'iPhone' : 'desktop', navigator.onLine ? 'online' : 'offline'].join(' ');`
	tellsWhere = `<script>` + regional + `const is = (query) => matchMedia(query).matches</script><button onclick="done(where() + ' ' +
		[is('(prefers-color-scheme: dark)'), is('(prefers-reduced-motion)'), navigator.maxTouchPoints > 0, devicePixelRatio].join(' '))">NAME</button>`
)

func TestSurroundingsHoldEverywhereUntilAFreshStart(t *testing.T) {
	t.Parallel()
	d := open(t, `{"targets": {"web": {"adapter": "browser", "locale": "fr-FR", "timezone": "UTC"}}}`, map[string]string{
		"home": strings.Replace(tellsWhere, "NAME", "Page", 1) + `<iframe title=Frame src="OTHER/frame"></iframe><a href="OTHER/popup" target=_blank>Open</a>
			<button onclick="const w = new Worker('/w.js'); w.onmessage = (e) => done('worker ' + e.data)">Worker</button>
			<button onclick="navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude + ' ' + Notification.permission), () => done('refused'))">Place</button>`,
		"frame": strings.Replace(tellsWhere, "NAME", "Inner", 1), "popup": strings.Replace(tellsWhere, "NAME", "Other", 1), "w.js": regional + `postMessage(where())`,
	})
	const abroad = "2031 Asia/Tokyo 1.234,5 de-DE iPhone online"
	d.tryCalls(t, [][]string{
		{`click "Page"`, `UTC 1.234,5 fr-FR desktop online false false false 1`},
		{`emulate device "iPhone 15"; emulate locale de-DE; emulate timezone Asia/Tokyo; clock 2031-01-01T00:00; emulate dark; emulate reduced-motion`, "needs a `reload`"},
		{`click "Page"`, "RESULT " + abroad + " true true true 3"},
		{`click "Inner"`, "RESULT " + abroad + " true true true"},
		{`reload; click "Inner"`, "RESULT " + abroad + " true true true"},
		{`click "Worker"; wait text "RESULT worker"`, "RESULT worker " + abroad},
		{`emulate location 48.1,11.6; grant location; grant notifications; click "Place"; wait text "RESULT 48.1 granted"`, "after `grant location`"},
		{`viewport 500x700; eval "innerWidth + 'x' + devicePixelRatio"`, `500x3`},
		{`click "Open"; window 2; click "Other"`, "RESULT " + abroad + " true true true 3"},
		{`emulate offline; click "Other"; window 1; click "Inner"`, "iPhone offline"},
	})
	if err := d.Main().Restart("#"); err != nil {
		t.Fatal(err)
	}
	d.tryCalls(t, [][]string{
		{`open /home; click "Inner"`, `UTC 1.234,5 fr-FR desktop online false false false 1`, "!2031"},
		{`eval "innerWidth + Notification.permission"`, `1280default`},
	})
}

func TestControls(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{
		"home": `<button onclick="fetch('/wait/0').then(() => done('got'), (e) => { console.error(e); new Image().src = '/dot.svg?2'; done('no network') })">Sound</button>
			<button onclick="fetch('/wait/0').then((r) => r.text())">Frail</button> <button onclick="fetch('/status/500').then(() => done('500'))">Broken</button>
			<button onclick="const at = performance.now(); fetch('/wait/0').then(() => done(performance.now() - at > 400 ? 'slow' : 'fast'))">Timed</button>`,
		"timers": `<p id=log></p><button onclick="clearTimeout(last); done('cleared')">Keep</button><button onclick="setTimeout(done, 300, 'settled')">Later</button><script>
			const say = (text) => log.append(text + ' '), hour = 3600e3, last = setTimeout(say, 5 * hour, 'five');
			setTimeout(say, 3.01 * hour, 'three'); setTimeout(say, hour, 'one'); setInterval(say, 1.5 * hour, 'tick')</script>`,
		"keys": `<button onclick="done([event.shiftKey, event.ctrlKey || event.metaKey, event.altKey, down])">Pick</button><input aria-label=A value=abc>
			<script>let down = 0; onkeydown = () => down++; onkeyup = () => down--</script>`,
		"touch": `<button ontouchstart="done('touched')">Tap</button><button onclick="done('clicked by ' + event.pointerType)">Press</button>`,
		"wide": `<!doctype html><meta name=viewport content="width=device-width, initial-scale=1"><p style="width: 900px; text-align: right"><button onclick="textContent = 'Right'">Far</button></p>
			<div style="height: 3000px"></div><button onclick="textContent = 'Bottom'">Low</button>`,
		"files": `<button onclick="navigator.clipboard.writeText('invite-42')">Copy</button><a href=/report.csv>Export</a><button onclick="done(1)">Other</button>`,
		"draft": `<input aria-label=A><a href=/home>Away</a><script>onbeforeunload = (e) => e.preventDefault()</script>`,
		"toasts": `<ul id=list></ul><p id=note></p><script>const brief = (holder, tag, text) => { const el = holder.appendChild(document.createElement(tag)); el.append(text); setTimeout(() => el.remove(), 100) }</script>
			<button onclick="brief(document.body, 'div', 'Copied')">Toast</button><button onclick="brief(list, 'li', 'Milk')">Row</button>
			<button onclick="done('saved'); setTimeout(done, 100, 'lost')">Retract</button>
			<button onclick="note.textContent = 'Liked'; fetch('/wait/50').then(() => note.textContent = '')">Hope</button>`,
		"worker": `<button onclick="navigator.serviceWorker.controller.postMessage(1)">Sync</button><button onclick="fetch('/wait/0').then(() => done('got'), () => done('no network'))">Load</button>
			<script>navigator.serviceWorker.oncontrollerchange = () => done('ready'); navigator.serviceWorker.onmessage = () => done('synced'); navigator.serviceWorker.register('/sw.js')</script>`,
		"sw.js": `onactivate = () => clients.claim(); onfetch = (e) => e.respondWith(fetch(e.request).catch(() => Response.error()));
			onmessage = (e) => { setTimeout(() => e.source.postMessage(1)); outbox.flush() }`,
	})
	d.tryCalls(t, [][]string{
		{`emulate offline; click "Sound"; expect text "no network"; expect no errors`},
		{`click "Frail"`, "finding: high uncaught-error", "!failed-request"},
		{`reload; emulate online; open /home; click "Sound"; expect text "got"`},
		{`click "Broken"`, "finding: high failed-request"},
		{`emulate slow; click "Timed"; emulate online`, "RESULT slow"},

		{`open /timers; clock +2h`, `"one tick"`},
		{`clock +61m; click "Keep"; clock +2h`, `"one tick tick three tick"`},
		{`clock 2020-02-29T12:00Z; click "Later"`, "RESULT settled"},
		{`eval "[new Date().toISOString(), Date().slice(11, 15), new Intl.DateTimeFormat('en').format(), Temporal.Now.instant(), new Date(0).getTime(), new (class extends Date {})() instanceof Date].join()"`,
			`2020-02-29T12:0.*,2020,[23]/\d+/2020,2020-02-29T12:0.*,0,true`},

		{`open /keys; click "Pick" with Shift+Mod`, "RESULT true,true,false,2"},
		{`click "Pick"`, "RESULT false,false,false,0"},
		{`focus "A"; press Mod+A; type "x"; expect "A" value "x"`},

		{`open /files; expect clipboard "invite"`, "FAILED.*holds no text"},
		{`click "Copy"; expect clipboard "invite-42"; expect clipboard "invite-4"`, `FAILED: expect clipboard "invite-4": the clipboard holds "invite-42"`},
		{`click "Export"; wait download "report.csv"; click "Other"; expect download "report.csv"`, "ok: wait download", "FAILED.*downloaded nothing"},

		{`open /draft; fill "A" "x"; click "Away"; dialog dismiss; expect url "/draft"; expect "A" value "x"`, "!pending"},
		{`open /home; dialog dismiss; reload; dialog dismiss; expect "A" value "x"`, "!pending"},
		{`click "Away"`, "beforeunload dialog is open"},
		{`dialog dismiss; expect "A" value "x"; click "Away"`},
		{`expect url "/home"`},
		{`open /draft; fill "A" "x"; click "Away"; dialog accept; expect url "/home"`},

		{`open /toasts; click "Toast"; expect text "Copied"; expect "Copied" visible; expect no text "Copied"`, "shown for a moment"},
		{`click "Row"; expect text "Copied"`, "FAILED"},
		{`expect text "Milk"`, "FAILED.*went away again"},
		{`click "Retract"; expect text "saved"`, "FAILED"},
		{`click "Hope"; expect text "Liked"`, "FAILED"},

		{`open /touch; emulate device "Pixel 7"; click "Tap"; expect text "touched"; click "Press"; expect text "clicked by touch"`},
		{`open /wide; click "Low"; click "Far"; expect text "Right"; expect text "Bottom"`},
		{`open /touch; emulate device Desktop; click "Press"`, "clicked by mouse"},

		{`open /worker; wait text "ready"; click "Sync"; wait text "synced"`, `finding: high uncaught-error.*outbox.* @ sw.js:2`},
		{`emulate offline; click "Load"; expect text "no network"; emulate online; click "Load"; expect text "got"`},
		{`mock GET "/wait/0" fail; click "Load"; expect text "no network"`},
	})
}

func TestTheAuditsOtherLooksAndTabsKeepTheSurroundings(t *testing.T) {
	t.Parallel()
	site := fixture.NewSite(t, map[string]string{"home": strings.Replace(tellsWhere, "NAME", "Page", 1) +
		`<style>@media (prefers-color-scheme: dark) { p { margin: 0 } } @media (max-width: 600px) { p { margin: 1px } }</style>`})
	r := session.New(fixture.Spec(t, `{"targets": {"web": {"adapter": "browser", "device": "iPad", "colorScheme": "light"}}}`,
		run.Spec{URL: site.URL + "/home", Surroundings: "emulate reduced-motion"}))
	defer r.Close()
	r.Plan.Varies, r.Plan.Restarts = true, true
	if ending := r.Open(); ending != nil {
		t.Fatal(ending.Why)
	}
	other, err := r.OpenTab(1, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, tab := range []*session.Tab{r.Main(), other} {
		_ = tab.Exclusively(func(ctx context.Context) error {
			take(ctx, t, tab, "open /home\nhover \"Page\"")
			if !tab.Vary(ctx) {
				t.Error("no other look was tried")
			}
			take(ctx, t, tab, "click \"Page\"\nexpect text \"false true true 2\"")
			fixture.Match(t, take(ctx, t, tab, `eval "innerWidth"`), "^820$")
			return nil
		})
	}
}
