package web

import (
	"fmt"
	"os"
	"os/exec"
)

// Program says where a browser is looked for.
type Program struct {
	// Install says how to get it.
	Name, Variable, Install string
	Places                  []string
}

// Find returns the browser's path: that of its environment variable, else the configured one, else a usual place.
func (p Program) Find(configured string) (string, error) {
	for _, choice := range [][2]string{{p.Variable, os.Getenv(p.Variable)}, {"executablePath", configured}} {
		if choice[1] == "" {
			continue
		}
		path, err := exec.LookPath(choice[1])
		if err != nil {
			return "", fmt.Errorf("%s is %q, which is not a program that can be run; point it at %s", choice[0], choice[1], p.Name)
		}
		return path, nil
	}
	for _, place := range p.Places {
		if path, err := exec.LookPath(place); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no %s was found; install it (%s), or set %s", p.Name, p.Install, p.Variable)
}
