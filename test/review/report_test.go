// Package review tests a review's report in a real browser.
package review

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
	"github.com/uidebug/uidebug/internal/record/report"
)

func TestMain(m *testing.M) { os.Exit(WithBinary(m)) }

func run(t *testing.T, steps string, arguments ...string) *finding.Document {
	t.Helper()
	command := exec.Command("uidebug", append([]string{"run", "--json", "--dir", t.TempDir()}, arguments...)...)
	if steps != "" {
		command.Args, command.Stdin = append(command.Args, "--steps", "-"), strings.NewReader(steps)
	}
	printed, status := command.Output()
	doc, err := finding.Parse(printed)
	if err != nil {
		t.Fatal(status, err)
	}
	return doc
}

func TestTheReport(t *testing.T) {
	site := NewSite(t, map[string]string{"crash": `<button onclick="done('opened')">Open</button> <button onclick="null.x">Crash</button>`})
	real := run(t, "click \"Open\"\nclick \"Crash\"", site.URL+"/crash")
	doc, folder := Review(t)
	doc.Evidence, doc.Steps, doc.Bugs[1].Clip, doc.Bugs[1].Screenshot = real.Evidence, real.Steps, real.Bugs[0].Clip, real.Bugs[0].Screenshot
	page, err := report.Page(doc, folder)
	if err != nil {
		t.Fatal(err)
	}
	site.Put("report", string(page))
	address := site.URL + "/report"

	t.Run("has nothing for an audit to find", func(t *testing.T) {
		t.Parallel()
		audit := run(t, "", address, "--widths", "320-1400")
		if audit.Status != finding.Passed || len(audit.Findings()) > 0 || audit.Coverage.Tested < 5 {
			t.Errorf("%s", audit.JSON())
		}
	})

	t.Run("works on a phone, by keys and by a finger", func(t *testing.T) {
		t.Parallel()
		tools := NewDevTools(t, OwnChrome(t, site.URL+"/crash"))
		tab := tools.Attach("page", "/crash")
		tools.Send(tab, "Emulation.setDeviceMetricsOverride", Args{"width": 400, "height": 800, "deviceScaleFactor": 1, "mobile": true}, nil)
		tools.Send(tab, "Emulation.setTouchEmulationEnabled", Args{"enabled": true}, nil)
		tools.Send(tab, "Page.navigate", Args{"url": address}, nil)
		holds := func(script string) {
			t.Helper()
			Eventually(t, script, func() bool { return tools.Eval(tab, script) == "true" })
		}
		press := func(key string, code int) {
			tools.Send(tab, "Input.dispatchKeyEvent", Args{"type": "keyDown", "key": key, "windowsVirtualKeyCode": code, "text": map[string]string{" ": " "}[key]}, nil)
			tools.Send(tab, "Input.dispatchKeyEvent", Args{"type": "keyUp", "key": key, "windowsVirtualKeyCode": code}, nil)
		}
		holds(`location.pathname == '/report' && document.readyState == 'complete' && document.documentElement.scrollWidth == 400`)
		tools.Eval(tab, `window.one = document.querySelector.bind(document); one('.clip summary').focus()`)
		press(" ", 32)
		holds(`one('.clip video').currentTime > 0 && one('.clip video').duration == 5`)
		for tools.Eval(tab, `document.activeElement.type == 'checkbox' || document.activeElement == document.body`) != "true" {
			press("Tab", 9)
		}
		holds(`!one('.difference').checkVisibility()`)
		press(" ", 32)
		holds(`one('.difference').checkVisibility()`)
		press("Tab", 9)
		press("ArrowLeft", 37)
		holds(`!one('.difference').checkVisibility() && getComputedStyle(one('.before')).clipPath.includes('51%')`)

		tools.Eval(tab, `scrollBy(0, one('.layers').getBoundingClientRect().top - 100)`)
		for i, kind := range []string{"touchStart", "touchMove", "touchMove", "touchMove"} {
			tools.Send(tab, "Input.dispatchTouchEvent", Args{"type": kind, "touchPoints": []Args{{"x": 200 + 40*i, "y": 150}}}, nil)
		}
		holds(`one('[type=range]').value == 86 && getComputedStyle(one('.before')).clipPath.includes('14%')`)
	})
}
