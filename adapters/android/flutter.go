package android

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"regexp"
	"strings"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// anotherError is how Flutter begins each error after the first.
const anotherError = "Another exception was thrown: "

var (
	// vmAddress is the line in which Dart gives the port and the secret path of its VM service.
	vmAddress   = regexp.MustCompile(`^(?:The Dart VM service is|Observatory) listening on http://127\.0\.0\.1:(\d+)(/[\w=/-]*)`)
	errorBanner = regexp.MustCompile(`^═*╡.*╞═*\n`)
)

// dartVM hears the errors that Flutter catches. A debug build sends them to Dart's VM service, and none to the log.
type dartVM struct {
	// ready closes once the errors have been asked for. conn is nil if they could not be.
	ready chan struct{}
	conn  *websocket.Conn
}

// followVM passes on the errors of the service on a port of the device, until the app or the context ends.
func followVM(ctx context.Context, d device, port, path string, sink func(adapters.Event)) *dartVM {
	vm := &dartVM{ready: make(chan struct{})}
	go func() {
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		err := vm.subscribe(ctx, d, port, path)
		if err != nil && ctx.Err() == nil {
			sink(adapters.Output{Text: fmt.Sprintf("W %s: the errors that Flutter catches cannot be heard (%v); "+
				"build with --dart-define=flutter.inspector.structuredErrors=false to have them logged", markTag, err)})
		}
		for close(vm.ready); err == nil; {
			var message struct {
				Params struct {
					Event struct {
						ExtensionKind string
						ExtensionData map[string]any
					}
				}
			}
			if err = wsjson.Read(ctx, vm.conn, &message); message.Params.Event.ExtensionKind == "Flutter.Error" {
				text, _ := message.Params.Event.ExtensionData["renderedErrorText"].(string)
				tellFlutterError(text, sink)
			}
		}
	}()
	return vm
}

// subscribe goes through the adb server's own connection, so that no port is forwarded and the service stays private.
func (vm *dartVM) subscribe(ctx context.Context, d device, port, path string) error {
	through := &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
		return ask(ctx, "host:transport:"+string(d), "tcp:"+port)
	}}
	patient, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	conn, _, err := websocket.Dial(patient, "ws://127.0.0.1:"+port+path+"ws", &websocket.DialOptions{HTTPClient: &http.Client{Transport: through}})
	if err != nil {
		return err
	}
	conn.SetReadLimit(maxOutput)
	vm.conn = conn
	return wsjson.Write(patient, conn, map[string]any{"jsonrpc": "2.0", "id": "1", "method": "streamListen", "params": map[string]string{"streamId": "Extension"}})
}

// catchUp waits until all that the service has sent has been read.
func (vm *dartVM) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, logPatience)
	defer cancel()
	select {
	case <-vm.ready:
		if vm.conn != nil {
			_ = vm.conn.Ping(ctx) // It fails once the app has ended, and then nothing is left to read.
		}
	case <-ctx.Done():
	}
}

// tellFlutterError logs an error whole, and reports its first paragraph.
func tellFlutterError(text string, sink func(adapters.Event)) {
	for line := range strings.SplitSeq(text, "\n") {
		sink(adapters.Output{Text: "E flutter: " + line})
	}
	what, _, _ := strings.Cut(errorBanner.ReplaceAllString(text, ""), "\n\n")
	sink(adapters.Console{Level: "error", Text: textfmt.Line(strings.TrimPrefix(what, anotherError))})
}
