package session_test

import (
	"context"
	"image"
	"os"
	"testing"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/run"
	"github.com/uidebug/uidebug/internal/session"
)

func TestAReplyTellsOfItsOwnSteps(t *testing.T) {
	t.Parallel()
	tryCases(t, map[string]string{}, []pageCase{
		{name: "a flaw that it brings up", html: `<button onclick="done(1 * 'x')">Go</button>`, says: says("finding: high bad-value")},
		{name: "no rows on the way of a filter", calls: `fill "Find" "pear"`, says: says("!came and went"), html: `<input aria-label=Find oninput="draw(this.value)"><ul id=l></ul><script>
			const draw = (by) => l.replaceChildren(...['peach', 'pear', 'plum'].filter((x) => x.startsWith(by)).map((x) => Object.assign(document.createElement('li'), {textContent: x}))); draw('')</script>`},
	})
}

// stalled is a browser whose page checks are slow, as on a busy machine.
type stalled struct{ *cdp.Browser }

func (s stalled) Examine(ctx context.Context, scope adapters.Scope) (*adapters.Examination, error) {
	time.Sleep(300 * time.Millisecond)
	return s.Browser.Examine(ctx, scope)
}

func TestOnABusyMachineASmallPagesReplyStillHasItsFlaws(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"sum": `<button onclick="done(1 * 'x')">Go</button>`})
	_ = d.Main().Exclusively(func(context.Context) error {
		d.Main().Target = stalled{d.Main().Target.(*cdp.Browser)}
		return nil
	})
	d.must(t, "open /sum")
	Match(t, d.must(t, `click "Go"`), "finding: high bad-value")
}

func TestAPictureOfAVeryTallPageCanBeRead(t *testing.T) {
	t.Parallel()
	d := open(t, "", map[string]string{"home": `<div style="height:30000px">Top</div>`})
	d.must(t, "scroll bottom")
	reply := d.Picture(session.Caller, run.Look{FullPage: true})
	Match(t, reply.Text, `the page is 30\d{3} px tall, and the picture has 26\d{3} to 30\d{3}`)
	file, err := os.Open(reply.Image)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if size, _, err := image.DecodeConfig(file); err != nil || size.Width < 600 {
		t.Errorf("it is %d px wide: %v", size.Width, err)
	}
}
