package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/uidebug/uidebug/internal/fixture"
)

func TestAWindowsBuildIsOnlyTheRefusal(t *testing.T) {
	t.Parallel()
	list := exec.Command("go", "list", "-find", "-f", "{{.GoFiles}}")
	list.Env = append(os.Environ(), "GOOS=windows")
	if files, err := list.Output(); string(files) != "[refusal.go]\n" {
		t.Errorf("it has %s (%v); every other file needs the line //go:build unix", files, err)
	}
	program := filepath.Join(t.TempDir(), "refusal")
	if said, err := exec.Command("go", "build", "-o", program, "refusal.go").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	refusal := exec.Command(program, "run")
	said, _ := refusal.CombinedOutput()
	if fixture.Match(t, string(said), "inside WSL"); refusal.ProcessState.ExitCode() != int(exitNoVerdict) {
		t.Errorf("it ends with %s", refusal.ProcessState)
	}
}
