package team

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/finding"
)

// mebibytes adds up the proportional memory of processes, which counts shared pages once. It needs Linux.
func mebibytes(b *testing.B, pids ...int) (sum float64) {
	for _, pid := range pids {
		listed, _ := exec.Command("grep", "^Pss:", fmt.Sprintf("/proc/%d/smaps_rollup", pid)).Output()
		if fields := strings.Fields(string(listed)); len(fields) > 1 {
			kb, err := strconv.ParseFloat(fields[1], 64)
			if sum += kb / 1024; err != nil {
				b.Fatal(err)
			}
		}
	}
	return sum
}

func BenchmarkTwoHundredRuns(b *testing.B) {
	const runs = 200
	s := newService(b)
	a, workers := s.server().agent(b, "shop"), []node{s.worker("--slots", "2"), s.worker("--slots", "2")}
	own := func() float64 {
		return mebibytes(b, workers[0].Process.Process.Pid, workers[1].Process.Process.Pid) / 2
	}
	b.ReportMetric(own(), "MiB/worker-before")
	began := time.Now()
	var all sync.WaitGroup
	for i := range runs {
		all.Go(func() {
			tag := fmt.Sprint("run", i, "-")
			run := a.Start(Args{"url": s.site.URL + "/shop?" + tag, "steps": "click \"First\"\nclick \"Last\"\nexpect text \"RESULT z\"", "unattended": true})
			doc := run.Findings(nil)
			for doc.Status == finding.Running && time.Since(began) < 20*time.Minute {
				doc = run.Findings(Args{"wait": 60000})
			}
			if s.wantSent(tag, "a z"); doc.Status != finding.Passed {
				b.Errorf("run %d: %s", i, doc.Summary)
			}
		})
	}
	all.Wait()
	b.ReportMetric(runs/time.Since(began).Minutes(), "runs/min")
	for _, w := range workers {
		Eventually(b, "no Chrome is left", func() bool { return len(w.browsers()) == 0 && w.metric(b, `uidebug_slots{state="free"} 2`) })
		_, scrape := Get(b, w.url+"/metrics")
		for line := range strings.Lines(scrape) {
			if strings.HasPrefix(line, "go_goroutines") || strings.HasPrefix(line, "process_open_fds") {
				b.Log(strings.TrimSpace(line))
			}
		}
	}
	b.ReportMetric(own(), "MiB/worker-after")
}

func BenchmarkOneRunsCosts(b *testing.B) {
	s := newService(b)
	a, doomed := s.server("--rate", "1000000").agent(b, "shop"), s.worker()
	used := func() float64 {
		pids := []int{doomed.Process.Process.Pid}
		for _, browser := range doomed.browsers() {
			pids = append(pids, Processes("pgid", browser)...)
		}
		return mebibytes(b, pids...)
	}
	idle := used()
	var runs []Agent
	for i := range 4 {
		runs = append(runs, s.start(a, fmt.Sprint(i)))
		runs[i].Act(`click "First"`)
		if i == 0 {
			b.ReportMetric(used()-idle, "MiB/first-run")
			idle = used()
		}
	}
	b.ReportMetric((used()-idle)/3, "MiB/further-run")

	var clicks []time.Duration
	for range 41 {
		began := time.Now()
		runs[0].Act(`click "Second"`)
		clicks = append(clicks, time.Since(began))
	}
	slices.Sort(clicks)
	b.ReportMetric(float64(clicks[20].Milliseconds()), "ms/click")

	for name, pause := range map[string]time.Duration{"ms/poll-p95": 500 * time.Millisecond, "ms/unpaced-poll-p95": 0} {
		var mu sync.Mutex
		var polls []time.Duration
		var callers sync.WaitGroup
		for i, end := 0, time.Now().Add(10*time.Second); i < 100; i++ {
			callers.Go(func() {
				for ; time.Now().Before(end); time.Sleep(pause) {
					began := time.Now()
					if text, failed := runs[i%len(runs)].Try("get_findings", nil); failed {
						b.Error(text)
						return
					}
					mu.Lock()
					polls = append(polls, time.Since(began))
					mu.Unlock()
				}
			})
		}
		callers.Wait()
		slices.Sort(polls)
		b.ReportMetric(float64(polls[len(polls)*95/100].Milliseconds()), name)
		b.Logf("%s: %d calls a second", name, len(polls)/10)
	}

	for _, run := range runs[1:] {
		run.Call("end_session", nil)
	}
	s.worker()
	runs[0].Act(`click "First"`)
	doomed.Kill()
	died := time.Now()
	runs[0].Call("observe", nil)
	b.ReportMetric(time.Since(died).Seconds(), "s/move")
}
