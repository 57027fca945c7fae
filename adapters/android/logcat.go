package android

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
)

const (
	logPatience = 10 * time.Second
	markTag     = "uidebug"
	// anrAfter is how long Android lets an app ignore input.
	anrAfter = 5 * time.Second
)

var (
	// logLine is the format threadtime: date, time, process, thread, level, tag and message.
	logLine     = regexp.MustCompile(`^\S+ \S+ +(\d+) +\d+ ([VDIWEF]) (.*?) *: (.*)`)
	procStarted = regexp.MustCompile(`^Start proc (\d+):([\w.]+)`)
	javaProcess = regexp.MustCompile(`^Process: ([\w.]+)\S*, PID: (\d+)`)
	javaFrame   = regexp.MustCompile(`^\s+at (([\w.]+)\.[^.]+\.[^.]+)\((\w+\.\w+):(\d+)\)`)
	platform    = regexp.MustCompile(`^(android|androidx|com\.android|com\.google\.android|java|kotlin|kotlinx|dalvik)(\.|$)`)
	fatalSignal = regexp.MustCompile(`^Fatal signal \d+ \((\w+)\)`)
	// plumbing is what Android logs in an app's name on any touch or frame.
	plumbing = regexp.MustCompile(`^(EGL|OpenGL|HWUI|ViewRoot|VRI|ViewPost|Input|Ime|Insets|Choreographer|BLAST|BufferQueue|Surface|Gralloc|Compat|Accessibility|ProfileInstaller|Audio|Window)`)
	anr      = regexp.MustCompile(`^ANR in ([\w.]+)`)
)

// logcat follows the device's log, and keeps what is the app's.
type logcat struct {
	device device
	sink   func(adapters.Event)
	stop   context.CancelFunc
	marks  chan string
	// follow starts to hear a Dart VM, and vm is the newest.
	follow func(port, path string) *dartVM
	vm     atomic.Pointer[dartVM]

	mu sync.Mutex
	// packages are the run's own, and pids their processes.
	packages, pids map[string]bool
	// begun is set by firstMark. What comes before it is older than the run.
	begun     bool
	firstMark string
	// count is of the lines that may tell of an action's effect.
	count int
	// crash is one whose lines are still coming from the process crashed.
	crash   *adapters.Crash
	crashed string
}

func followLog(ctx context.Context, d device, sink func(adapters.Event)) (*logcat, error) {
	following, stop := context.WithCancel(context.Background())
	l := &logcat{device: d, sink: sink, stop: stop, marks: make(chan string, 16), packages: map[string]bool{}, pids: map[string]bool{}}
	l.follow = func(port, path string) *dartVM { return followVM(following, d, port, path, l.hear) }
	lines, feed := io.Pipe()
	go process.Lines(lines, l.take)
	go func() {
		// Only a command that replaces its shell ends when the connection does.
		_, err := d.stream(following, "exec logcat -v threadtime -b main -b system -b crash -T 50", feed, io.Discard)
		if _ = feed.Close(); following.Err() == nil {
			why := "logcat has ended on the device " + string(d) + ", as when it shuts down, so a crash would go unseen"
			if err != nil {
				why = strings.TrimPrefix(err.Error(), adapters.ErrLost.Error()+": ")
			}
			sink(adapters.Lost{Why: why})
		}
	}()
	if !l.catchUp(ctx) {
		stop()
		return nil, errors.New("the device's log cannot be read, so a crash would go unseen; turn its logger on in the developer options")
	}
	return l, nil
}

// catchUp writes a mark to the log, and waits until all before it has been read.
func (l *logcat) catchUp(ctx context.Context) bool {
	mark := rand.Text()[:10]
	l.mu.Lock()
	l.firstMark = cmp.Or(l.firstMark, mark)
	l.mu.Unlock()
	_, err := l.device.run(ctx, "log -t "+markTag+" "+mark)
	for limit := time.After(logPatience); err == nil; {
		select {
		case seen := <-l.marks:
			if seen != mark {
				continue
			}
			if vm := l.vm.Load(); vm != nil {
				vm.catchUp(ctx)
			}
			return true
		case <-limit:
			return false
		case <-ctx.Done():
			return false
		}
	}
	return false
}

// adopt makes a package one of the run's own.
func (l *logcat) adopt(ctx context.Context, name string) {
	l.mu.Lock()
	known := l.packages[name]
	l.packages[name] = true
	if l.mu.Unlock(); known {
		return
	}
	running, _ := l.device.run(ctx, "pidof "+quote(name))
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, pid := range strings.Fields(running) {
		l.pids[pid] = true
	}
}

func (l *logcat) owns(name string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.packages[name]
}

func (l *logcat) signs() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.count
}

// hear passes on what the app has said outside the log.
func (l *logcat) hear(event adapters.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.count++
	l.sink(event)
}

func (l *logcat) take(line string) {
	m := logLine.FindStringSubmatch(line)
	if m == nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	pid, level, tag, text := m[1], m[2], m[3], m[4]
	if l.begun = l.begun || tag == markTag && text == l.firstMark; !l.begun {
		return
	}
	// The lines of a crash are logged at once, so any other line ends it.
	if l.crash != nil && (pid != l.crashed || tag != "AndroidRuntime") {
		l.sink(*l.crash)
		l.crash = nil
	}
	switch started, silent := procStarted.FindStringSubmatch(text), anr.FindStringSubmatch(text); {
	case tag == markTag:
		select {
		case l.marks <- text:
		default:
		}
	case tag == "ActivityManager" && started != nil:
		l.pids[started[1]] = l.packages[started[2]]
	case tag == "ActivityManager" && silent != nil && l.packages[silent[1]]:
		l.count++
		l.sink(adapters.Output{Text: level + " " + tag + ": " + text})
		l.sink(adapters.Freeze{Duration: anrAfter, Ended: true})
	case tag == "AndroidRuntime" && level == "E":
		l.java(pid, text)
	case l.pids[pid]:
		l.own(level, tag, text)
	case strings.Contains(line, "Toast"):
		l.count++
	}
}

// java takes a line of an uncaught exception. The last cause is the one to fix.
func (l *logcat) java(pid, text string) {
	frame := javaFrame.FindStringSubmatch(text)
	switch m := javaProcess.FindStringSubmatch(text); {
	case m != nil && l.packages[m[1]]:
		l.crash, l.crashed = &adapters.Crash{}, pid
	case l.crash == nil:
		return
	case l.crash.What == "" || strings.HasPrefix(text, "Caused by: "):
		l.crash = &adapters.Crash{What: strings.TrimPrefix(text, "Caused by: ")}
	case frame != nil && !platform.MatchString(frame[2]) && len(l.crash.Stack) < 20:
		file := strings.ReplaceAll(frame[2], ".", "/") + "/" + frame[3]
		l.crash.Stack = append(l.crash.Stack, adapters.Location{Function: frame[1], URL: file, Line: adapters.Number(frame[4]), Column: 1})
	}
	l.count++
	l.sink(adapters.Output{Text: "E AndroidRuntime: " + text})
}

// own takes a line of the app's. Libraries log harmless things as errors, so only an exception is a finding.
func (l *logcat) own(level, tag, text string) {
	if !plumbing.MatchString(tag) {
		l.count++
	}
	l.sink(adapters.Output{Text: level + " " + tag + ": " + text})
	_, unhandled, inDart := strings.Cut(text, "Unhandled Exception: ")
	switch signal, service := fatalSignal.FindStringSubmatch(text), vmAddress.FindStringSubmatch(text); {
	case tag == "libc" && signal != nil:
		l.sink(adapters.Crash{What: signal[1], Detail: text})
	case tag == "flutter" && service != nil:
		l.vm.Store(l.follow(service[1], service[2]))
	case tag == "flutter" && strings.HasPrefix(text, anotherError):
		l.sink(adapters.Console{Level: "error", Text: strings.TrimPrefix(text, anotherError)})
	case tag == "flutter" && inDart:
		l.sink(adapters.Console{Level: "error", Uncaught: true, Text: unhandled})
	case tag == "flutter" && strings.Contains(text, "EXCEPTION CAUGHT BY"), tag == "ReactNativeJS" && level == "E" && !strings.HasPrefix(text, " "):
		l.sink(adapters.Console{Level: "error", Text: strings.Trim(text, "═╡╞ ")})
	}
}
