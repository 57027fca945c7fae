package session_test

import (
	"image"
	"os"
	"testing"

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
