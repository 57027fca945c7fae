package session_test

import (
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestPositionsAreReadAsTheModelGivesThem(t *testing.T) {
	d := open(t, "", map[string]string{"home": "Hi"})
	// Each model points at 320,540 of a 1280x720 page, and then at the mark of the test picture.
	for name, c := range map[string]struct{ onPage, onTest, want string }{
		"pixels":      {"at=320,540", "at=523,88", "at=320,540$"},
		"thousandths": {"at=(250, 750)", "at=812,250", "at=320,540$"},
		"y first":     {"at=[750, 250]", "at=250,812", "at=320,540$"},
		"Qwen3-VL":    {"at=250,750", "I cannot tell.", "at=320,540\n.*may be off"},
		"blind":       {"at=320,540", "at=1,1", "at=320,540\n.*may be off"},
	} {
		eyes := fixture.NewModel(t, fixture.Say(c.onPage), fixture.Say(c.onTest), fixture.Say(c.onPage))
		t.Setenv("OPENAI_BASE_URL", eyes.URL)
		d.Config.Models.Vision = name
		for range 2 {
			fixture.Match(t, name+": "+d.Picture(session.Caller, run.Look{Question: "Where is it?"}).Text, c.want)
		}
		if sent := len(eyes.Requests()); sent != 3 {
			t.Errorf("%s was asked %d times", name, sent)
		}
	}
}
