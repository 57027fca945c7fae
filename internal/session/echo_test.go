package session_test

import (
	"fmt"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestAScriptsOwnTypingDoesNotShowThatTheAppTookIt(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<input id=i aria-label=Title><button onclick="done('lost')">Lose</button>
		<button onclick="setTimeout(() => done(i.value), 1500)">Keep</button>`})
	d.Act(session.Script, run.Call{Act: &run.Act{KeepGoing: true, Steps: `
		fill "Title" "Milk"
		expect text "Milk"
		click "Keep"
		expect text "Milk"
		reload
		fill "Title" "Eggs"
		click "Lose"
		wait text "Eggs" within 100ms
		click "Title"
		type "Ham"
		click "Lose"
		wait text "Ham" within 100ms`}})
	var failed string
	for _, s := range record(t, d).Steps {
		if !s.OK {
			failed += fmt.Sprintf("%d slip=%t %s\n", s.Number, s.Slip, s.Note)
		}
	}
	const why = ` slip=true this cannot be told, since the text is only where an earlier step typed it, in textbox "Title"[^\n]*\n`
	fixture.Match(t, failed, "^8"+why+"12"+why+"$")
}
