package native

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters/adaptertest"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/rules"
)

const sample = "/usr/bin/python3 app.py"

func TestRealAppsOfThreeToolkits(t *testing.T) {
	for launch, steps := range map[string][]string{
		"gtk3-widget-factory": {
			`fill textbox "Click icon" "Ünï 日本"`, `expect text "Ünï 日本"`, `select combobox "Left" "Right"`, `click "Menu"`, `click "About Widget Factory"`,
			`expect title "About GTK"`,
		},
		"gtk4-widget-factory": {
			`fill textbox "Click icon" "Ünï 日本"`, `expect text "Ünï 日本"`, `check checkbox "checkbutton" nth=2`, `click css="application:nth(1) > button:nth(10)"`, `click "About Widget Factory"`,
			`expect title "About GTK"`,
		},
		"featherpad": {
			`fill textbox nth=1 "Ünï 日本"`, `expect title "*Untitled"`, `click "Options"`, `click "Preferences"`, `uncheck "Native file dialog"`,
			`select combobox "North" "South"`, `expect combobox "South" visible`, `press Escape`, `expect textbox nth=1 value "Ünï 日本"`,
		},
	} {
		for _, server := range []string{"x11", "wayland"} {
			t.Run(launch+" on "+server, func(t *testing.T) {
				script(Serve(t, project(t, desktop(server, launch))), steps...).Verdict("")
			})
		}
	}
}

func TestMenusDialogsAndWindows(t *testing.T) {
	for _, server := range []string{"x11", "wayland"} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			a := Serve(t, project(t, desktop(server, sample))).Start(Args{"mode": "manual"})
			Match(t, a.Call("observe", nil), `- button "Add" \[ref=e\d+\]`, `… \d+ more`, "!Row 20")
			Match(t, a.Act(`click "Ask"`), `window 2 opened`, `\+ alertdialog`)
			a.Refuses("act", Args{"steps": `click "Add"`}, "covered by a dialog")
			a.Act(`click "Yes"`, `expect text "Answer: yes"`, `click "Tools"`, `click "Count words"`, `expect text "3 words"`, `select "Size" "Large"`,
				`click "Another window"`, `expect title "Second"`, `click "Inside"`, `window "Sample"`, `expect text "From the second"`)
			a.Refuses("act", Args{"steps": `expect request GET "/" 200`}, "request")
			Match(t, a.Call("observe", Args{"kind": "logs"}), "started")
			if found := faults(a.Findings(nil)); found != "" {
				t.Errorf("it found %s", found)
			}
		})
	}
}

func TestADesktopAuditFindsEachFaultAndVerifiesAFix(t *testing.T) {
	t.Parallel()
	dir := project(t, desktop("x11", sample+" faults"))
	a := Serve(t, dir).Start(Args{"writes": true})
	doc := a.Verdict(finding.BugsFound)
	want := "bad-value Total: NaN; console-error Warn; dead-control Nothing; lost-input Coupon; missing-name; uncaught-error Crash; uncaught-error Fail"
	if got := faults(doc); got != want {
		t.Errorf("it found %s\nwant %s", got, want)
	}
	Match(t, string(doc.JSON()), "The app crashed: segmentation fault", "Gtk-CRITICAL", `"file": "app.py",\s+"line": 35`, "Delete everything")
	Match(t, a.Call("observe", Args{"kind": "logs"}), "!DELETED")
	a.Session = ""
	dead := doc.Bugs[slices.IndexFunc(doc.Bugs, func(f finding.Finding) bool { return f.Rule == rules.DeadControl.Name })].ID
	Match(t, a.Call("verify_fix", Args{"ids": []string{dead}}), "VERIFIED_FAIL")
	write(t, dir, "app.py", strings.Replace(adaptertest.GTK, `button("Nothing")`, `button("Nothing", lambda _: status.set_text("Something"))`, 1))
	Match(t, a.Call("verify_fix", Args{"ids": []string{dead}}), "VERIFIED_PASS")
}

func TestAHangIsAFinding(t *testing.T) {
	t.Parallel()
	a := Serve(t, project(t, desktop("x11", sample+" hang")))
	Match(t, string(script(a, `click "Hang"`).Verdict(finding.BugsFound).JSON()), "frozen-page", "The app hung")
}

func TestAnAppWithNoTreeIsDrivenByPosition(t *testing.T) {
	t.Parallel()
	model := NewModel(t, Say("The Add button is at=200,75."))
	a := Serve(t, project(t, desktop("x11", "NO_AT_BRIDGE=1 "+sample+" faults")), "OPENAI_BASE_URL="+model.URL).Start(Args{"mode": "manual"})
	Match(t, a.Call("observe", nil), "no accessibility tree.*at=X,Y")
	a.Refuses("act", Args{"steps": `expect no text "Total"`}, "no accessibility tree")
	Match(t, a.Call("look", Args{"question": "Where is Add?"}), "at=200,75")
	Match(t, model.Requests()[0], "at=X,Y")
	a.Act("click at=200,240")
	Match(t, a.Call("observe", Args{"kind": "logs"}), "DELETED")
}

func TestNothingOutlivesAKill(t *testing.T) {
	for _, server := range []string{"x11", "wayland"} {
		t.Run(server, func(t *testing.T) {
			t.Parallel()
			a := Serve(t, project(t, desktop(server, `echo "in $XDG_RUNTIME_DIR"; sleep 600 & `+sample))).Start(Args{"mode": "manual"})
			place := strings.Fields(a.Call("observe", Args{"kind": "logs", "query": "in /"}))[1]
			inPlace := func() (pids []string) {
				all, _ := filepath.Glob("/proc/*/environ")
				return slices.DeleteFunc(all, func(path string) bool {
					settings, _ := os.ReadFile(path)
					return !strings.Contains(string(settings), "XDG_RUNTIME_DIR="+place+"\x00")
				})
			}
			if running := inPlace(); len(running) < 5 {
				t.Fatalf("only %v run in %s", running, place)
			}
			_ = a.Process.Process.Kill()
			Eventually(t, "all has gone", func() bool { _, err := os.Stat(place); return err != nil && len(inPlace()) == 0 })
		})
	}
}

func TestAnAppThatDoesNotStartSaysWhy(t *testing.T) {
	t.Parallel()
	Serve(t, project(t, desktop("x11", "no-such-app"))).Refuses("start_debug", nil, "no-such-app: not found.*check `launch`")
}

func BenchmarkGTK3(b *testing.B) {
	for _, server := range []string{"x11", "wayland"} {
		b.Run(server, func(b *testing.B) {
			a := Serve(b, project(b, desktop(server, "gtk3-widget-factory")))
			median := func(unit string, times int, do func()) {
				var all []time.Duration
				for i := range times {
					began := time.Now()
					do()
					all = append(all, time.Since(began))
					if unit == "ms/start" && i < times-1 {
						a.Call("end_session", nil)
					}
				}
				slices.Sort(all)
				b.ReportMetric(float64(all[times/2].Milliseconds()), unit)
			}
			median("ms/start", 5, func() { a = a.Start(Args{"mode": "manual"}); Match(b, a.Call("observe", nil), "checkbutton") })
			median("ms/click", 21, func() { Match(b, a.Act(`click checkbox "checkbutton" nth=5`), `~ checkbox`) })
		})
	}
}
