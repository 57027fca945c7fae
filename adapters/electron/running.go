package electron

import (
	"cmp"
	"context"
	"errors"
	"os/exec"
	"regexp"
	"slices"
	"strings"
)

// Running is an app that has a debugging port. Inspector is the port of its main process, if that has one.
type Running struct{ Port, Inspector, Command string }

var (
	debuggingPort = regexp.MustCompile(` --remote-debugging-port=([1-9]\d*)`)
	inspectorPort = regexp.MustCompile(` --inspect(?:-brk)?(?:=(?:[\w.]+:)?(\d+))?( |$)`)
	// Electron gives each of its renderers --app-path, whatever a packaged app is called.
	isElectron = regexp.MustCompile(`(?i)^[^ ]*electron[^ /]* |/Electron\.app/| --app-path=`)
)

// Find lists the running apps from their command lines, and connects to none.
func Find(ctx context.Context) []Running {
	listed, _ := exec.CommandContext(ctx, "ps", "-A", "-ww", "-o", "args=").Output()
	return parseRunning(string(listed))
}

func parseRunning(listed string) (all []Running) {
	byPort, electron := map[string]Running{}, map[string]bool{}
	for line := range strings.SplitSeq(listed, "\n") {
		m := debuggingPort.FindStringSubmatch(line)
		if m == nil {
			continue
		}
		app := byPort[m[1]]
		if inspect := inspectorPort.FindStringSubmatch(line); inspect != nil {
			app.Inspector = cmp.Or(inspect[1], "9229")
		}
		// The rest of a command line may hold a secret.
		program, _, _ := strings.Cut(line, " -")
		app.Port, app.Command = m[1], cmp.Or(app.Command, program)
		byPort[m[1]], electron[m[1]] = app, electron[m[1]] || isElectron.MatchString(line)
	}
	for port, app := range byPort {
		if electron[port] {
			all = append(all, app)
		}
	}
	slices.SortFunc(all, func(a, b Running) int { return cmp.Compare(a.Port, b.Port) })
	return all
}

var portOf = regexp.MustCompile(`(?:^|(?:localhost|127\.0\.0\.1):)(\d+)(?:/|$)`)

// inspectorOf returns the address of the main process of the app at a debugging address.
func inspectorOf(ctx context.Context, address string) (string, error) {
	port := portOf.FindStringSubmatch(address)
	for _, app := range Find(ctx) {
		if port != nil && app.Port == port[1] && app.Inspector != "" {
			return "127.0.0.1:" + app.Inspector, nil
		}
	}
	return "", errors.New("`inspectMain` needs an app on this machine that was started with --inspect as well as --remote-debugging-port")
}
