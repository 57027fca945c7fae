package appserver

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/process"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is where a server has the app.

const (
	maxPrinted = 100
	lookEvery  = 100 * time.Millisecond
	// askEvery is how often a port that has shown no page is asked again.
	askEvery = 500 * time.Millisecond
	// A port that the command has not named may yet be named, with the app's path. One that shows no page may be the app's
	// API, which is often up first.
	unnamedGrace, noPageGrace = time.Second, 10 * time.Second
	// leftGrace is how long a command that has ended well may have left something starting.
	leftGrace = 10 * time.Second
)

var printedAddress = regexp.MustCompile(`https?://([\w.-]+|\[[\d:a-f]+\]):\d+(/[^\s"'<>()]*[^\s"'<>().,;]|/)?`)

// answer is how much an address looks like the app.
type answer int

const (
	silent answer = iota
	// The address of an API, or of a proxy whose app is not up.
	answers
	showsPage
)

// A dev server's certificate is its own, and it is only asked whether it is there.
var asker = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

func ask(ctx context.Context, address string) answer {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return silent
	}
	request.Header.Set("Accept", "text/html")
	response, err := asker.Do(request)
	if err != nil {
		return silent
	}
	defer response.Body.Close()
	kind := response.Header.Get("Content-Type")
	if kind == "" {
		start, _ := io.ReadAll(io.LimitReader(response.Body, 512))
		kind = http.DetectContentType(start)
	}
	switch status := response.StatusCode; {
	case status > http.StatusInternalServerError || status == http.StatusBadRequest || status == http.StatusUpgradeRequired:
		return silent
	case status/100 == 3 || response.Header.Get("WWW-Authenticate") != "" || strings.Contains(kind, "html") && status != http.StatusNotFound:
		return showsPage
	}
	return answers
}

// Listens reports whether anything takes connections at an address.
func Listens(ctx context.Context, address string) bool {
	u, _ := url.Parse(urls.Origin(address))
	conn, err := (&net.Dialer{Timeout: 2 * time.Second}).DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
	return err == nil && conn.Close() == nil
}

// hostOf is the name by which a browser reaches a listener.
func hostOf(l process.Listener) string {
	if ip := net.ParseIP(l.Host); ip.IsUnspecified() || ip.Equal(net.IPv6loopback) || l.Host == "127.0.0.1" {
		return net.JoinHostPort("localhost", l.Port)
	}
	return net.JoinHostPort(l.Host, l.Port)
}

const (
	// firstEphemeral is where the ports begin that a system hands out.
	firstEphemeral = 32768
	// workerGrace is how long such a port is left to a build's own worker, unless it has been printed.
	workerGrace = 8 * time.Second
)

// public leaves out the further ports of a process that has one by name or by choice. Those are for its own workers, and
// Turbopack, for one, takes whoever connects first for the worker and never compiles again.
func public(all []process.Listener, named func(process.Listener) bool) []process.Listener {
	front := func(l process.Listener) bool { return named(l) || adapters.Number(l.Port) < firstEphemeral }
	return slices.DeleteFunc(slices.Clone(all), func(l process.Listener) bool {
		return !front(l) && slices.ContainsFunc(all, func(other process.Listener) bool { return other.PID == l.PID && front(other) })
	})
}

// candidate is an address that may be the app's.
type candidate struct {
	address string
	named   bool
	answer  answer
	// asked is when it last answered, or zero while it is being asked, and since when it first answered as it does.
	asked, since time.Time
}

// candidates lists the addresses at which the command's own processes listen, as it has printed them if it has. Any other
// that it prints may be another program's, such as the one that has the port which it wanted.
func (s *Server) candidates(ctx context.Context) (all []candidate) {
	family := s.group.Family(ctx)
	s.mu.Lock()
	printed := slices.Clone(s.printed)
	s.mu.Unlock()
	isPrinted := func(l process.Listener) bool {
		return slices.ContainsFunc(printed, func(address string) bool { return strings.HasSuffix(urls.Origin(address), ":"+l.Port) })
	}
	for _, l := range public(process.Listeners(ctx), isPrinted) {
		if !family[l.PID] {
			continue
		}
		for _, address := range printed {
			u, err := url.Parse(address)
			if err == nil && net.ParseIP(u.Hostname()).IsUnspecified() {
				u.Host = net.JoinHostPort("localhost", u.Port())
			}
			if err == nil && u.Port() == l.Port && (urls.IsLoopbackHost(u.Hostname()) || u.Host == hostOf(l)) {
				all = append(all, candidate{address: u.String(), named: true})
			}
		}
		if s.listening[l].IsZero() {
			s.listening[l] = time.Now()
		}
		if adapters.Number(l.Port) < firstEphemeral || time.Since(s.listening[l]) > workerGrace {
			all = append(all, candidate{address: "http://" + hostOf(l)}, candidate{address: "https://" + hostOf(l)})
		}
	}
	// What was printed first is most often the app.
	place := func(c candidate) int {
		at := slices.IndexFunc(printed, func(address string) bool { return address == c.address })
		return map[bool]int{true: at, false: maxPrinted}[c.named]
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return place(a) - place(b) })
	return all
}

// Await returns the app's address once it answers. If that is given, no other will do.
func (s *Server) Await(ctx context.Context, given string, limit time.Duration) (string, error) {
	asking, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	heard, known := make(chan candidate), map[string]candidate{}
	var ended time.Time
	began := time.Now()
	for {
		all := []candidate{{address: urls.Origin(given)}}
		if given == "" {
			all = s.candidates(ctx)
		}
		for i, c := range all {
			was, seen := known[c.address]
			if all[i].answer, all[i].since = was.answer, was.since; !seen || !was.asked.IsZero() && was.answer != showsPage && time.Since(was.asked) > askEvery {
				known[c.address] = candidate{answer: was.answer, since: was.since}
				// A dev server compiles its first page before it answers, and a port that is not HTTP may never.
				go func() {
					c.answer = ask(asking, c.address)
					select {
					case heard <- c:
					case <-asking.Done():
					}
				}()
			}
		}
		if given != "" && all[0].answer != silent {
			return given, nil
		} else if best := choose(all); best != "" {
			return best, nil
		}
		if s.process.Ended() && ended.IsZero() {
			ended = time.Now()
		}
		left := given != "" && time.Since(ended) < leftGrace || len(s.group.Family(ctx)) > 0
		if !ended.IsZero() && (!s.process.ProcessState.Success() || !left) {
			return "", fmt.Errorf("the start command ended (%s) before the app was up. %s", s.process.ProcessState, s.lastWords())
		}
		select {
		case c := <-heard:
			if c.asked, c.since = time.Now(), known[c.address].since; c.answer != known[c.address].answer {
				c.since = c.asked
			}
			known[c.address] = c
		// Each look reads every process, and a long build needs the processor.
		case <-time.After(min(lookEvery+time.Since(began)/10, time.Second)):
		case <-asking.Done():
			return "", s.late(context.WithoutCancel(ctx), given, limit)
		}
	}
}

// choose returns the best of some candidates, unless a better one may yet come.
func choose(all []candidate) string {
	for _, fits := range []func(candidate) bool{
		func(c candidate) bool { return c.answer == showsPage && c.named },
		func(c candidate) bool { return c.answer == showsPage && time.Since(c.since) > unnamedGrace },
		func(c candidate) bool { return c.answer == answers && time.Since(c.since) > noPageGrace },
	} {
		if i := slices.IndexFunc(all, fits); i >= 0 {
			return all[i].address
		}
	}
	return ""
}

func (s *Server) late(ctx context.Context, given string, limit time.Duration) error {
	what := "listened on no port; if the app is served by a program that it did not start, as under Docker, give the url"
	switch all := s.candidates(ctx); {
	case len(all) > 0 && given != "":
		what = "listened at " + all[0].address + ", and nothing answered at " + urls.Origin(given)
	case len(all) > 0:
		what = "listened at " + all[0].address + ", and served no page there"
	case given != "":
		what = "brought nothing up at " + urls.Origin(given)
	}
	return fmt.Errorf("within %s the start command %s. --wait-for gives it longer. %s", limit, what, s.lastWords())
}
