package electron

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web/cdp"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// InMain begins the text of each of the main process's errors.
const InMain = "in the main process: "

// monitor tells of what the inspector would not: Electron catches an uncaught error to show a dialog, and only warns
// of an unhandled rejection. It changes neither.
const monitor = `(() => {
  const tell = (error) => { try { globalThis.uidebugFault(String(error?.stack ?? error)); } catch {} };
  const mark = Symbol.for('uidebug');
  if (process[mark]) return;
  process[mark] = true;
  process.on('uncaughtExceptionMonitor', tell);
  process.on('warning', (w) => w.name === 'UnhandledPromiseRejectionWarning' && !/^Unhandled promise rejection/.test(w.message) && tell(w.message));
})()`

// inspectorMessage is the parts of an answer or an event that are read.
type inspectorMessage struct {
	ID     int
	Method string
	Params struct {
		Type, Payload string
		Args          []struct {
			Value       any
			Description string
		}
	}
}

// watchMain tells of the main process's errors until the connection that it returns is closed.
func watchMain(ctx context.Context, address string, sink func(adapters.Event)) (cdp.Transport, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, err := dialInspector(ctx, address)
	for err != nil && adapters.Sleep(ctx, 50*time.Millisecond) == nil {
		conn, err = dialInspector(ctx, address)
	}
	if err != nil {
		return nil, fmt.Errorf("the main process has no inspector at %s (%w); a packaged app may have it turned off, so drop `inspectMain`", address, err)
	}
	expression, _ := json.Marshal(monitor)
	for _, command := range []string{
		`{"id":1,"method":"Runtime.enable"}`, `{"id":2,"method":"Runtime.addBinding","params":{"name":"uidebugFault"}}`,
		`{"id":3,"method":"NodeRuntime.notifyWhenWaitingForDisconnect","params":{"enabled":true}}`,
		`{"id":4,"method":"Runtime.evaluate","params":{"expression":` + string(expression) + `}}`,
	} {
		err = errors.Join(err, conn.Send([]byte(command)))
	}
	ready := make(chan struct{})
	go readMain(conn, ready, sink)
	select {
	case <-ready:
	case <-ctx.Done():
		err = errors.New("the main process does not answer")
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func dialInspector(ctx context.Context, address string) (cdp.Transport, error) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/json/list", nil)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var targets []struct{ ID string }
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&targets) != nil || len(targets) == 0 {
		return nil, errors.New("what answers there is not Node")
	}
	return cdp.Dial(ctx, "ws://"+address+"/"+url.PathEscape(targets[0].ID))
}

func readMain(conn cdp.Transport, ready chan<- struct{}, sink func(adapters.Event)) {
	// Node does not exit while an inspector is connected.
	defer conn.Close()
	for data, err := conn.Read(); err == nil; data, err = conn.Read() {
		var m inspectorMessage
		switch _ = json.Unmarshal(data, &m); {
		case m.ID == 4 && ready != nil:
			close(ready)
			ready = nil
		case m.Method == "NodeRuntime.waitingForDisconnect":
			return
		case m.Method == "Runtime.bindingCalled":
			sink(fault(m.Params.Payload, true))
		case m.Method == "Runtime.consoleAPICalled" && m.Params.Type == "error":
			var words []string
			for _, argument := range m.Params.Args {
				words = append(words, cmp.Or(argument.Description, fmt.Sprint(argument.Value)))
			}
			// Node prints its warnings as errors.
			if text := strings.Join(words, " "); !strings.HasPrefix(text, "(node:") && !strings.HasPrefix(text, "(electron)") && !strings.HasPrefix(text, "(Use `") {
				sink(fault(text, false))
			}
		}
	}
}

func fault(stack string, uncaught bool) adapters.Console {
	stack = textfmt.Head(stack, 32<<10)
	message, _, _ := strings.Cut(stack, "\n    at ")
	frames := adapters.ParseStack(stack)
	for i, at := range frames {
		if u, err := url.Parse(at.URL); err == nil && u.Scheme == "file" {
			frames[i].URL = u.Path
		}
	}
	return adapters.Console{Level: "error", Uncaught: uncaught, Text: InMain + message, Stack: frames}
}
