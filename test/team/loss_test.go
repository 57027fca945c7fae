package team

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

func recorded(a Agent, steps int) {
	a.Helper()
	Eventually(a, "the steps are recorded", func() bool { return len(a.Findings(nil).Steps) >= steps })
}

func TestAKilledWorkersRunsGoOnElsewhere(t *testing.T) {
	s := newService(t)
	gate, open := s.gate("one")
	model := NewModel(t, Act(`click "First"`, gate, `click "Second"`), Act(`click "Last"`, `expect text "RESULT z"`), Pass())
	s.env = append(s.env, "OPENAI_BASE_URL="+model.URL)
	a, doomed := s.server().agent(t, "shop"), s.worker("--slots", "5")
	manual := s.start(a, "manual")
	manual.Act(`click "First"`)
	kept := s.start(a, "kept", `click "First"`, gate, `click "Show"`, `expect text "RESULT c=1,2,3,"`, `click "Last"`)
	forgot := s.start(a, "forgot", `click "First"`, gate, `click "Show"`, `expect text "RESULT c=1,2,3,4"`, `click "Last"`)
	goal := a.Start(Args{"url": s.site.URL + "/shop?goal", "goal": "Click"})
	heir := s.worker("--slots", "5")
	for _, run := range []Agent{kept, forgot, goal} {
		recorded(run, 1)
	}
	s.wantSealed(manual.Session, "shop?manual")
	doomed.Kill()
	open()

	kept.Verdict("", "5 steps succeeded.*went on elsewhere")
	s.wantSent("kept", "a z")
	if doc := forgot.Verdict(finding.HostLost, "step 4 .* says nothing about the app"); Rules(doc) != "" {
		t.Errorf("the app was blamed: %s", doc.JSON())
	}
	goal.Verdict("", "the goal was reached")
	s.wantSent("goal", "a z")
	Match(t, model.Requests()[1], `1 ok: click .*not taken: the steps from wait text.*lost its worker`)
	Match(t, manual.Act(`click "Show"`), "RESULT c=1,2,3,\"", "lost its worker")
	manual.Refuses("act", Args{"steps": "click e1"}, "no longer on the page")
	if !heir.metric(t, `uidebug_host_losses_total{outcome="moved"} 4`) {
		t.Error("the moves were not counted")
	}
	manual.Call("end_session", nil)
	if left, _ := filepath.Glob(filepath.Join(s.minio.Dir, "data/uidebug/uidebug/shop/checkpoints/*")); len(left) > 0 {
		t.Errorf("checkpoints were left: %v", left)
	}
	if *update {
		s.saveHistory("moved", kept.Session)
	}
}

func TestARunMovesWithItsDownloadAndItsBaseline(t *testing.T) {
	s := newService(t)
	s.offerFiles(200)
	gate, open := s.gate("one")
	server, doomed := s.server(), s.worker()
	a := server.agent(t, "shop")
	inMain := func() string {
		run := a.Start(Args{"lane": "main", "replace": true, "steps": `expect "First" visible`, "unattended": true})
		return run.Verdict("").SessionID
	}
	first := inMain()
	run := a.Start(Args{"url": s.site.URL + "/downloads", "baseline": "main", "unattended": true, "steps": download(200) + "open /shop\n" + gate})
	recorded(run, 3)
	inMain()
	heir := s.worker("--slots", "1")
	doomed.Kill()
	heir.awaitBaseline(t, run.Session, first)
	open()
	doc := run.Verdict("", "went on elsewhere")
	if status, _ := Get(t, server.url+evidencePath(doc.Files[0]), append(asShop, "Range", "bytes=209715199-")...); status != 206 {
		t.Errorf("the end of the download answers %d", status)
	}
	Eventually(t, "the slot is free", func() bool { return heir.metric(t, `uidebug_slots{state="free"} 1`) })
}

func TestAFrozenWorkerIsFencedOff(t *testing.T) {
	s := newService(t)
	a, frozen := s.server().agent(t, "shop"), s.worker()
	gate, open := s.gate("one")
	manual := s.start(a, "manual")
	script := s.start(a, "script", `click "Crash"`, `click "First"`, gate, `click "Slow"`, `click "Second"`, `click "Last"`)
	clean := s.start(a, "clean", gate, `click "Slow"`, `click "Last"`)
	s.worker()
	replied := make(chan string)
	go func() {
		text, _ := manual.Try("act", Args{"steps": "click \"First\"\n" + gate + "\nclick \"Slow\"\nclick \"Last\""})
		replied <- text
	}()
	recorded(script, 2)
	recorded(manual, 1)
	open()
	s.awaitSent("script", "a slow")
	s.awaitSent("manual", "a slow")
	s.awaitSent("clean", "slow")
	frozen.Signal(syscall.SIGSTOP)

	Match(t, <-replied, `1 ok: click "First".*3 UNKNOWN: click "Slow".*not taken: the steps from click "Last" on.*button "Second"`)
	clean.Verdict(finding.HostLost, `lost during step 2 \(click "Slow"\)`)
	doc := script.Verdict(finding.BugsFound)
	if Rules(doc) != "uncaught-error" || !doc.Steps[3].Unknown || !doc.Steps[5].OK {
		t.Errorf("it left %s", doc.JSON())
	}
	frozen.Signal(syscall.SIGCONT)
	Eventually(t, "the thawed worker has let go", func() bool { return len(frozen.browsers()) == 0 && frozen.metric(t, `uidebug_slots{state="free"} 4`) })
	s.wantSent("script", "a slow b z")
	s.wantSent("manual", "a slow")
	s.wantSent("clean", "slow z")
	if after := script.Findings(nil); after.Summary != doc.Summary || len(manual.Findings(nil).Steps) != 4 {
		t.Errorf("the thawed worker changed what was stored: %s", after.JSON())
	}
}

func TestRunsOutliveAServerTemporalAndTheStore(t *testing.T) {
	s := newService(t)
	first, second := s.server(), s.server()
	workers := []node{s.worker(), s.worker()}
	gate, open := s.gate("one")
	run := s.start(first.agent(t, "shop"), "restart", `click "First"`, gate, `click "Second"`, `click "Last"`)
	recorded(run, 1)
	first.Kill()
	run.ClientSession = second.agent(t, "shop").ClientSession
	s.temporal.Kill()
	open()
	Eventually(t, "the outage shows", func() bool { status, _ := Get(t, second.url+"/readyz"); return status == 503 })
	Eventually(t, "the run says so", func() bool { return strings.Contains(run.Findings(nil).Summary, "Temporal does not answer") })
	s.launchTemporal()
	run.Verdict("", "4 steps succeeded")
	s.wantSent("restart", "a b z")

	gate, open = s.gate("two")
	run = s.start(run, "outage", `click "First"`, gate, `click "Crash"`, `click "Last"`)
	recorded(run, 1)
	s.minio.Kill()
	outage := time.After(20 * time.Second)
	open()
	s.awaitSent("outage", "a z")
	if doc := run.Findings(nil); doc.Status != finding.Running || !strings.Contains(doc.Summary, "store does not answer") {
		t.Errorf("during the outage it says %s", doc.JSON())
	}
	Eventually(t, "the run has given up its slot", func() bool {
		return slices.ContainsFunc(workers, func(w node) bool {
			return strings.Contains(w.Log(), `waits for the store","run":"`+run.Session) && w.metric(t, `uidebug_slots{state="busy"} 0`)
		})
	})
	<-outage
	s.minio.Restart()
	for _, step := range run.Verdict(finding.BugsFound, "Uncaught TypeError").Steps {
		if status, _ := Get(t, strings.Replace(step.Screenshot, "uidebug://runs/", second.url+"/evidence/shop/", 1), "Authorization", "Bearer shop-token"); status != 200 {
			t.Errorf("the picture of %s answers %d", step.Step, status)
		}
	}
	if !slices.ContainsFunc(workers, func(w node) bool {
		return strings.Contains(w.Log(), `"msg":"the store answers again","run":"`+run.Session)
	}) {
		t.Error("no worker logged the outage with the run's id")
	}
}

func TestADrainingWorkerFinishesOrHandsOver(t *testing.T) {
	s := newService(t)
	s.project("shop", `"web": {"adapter": "browser", "url": "SITE/shop"}, "kept": {"adapter": "browser", "url": "OTHER/shop", "profile": "`+filepath.Join(Scratch(t), "profile")+`"}`)
	a, leaving := s.server().agent(t, "shop"), s.worker("--drain", "2s")
	gate, open := s.gate("one")
	rooted := a.Start(Args{"target": "kept", "mode": "manual"})
	rooted.Act(`click "Crash"`)
	long := s.start(a, "long", gate, `click "First"`, `click "Slow"`, `click "Second"`, `click "Last"`)
	s.worker()
	open()
	s.awaitSent("long", "a slow")
	leaving.Signal(syscall.SIGTERM)
	Eventually(t, "it is no longer ready", func() bool { status, _ := Get(t, leaving.url+"/readyz"); return status != 200 })
	long.Verdict("", "5 steps succeeded.*went on elsewhere")
	s.wantSent("long", "a slow b z")
	if doc := rooted.Verdict(finding.HostLost, "only a browser that uidebug started"); Rules(doc) != "uncaught-error" {
		t.Errorf("it kept only %s", doc.JSON())
	}
	if <-leaving.Exited; !leaving.ProcessState.Success() {
		t.Errorf("it ended with %v", leaving.ProcessState)
	}
	if left, _ := os.ReadDir(leaving.spool()); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestAnAuditGoesOnFromItsAgendaWhenItsWorkerDies(t *testing.T) {
	s := newService(t)
	rooms := []string{"hall", "attic", "cellar", "garden", "study", "shed", "porch", "loft"}
	for name, html := range Maze(6, rooms...) {
		s.site.Put(name, html)
	}
	small := NewSite(t, Maze(6, rooms[:3]...))
	small.Put("hall", `<button onclick="fetch('/status/200',{method:'POST'}).then(r=>done(r.ok?'kept':'Failed by uidebug'))">Keep</button>`)
	// The last page keeps the audit waiting until its worker is gone.
	small.Put("cellar", `<script>fetch('/wait/14000').then(()=>done(1))</script>Cellar<button onclick="fetch('/never')">Wait</button>`)
	s.project("shop", `"wide": {"adapter": "browser", "url": "SITE/home"}, "small": {"adapter": "browser", "url": "`+small.URL+`/home", "audit": {"writes": true}}`)
	a, doomed := s.server().agent(t, "shop"), s.worker()
	writing := a.Start(Args{"target": "small", "mode": "audit"})
	Eventually(t, "the write has been judged", func() bool { return len(small.Requests("?attic-a")) > 0 })
	inTabs := a.Start(Args{"target": "wide", "mode": "audit"})
	s.worker()
	Eventually(t, "the last page is being opened", func() bool { return len(small.Requests("/cellar")) > 0 })
	Eventually(t, "a second tab is at work", func() bool {
		return slices.ContainsFunc(inTabs.Findings(nil).Steps, func(s finding.Step) bool { return s.Tab > 0 })
	})
	doomed.Kill()
	small.Put("cellar", "Cellar")

	doc := writing.Verdict("", "went on elsewhere")
	if doc.Coverage.Untested > 0 || doc.Coverage.Screens != 4 || len(small.Writes()) != 1 {
		t.Errorf("it sent %v, and covered %+v", small.Writes(), doc.Coverage)
	}
	doc = inTabs.Verdict(finding.BugsFound, "went on elsewhere")
	if Match(t, string(doc.JSON()), "hall is not defined", "loft is not defined"); doc.Coverage.Untested > 0 {
		t.Errorf("left: %v", doc.Coverage.Left)
	}
}
