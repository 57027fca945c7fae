package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/flat"
	"github.com/uidebug/uidebug/internal/textfmt"
)

const (
	dumpFile = "/data/local/tmp/uidebug.xml"
	// dumped is spelled as uiautomator spells it.
	dumped = "UI hierchary dumped to:"
	// A tree stands for treeLife, and then for as long as the screen's pixels do, though only maxRenewals times: a
	// secure window is always black.
	treeLife    = time.Second
	maxRenewals = 2
	dumpTries   = 3
	statusBar   = 48
)

var md5Sum = regexp.MustCompile(`(?m)^[0-9a-f]{32}\b`)

// screens is what is known of the screen. A dump takes seconds, so it is kept for as long as it can be trusted.
type screens struct {
	size adapters.Rect
	tree *flat.Tree
	// during and after are sums of the screen's pixels: a second into the dump, while a toast still shows, and at its end.
	during, after   string
	dumped, checked time.Time
	renewals        int
	starts          int
	// hints holds the first text of each field, by its key.
	hints map[string]string
}

// sumPicture is the command for a sum of the screen's pixels, without the status bar and its clock.
func (a *Android) sumPicture() string {
	return fmt.Sprintf("screencap | tail -c +%.0f | md5sum", 4*a.size.W*a.scale*statusBar*a.scale)
}

// Read returns the tree of the window in front.
func (a *Android) Read(ctx context.Context) (tree *flat.Tree, err error) {
	if a.tree != nil && time.Since(a.checked) > treeLife {
		sum, _ := a.device.run(ctx, a.sumPicture())
		if a.checked, a.renewals = time.Now(), a.renewals+1; a.after == "" || md5Sum.FindString(sum) != a.after || a.renewals > maxRenewals {
			a.tree = nil
		}
	}
	for try := 1; a.tree == nil; try++ {
		if err = a.dump(ctx); err != nil && !errors.As(err, new(noDump)) {
			return nil, err
		} else if err != nil && try == dumpTries {
			a.tree, a.after, a.checked = &flat.Tree{URL: a.options.Address, Size: a.size, Blind: err.Error()}, "", time.Now()
		}
	}
	return a.tree, nil
}

// noDump is a dump that failed, with what uiautomator said.
type noDump string

func (said noDump) Error() string {
	why := textfmt.Clip(textfmt.Line(string(said)), 200)
	switch {
	case strings.Contains(why, "idle state"):
		why = "it never stands still, and uiautomator waits for that; stop the animation or the video"
	case strings.Contains(why, "null root node"):
		why = "no window has the focus; wake and unlock the device"
	case why == "" || strings.Contains(why, "Killed") || strings.Contains(why, "already registered"):
		why = "uiautomator was stopped; another tool, such as Appium or Maestro, may hold it"
	}
	return "the screen cannot be read: " + why + ". look and at=X,Y still work"
}

// dump reads the tree. uiautomator exits with 0 when it fails, and says that it has written a file when it has not.
func (a *Android) dump(ctx context.Context) error {
	said, err := a.device.run(ctx, fmt.Sprintf("rm -f %[1]s; { sleep 1; %[2]s; } & uiautomator dump %[1]s 2>&1; wait; %[2]s; cat %[1]s; rm -f %[1]s", dumpFile, a.sumPicture()))
	if err != nil {
		return err
	}
	a.log.catchUp(ctx)
	report, document, _ := strings.Cut(said, "<?xml")
	root, rotation, err := parseDump("<?xml" + document)
	if !strings.Contains(report, dumped) {
		return noDump(strings.NewReplacer(" -\n", "").Replace(md5Sum.ReplaceAllString(report, "")))
	} else if err != nil {
		return noDump("uiautomator wrote no whole tree")
	}
	b := builder{Tree: &flat.Tree{URL: a.options.Address, Title: root.Package, Document: strconv.Itoa(a.starts), Size: a.size}, scale: a.scale, hints: a.hints}
	if b.app = cmp.Or(a.app(), root.Package); a.app() == "" {
		a.log.adopt(ctx, root.Package)
	}
	if rotation%2 == 1 {
		b.Size.W, b.Size.H = a.size.H, a.size.W
	}
	if b.build(root); !a.log.owns(root.Package) {
		b.Partial = root.Package + " is in front, and not the app"
	}
	sums := append(md5Sum.FindAllString(report, 2), "", "")
	a.tree, a.during, a.after, a.dumped, a.checked, a.renewals = b.Tree, sums[0], sums[1], time.Now(), time.Now(), 0
	return nil
}
