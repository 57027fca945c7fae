package android

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"pgregory.net/rapid"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/adaptertest"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/fixture/phone"
)

func TestMain(m *testing.M) {
	phone.BeEmulator()
	m.Run()
}

func server(t *testing.T) phone.Server {
	s := phone.NewServer(t)
	t.Setenv("ANDROID_ADB_SERVER_PORT", s.Port)
	return s
}

func options(t *testing.T, serial string) (Options, *adaptertest.Events) {
	events := &adaptertest.Events{}
	return Options{Serial: serial, App: phone.Package, Address: "app://a/", Locks: t.TempDir(), Sink: events.Sink}, events
}

func open(t *testing.T, o Options) *Android {
	a, err := Open(t.Context(), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = a.Close() })
	return a
}

func refused(t *testing.T, o Options, pattern string) {
	t.Helper()
	_, err := Open(t.Context(), o)
	fixture.Match(t, fmt.Sprint(err), pattern)
}

func TestTheSharedBehaviour(t *testing.T) {
	p, serial := server(t).Plug(t, phone.Settings{Installed: true, Keyboard: "com.android.adbkeyboard/.AdbIME"})
	o, events := options(t, serial)
	adaptertest.Run(t, open(t, o), events)
	fixture.Match(t, events.String(), "I Sample: started", `Crash\{What:java.lang.IllegalStateException: it broke .*com/example/sample/Main.kt Line:3`, "!not ours")
	fixture.Eventually(t, "logcat has ended", func() bool { return p.Readers() == 0 })
}

func TestAnEmulatorIsBootedAndStopped(t *testing.T) {
	users, serial := server(t).Plug(t, phone.Settings{AVD: "Open"})
	o, _ := options(t, "")
	record := filepath.Join(t.TempDir(), "arguments")
	o.AVD, o.Emulator, o.Headless, o.EmulatorArgs, o.APK = "Nexus", os.Args[0], true, []string{record}, filepath.Join(t.TempDir(), "a b.apk")
	refused(t, o, `Unknown AVD name \[Nexus\].*-list-avds`)
	o.AVD = "Open"
	if refused(t, o, "the AVD Open is open as "+serial+".*`adbSerial`"); users.Ran("") != users.Ran("getprop") {
		t.Error("the open emulator was driven")
	}
	o.AVD = "Pixel"
	_ = os.WriteFile(o.APK, []byte("text"), 0o600)
	refused(t, o, "did not install .*INSTALL_PARSE_FAILED_NOT_APK")
	_ = os.WriteFile(o.APK, []byte(phone.APK), 0o600)
	a := open(t, o)
	if tree, err := a.Tree(t.Context()); err != nil || tree.Title != phone.Package || tree.Size.W != 360 {
		t.Errorf("it shows %+v: %v", tree, err)
	}
	refused(t, o, "another run is using the device Pixel")
	said, _ := os.ReadFile(record)
	fixture.Match(t, string(said), `-avd Pixel -port 5\d\d\d -read-only .*-no-window -gpu swiftshader_indirect -no-audio`)
	if _ = a.Close(); syscall.Kill(adapters.Number(strings.Fields(string(said))[0]), 0) == nil {
		t.Error("the emulator still runs")
	}
}

func TestEachTroubleWithADeviceHasItsOwnMessage(t *testing.T) {
	s := server(t)
	for state, pattern := range map[string]string{phone.Offline: "is offline", phone.Unauthorized: "Allow USB debugging", phone.Online: "is not installed on the device"} {
		_, serial := s.Plug(t, phone.Settings{State: state})
		o, _ := options(t, serial)
		refused(t, o, pattern)
	}
	o, events := options(t, "R58M")
	refused(t, o, "R58M is not connected; plug it in")
	var p *phone.Phone
	p, o.Serial = s.Plug(t, phone.Settings{Installed: true})
	for app, pattern := range map[string]string{phone.Package + "/.Gone": "did not start: .*does not exist", "a.b; reboot": "is no app"} {
		wrong := o
		wrong.App = app
		refused(t, wrong, pattern)
	}
	a := open(t, o)
	p.Unplug()
	_, err := a.Act(t.Context(), adapters.Action{Verb: adapters.Back})
	fixture.Match(t, fmt.Sprint(err), "the target is gone: .*device emulator-")
	fixture.Eventually(t, "the loss is told", func() bool { return strings.Contains(events.String(), "Lost{") })
}

func TestAFailedDumpIsNeverAnEmptyOrAStaleScreen(t *testing.T) {
	p, serial := server(t).Plug(t, phone.Settings{Installed: true})
	o, _ := options(t, serial)
	a := open(t, o)
	for fault, pattern := range map[string]string{
		"ERROR: could not get idle state.": "never stands still", "ERROR: null root node returned by UiTestAutomationBridge.": "wake and unlock",
		"silent": "no whole tree", "cut": "no whole tree", "Killed": "another tool",
	} {
		p.Set(func(s *phone.Settings) { s.DumpFaults = slices.Repeat([]string{fault}, 100) })
		if _, err := a.Act(t.Context(), adapters.Action{Verb: adapters.Click, At: &adapters.Point{X: 100, Y: 110}}); err != nil {
			t.Fatal(err)
		}
		_, err := a.Snapshot(t.Context(), adapters.Query{Find: &adapters.Find{Text: "Count"}})
		fixture.Match(t, fmt.Sprint(err), pattern)
	}
	p.Set(func(s *phone.Settings) { s.DumpFaults = []string{"silent"} })
	a.tree = nil
	if tree, err := a.Tree(t.Context()); err != nil || tree.Items[2].Text != "Count: 5" {
		t.Errorf("a second try gave %+v: %v", tree, err)
	}
}

func TestAnyASCIITextArrivesAsItIsAndOtherTextIsRefused(t *testing.T) {
	fixture.Seed(t)
	p, serial := server(t).Plug(t, phone.Settings{Installed: true})
	o, _ := options(t, serial)
	a := open(t, o)
	tree, _ := a.Tree(t.Context())
	fill := adapters.Action{Verb: adapters.Fill, Ref: tree.Items[4].Ref, Text: "é"}
	_, err := a.Act(t.Context(), fill)
	if fixture.Match(t, fmt.Sprint(err), "nothing was typed.*ADBKeyBoard"); p.Ran("input") > 0 {
		t.Error("the field was touched")
	}
	rapid.Check(t, func(t *rapid.T) {
		fill.Text = rapid.StringMatching(`([ -~]|%s|['%\\ ]){0,12}`).Draw(t, "text")
		if outcome, err := a.Act(t.Context(), fill); err != nil || outcome.Field.After != fill.Text {
			t.Fatalf("got %+v: %v", outcome, err)
		}
	})
}

func TestBackIsPressedOnlyForAKeyboardThatIsDrawn(t *testing.T) {
	s := server(t)
	for hard, want := range map[bool]int{true: 0, false: 1} {
		p, serial := s.Plug(t, phone.Settings{Installed: true, HardKeys: hard})
		o, _ := options(t, serial)
		a := open(t, o)
		tree, _ := a.Tree(t.Context())
		for _, action := range []adapters.Action{{Verb: adapters.Fill, Ref: tree.Items[4].Ref, Text: "Ada"}, {Verb: adapters.Type, Text: "m"}} {
			if _, err := a.Act(t.Context(), action); err != nil {
				t.Fatal(err)
			}
		}
		if tree, _ = a.Tree(t.Context()); tree.Title != phone.Package || p.Ran("input keyevent KEYCODE_BACK") != want {
			t.Errorf("with a hardware keyboard %t, Back was pressed %d times, and %s is in front", hard, p.Ran("input keyevent KEYCODE_BACK"), tree.Title)
		}
	}
}

func TestTheErrorsThatFlutterCatchesAreHeardFromEachStart(t *testing.T) {
	p, serial := server(t).Plug(t, phone.Settings{Installed: true, Flutter: true})
	o, events := options(t, serial)
	a := open(t, o)
	act := func(verb adapters.Verb) {
		if _, err := a.Act(t.Context(), adapters.Action{Verb: verb, Text: o.Address}); err != nil {
			t.Fatal(err)
		}
	}
	for rendered, pattern := range map[string]string{
		"══╡ EXCEPTION CAUGHT BY GESTURE ╞══\nThe following StateError was thrown:\nno cart\n\n#0 pay (package:shop/main.dart:3:5)": "Text:The following StateError was thrown: no cart Uncaught",
		"Another exception was thrown: A RenderFlex overflowed":                                                                     "Text:A RenderFlex overflowed Uncaught",
	} {
		act(adapters.Settle)
		p.FlutterError(rendered)
		act(adapters.Settle)
		fixture.Match(t, events.String(), `Console\{Level:error `+pattern)
		act(adapters.Forget)
		act(adapters.Open)
	}
	fixture.Match(t, events.String(), "E flutter: #0 pay", "!cannot be heard")
}

func TestOnlyWhatIsAtTheEndsOfAScrollingAreaIsTakenAsCut(t *testing.T) {
	button := func(name, bounds string) string {
		return `<node clickable="true" text="` + name + `" bounds="` + bounds + `"/>`
	}
	for want, area := range map[string]string{
		"first last": `class="RecyclerView">` + button("first", "[0,110][400,120]") + button("whole", "[0,120][400,280]") + button("last", "[0,280][400,290]"),
		"left right": `class="RecyclerView">` + button("left", "[0,100][10,300]") + button("whole", "[10,100][390,300]") + button("right", "[390,100][400,300]"),
		"low":        `class="ScrollView"><node bounds="[0,100][400,300]">` + button("whole", "[0,120][40,160]") + button("low", "[0,290][40,300]") + `</node>`,
	} {
		root, _, err := parseDump(`<hierarchy><node bounds="[0,0][400,400]"><node scrollable="true" bounds="[0,100][400,300]" ` + area + `</node>` +
			button("outside", "[0,300][400,400]") + `</node></hierarchy>`)
		if err != nil {
			t.Fatal(err)
		}
		b := builder{Tree: &flat.Tree{}, scale: 1}
		b.build(root)
		if cut := flat.Words(slices.DeleteFunc(b.Items, func(it flat.Item) bool { return !it.Cut })); cut != want {
			t.Errorf("%q are cut, and not %q", cut, want)
		}
	}
}

// TestARealDevice needs UIDEBUG_TEST_DEVICE, the serial of an unlocked device, and opens its Settings.
func TestARealDevice(t *testing.T) {
	o, _ := options(t, os.Getenv("UIDEBUG_TEST_DEVICE"))
	if o.App = "com.android.settings"; o.Serial == "" {
		t.Skip("set UIDEBUG_TEST_DEVICE to run it")
	}
	a := open(t, o)
	outcome, err := a.Act(t.Context(), adapters.Action{Verb: adapters.Scroll, Option: "down"})
	controls, _ := a.Controls(t.Context())
	if err != nil || !outcome.Effect || len(controls) < 3 || a.Frame(t.Context()).Width == 0 {
		t.Errorf("scrolling gave %+v and %d controls: %v", outcome, len(controls), err)
	}
}

func FuzzDump(f *testing.F) {
	f.Add(`<hierarchy rotation="1"><node bounds="[0,0][9,9]" scrollable="true" class="a.ListView"><node text="a" bounds="[0,0][9,4]"/>` +
		`<node class="EditText" text="b" bounds="[0,4][9,9]" checkable="true"/></node></hierarchy>`)
	f.Add(`<hierarchy/>`)
	f.Fuzz(func(t *testing.T, document string) {
		root, _, err := parseDump(document)
		if err != nil {
			return
		}
		b := builder{Tree: &flat.Tree{}, scale: 2, hints: map[string]string{}}
		if b.build(root); (len(b.Items) == 0) != (b.Blind != "") {
			t.Errorf("%d items, and blind is %q", len(b.Items), b.Blind)
		}
		seen := map[string]bool{}
		for _, it := range b.Items {
			if seen[it.Key] || it.Role == "" {
				t.Errorf("a repeated key or no role: %+v", it)
			}
			seen[it.Key] = true
		}
	})
}
