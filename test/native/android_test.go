package native

import (
	"fmt"
	"path/filepath"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/fixture/phone"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/journal"
)

func onPhone(t *testing.T, settings phone.Settings) (a Agent, p *phone.Phone, dir string) {
	server := phone.NewServer(t)
	settings.Installed = true
	p, serial := server.Plug(t, settings)
	dir = project(t, fmt.Sprintf(`"adapter": "android", "adbSerial": %q, "app": %q`, serial, phone.Package))
	a = Serve(t, dir, server.Setting())
	Match(t, a.Call("describe", nil), `"name":"android:`+serial+`".*Simulated`)
	return a, p, dir
}

func TestAnAndroidFlow(t *testing.T) {
	t.Parallel()
	a, p, _ := onPhone(t, phone.Settings{})
	doc := script(a, `longpress "Add"`, `expect text "Held"`, `fill "Name" "O'Brien & Co; 5%s"`, `press Enter`, `expect text "Entered"`, `click "Greet"`,
		`expect text "Hello, O'Brien & Co; 5%s"`, `check "Agree"`, `scroll to "Far"`, `click "Far"`, `expect text "Reached"`, `drag at=100,320 to at=100,440`,
		`expect no text "Far"`, `open sample://orders?a=1&b=2`, `expect text "Link orders?a=1&b=2"`, `back`, `expect title "launcher"`, `open /`,
		`expect testid=count text "Count: 0"`).Verdict("")
	recorded, err := journal.Read(evidence.Folder(filepath.Dir(doc.Report)))
	if err != nil {
		t.Fatal(err)
	}
	if text, sought := recorded.Frames[2], recorded.Frames[9]; text.Mark.H > 0.2 || sought.Before != "" {
		t.Errorf("the replay marks %+v for a text, and what was scrolled to on the picture %q from before", text.Mark, sought.Before)
	}
	if p.Ran("pm clear") > 0 {
		t.Error("an attached device's app lost its data")
	}
}

func TestAnAndroidStepCostsOneDump(t *testing.T) {
	t.Parallel()
	a, p, _ := onPhone(t, phone.Settings{})
	a = a.Start(Args{"mode": "manual"})
	before := p.Ran("uiautomator")
	Match(t, a.Act(`click "Add"`), `~ text "Count: 1"`)
	a.Act(`click "Add"`, `expect text "Count: 2"`, `fill "Name" "Ada"`, `click "Nothing"`)
	if dumps := p.Ran("uiautomator") - before; dumps != 4 {
		t.Errorf("4 actions took %d dumps", dumps)
	}
	a.Act(`back`)
	a.Refuses("act", Args{"steps": `expect no text "Error"`}, "launcher3 is in front")
	p.Unplug()
	a.Refuses("act", Args{"steps": `click "Add"`}, "device emulator-")
	a.Verdict(finding.TargetError, "device emulator-")
}

func TestAnAndroidAuditFindsEachFault(t *testing.T) {
	t.Parallel()
	a, p, dir := onPhone(t, phone.Settings{Faults: true})
	write(t, dir, "app/src/main/java/com/example/sample/Main.kt", "class Main {\n  fun fail() {\n    error(\"it broke\")\n  }\n}\n")
	if a.Start(Args{"mode": "audit"}).Verdict(finding.BugsFound, "tried 0 controls.*--writes"); p.Ran("input ") > 0 {
		t.Error("a control was pressed without leave to write")
	}
	a = a.Start(Args{"mode": "audit", "writes": true})
	doc := a.Verdict(finding.BugsFound)
	want := "bad-value Total: NaN; dead-control Nothing; frozen-page Hang; lost-input; missing-name; uncaught-error Fail"
	if got := faults(doc); got != want {
		t.Errorf("it found %s\nwant %s", got, want)
	}
	Match(t, string(doc.JSON()), `textbox ."Coupon." does not keep`, `fill textbox ."Coupon."`)
	Match(t, string(doc.JSON()), "IllegalStateException: it broke", `"file": "app/src/main/java/com/example/sample/Main.kt",\s+"line": 3`)
	Match(t, a.Call("observe", Args{"kind": "logs"}), "started", "!DELETED")
}
