package appserver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/config"
	"github.com/uidebug/uidebug/internal/textfile"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is a project's dev server when nobody has said where it is.

// pagePatience is how long a server that is running may take over its first page.
const pagePatience = 15 * time.Second

func isIn(project string, l process.Listener) bool {
	inside, err := filepath.Rel(project, l.Dir)
	return err == nil && l.Dir != "" && filepath.IsLocal(inside)
}

// Stranger returns the working folder of the process that has an address, if that is known to be outside the project.
func Stranger(ctx context.Context, project, address string) string {
	u, _ := url.Parse(urls.Origin(address))
	there := slices.DeleteFunc(process.Listeners(ctx), func(l process.Listener) bool { return l.Port != u.Port() || !urls.IsLoopback(address) })
	if len(there) == 0 || slices.ContainsFunc(there, func(l process.Listener) bool { return isIn(project, l) }) {
		return ""
	}
	return there[0].Dir
}

// Running returns the addresses at which processes that work in a project's folder serve pages. No other port is asked.
func Running(ctx context.Context, project string) []string {
	// Nearly everything works in one of these.
	if home, _ := os.UserHomeDir(); project == home || filepath.Dir(project) == project {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, pagePatience)
	defer cancel()
	var hosts []string
	for _, l := range public(process.Listeners(ctx), func(process.Listener) bool { return false }) {
		if isIn(project, l) && l.PID != os.Getpid() && !slices.Contains(hosts, hostOf(l)) {
			hosts = append(hosts, hostOf(l))
		}
	}
	found := make([]string, len(hosts))
	var asking sync.WaitGroup
	for i, host := range hosts {
		asking.Go(func() {
			for _, address := range []string{"http://" + host, "https://" + host} {
				if found[i] == "" && ask(ctx, address) == showsPage {
					found[i] = address
					// The others have had as long, and may never answer.
					time.AfterFunc(unnamedGrace, cancel)
				}
			}
		})
	}
	asking.Wait()
	slices.Sort(found)
	return slices.DeleteFunc(found, func(address string) bool { return address == "" })
}

// Script returns the command that starts a project's dev server by its package.json, or "".
func Script(project string) string {
	var manifest struct {
		PackageManager string
		Scripts        map[string]string
	}
	data, _ := os.ReadFile(filepath.Join(project, "package.json"))
	_ = json.Unmarshal([]byte(textfile.UTF8(data)), &manifest) // One that cannot be read has no scripts.
	manager := "npm"
	for _, lock := range [][2]string{{"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock"}, {"bun", "bun.lockb"}} {
		if _, err := os.Stat(filepath.Join(project, lock[1])); err == nil || strings.HasPrefix(manifest.PackageManager, lock[0]+"@") {
			manager = lock[0]
		}
	}
	for _, name := range []string{"dev", "develop", "start:dev", "serve", "start"} {
		if manifest.Scripts[name] != "" {
			return manager + " run " + name
		}
	}
	return ""
}

// Find returns the address of a project's one running server, or says what to do instead.
func Find(ctx context.Context, project string) (string, error) {
	switch running, script := Running(ctx, project), Script(project); {
	case len(running) == 1:
		return running[0], nil
	case len(running) > 1:
		return "", fmt.Errorf("this project has several servers running; give the url of one: %s", strings.Join(running, ", "))
	case script != "":
		return "", fmt.Errorf("this project has no dev server running; start it with `%s`, or have uidebug do that with --start %q (over MCP, start)", script, script)
	}
	return "", config.ErrNothing
}
