package process

import (
	"net"
	"os"
	"os/exec"
	"slices"
	"testing"
)

func TestProcAndLsofTellOfTheSameListener(t *testing.T) {
	socket, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	want := Listener{PID: os.Getpid()}
	want.Host, want.Port, _ = net.SplitHostPort(socket.Addr().String())
	want.Dir, _ = os.Getwd()
	if all := Listeners(t.Context()); !slices.Contains(all, want) {
		t.Errorf("want %v in %v", want, all)
	}
	if _, err := exec.LookPath("lsof"); err != nil {
		t.Fatal("lsof, which a Mac has in place of /proc, is not installed; run `scripts/provide tests`")
	}
	if all := fromLsof(t.Context()); !slices.Contains(all, want) {
		t.Errorf("want %v in lsof's %v", want, all)
	}
}
