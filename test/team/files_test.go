package team

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	. "github.com/uidebug/uidebug/internal/fixture"
	"github.com/uidebug/uidebug/internal/record/evidence"
	"github.com/uidebug/uidebug/internal/record/finding"
)

var asShop = []string{"Authorization", "Bearer shop-token"}

// offerFiles has the site serve /file/N, a download of N MiB that counts its own lines, and a page that links to some.
func (s *service) offerFiles(sizes ...int) {
	s.site.Mux.HandleFunc("/file/{n}", func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.PathValue("n"))
		w.Header().Set("Content-Disposition", "attachment; filename=big.bin")
		filler := strings.Repeat(".", 1<<20-8)
		for i := 0; i < size && r.Context().Err() == nil; i++ {
			_, _ = fmt.Fprintf(w, "%07d%s\n", i, filler)
		}
	})
	page := ""
	for _, size := range sizes {
		page += fmt.Sprintf(`<p><a href=/file/%d>Get %[1]d MB</a></p>`, size)
	}
	s.site.Put("downloads", page)
}

func download(size int) string {
	return fmt.Sprintf("click \"Get %d MB\"\nwait download \"big\" within 2m\n", size)
}

// peak is the most memory that a process has had, in MiB. It needs Linux.
func (n node) peak(t testing.TB) float64 {
	kb, _ := strconv.ParseFloat(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindStringSubmatch(read(t, fmt.Sprintf("/proc/%d/status", n.Process.Process.Pid)))[1], 64)
	return kb / 1024
}

// stall sends a request, and reads only the start of its answer.
func (n node) stall(t testing.TB, request, body string) net.Conn {
	conn, err := net.Dial("tcp", strings.TrimPrefix(n.url, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = conn.Close() })
	_, _ = fmt.Fprintf(conn, "%s HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer shop-token\r\nContent-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n%s", request, len(body), body)
	return conn
}

func evidencePath(uri string) string {
	id, key, _ := evidence.ParseURI(uri)
	return "/evidence/shop/" + id + "/" + key
}

func bigFiles(t *testing.T, s *service, server, _ node) {
	s.offerFiles(5, 100, 300)
	run := server.agent(t, "shop").Start(Args{"url": s.site.URL + "/downloads", "steps": download(5) + download(100) + download(300), "unattended": true})
	doc := run.Verdict(finding.Unverified, `Also, the download of "big.bin" was refused, as it is over the limit of 256 MB`)
	if len(doc.Files) != 2 || Rules(doc) != "" {
		t.Fatalf("it left %s", doc.JSON())
	}
	file := evidencePath(doc.Files[1])
	for asked, want := range map[string]string{"bytes=0-7": "206 0000000.", "bytes=103809023-103809030": "206 \n0000099", "bytes=-2": "206 .\n", "bytes=104857600-": "416"} {
		if status, body := Get(t, server.url+file, append(asShop, "Range", asked)...); !strings.HasPrefix(fmt.Sprint(status, " ", body), want) {
			t.Errorf("%s gets %d %.20q", asked, status, body)
		}
	}
	before := server.peak(t)
	for range 10 {
		start := make([]byte, 12)
		if _, err := io.ReadFull(server.stall(t, "GET "+file, ""), start); err != nil || string(start) != "HTTP/1.1 200" {
			t.Fatalf("a reader got %q, %v", start, err)
		}
	}
	if grown := server.peak(t) - before; grown > 50 {
		t.Errorf("ten stalled readers took %.0f MiB", grown)
	}
	if _, err := run.ReadResource(context.Background(), &sdk.ReadResourceParams{URI: doc.Files[1]}); err == nil || !strings.Contains(err.Error(), "/evidence/") {
		t.Errorf("as a resource it gives %v", err)
	}
	// The second needs the room that the first had.
	for range 2 {
		if got, err := run.ReadResource(context.Background(), &sdk.ReadResourceParams{URI: doc.Files[0]}); err != nil || len(got.Contents[0].Blob) != 5<<20 {
			t.Errorf("the smaller file gives %v", err)
		}
	}
}

func BenchmarkBigFiles(b *testing.B) {
	s := newService(b)
	server, worker := s.server(), s.worker()
	s.offerFiles(8, 100, 250, 1000)
	a := server.agent(b, "shop")
	run := func(reason finding.Reason, steps string) *finding.Document {
		return a.Start(Args{"url": s.site.URL + "/downloads", "steps": steps, "unattended": true}).Verdict(reason)
	}
	small := run("", download(8)).Files[0]
	b.ReportMetric(worker.peak(b), "MiB/worker-8MB")
	large := run("", download(100)+download(250)).Files[0]
	run(finding.Unverified, download(1000))
	b.ReportMetric(worker.peak(b), "MiB/worker-1GB")
	b.ReportMetric(server.peak(b), "MiB/serve-before")
	var reader net.Conn
	for range 10 {
		reader = server.stall(b, "GET "+evidencePath(large), "")
	}
	time.Sleep(10 * time.Second)
	b.ReportMetric(server.peak(b), "MiB/serve-10-readers")
	for range 10 {
		server.stall(b, "POST /mcp/shop", `{"jsonrpc":"2.0","id":1,"method":"resources/read","params":{"uri":"`+small+`"}}`)
	}
	time.Sleep(60 * time.Second)
	b.ReportMetric(server.peak(b), "MiB/serve-10-more-over-MCP")
	if got, _ := io.Copy(io.Discard, reader); got >= 100<<20 {
		b.Error("a reader that had stalled for over a minute was not dropped")
	}
}
