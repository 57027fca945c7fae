package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
	"github.com/uidebug/uidebug/internal/urls"
)

// This file is what a target means to a team's service, whose callers are not trusted as a laptop's user is.

var projectName = regexp.MustCompile(`^[A-Za-z0-9][\w.-]{0,62}$`)

// IsProjectName reports whether a team's project may have this name, which is then safe in a path, a URL and a key.
func IsProjectName(name string) bool { return projectName.MatchString(name) }

// Origins are those that the target's own settings allow.
func (t Target) Origins() urls.Origins {
	if t.URL == "" {
		return t.AllowedOrigins
	}
	return append(urls.Origins{urls.Origin(t.URL)}, t.AllowedOrigins...)
}

// Admit says why a team's caller may not send the target to an address, if they may not.
func (t Target) Admit(address string) error {
	shown := textfmt.Quote(textfmt.Clip(cmp.Or(urls.Origin(address), address), 200))
	switch {
	case !strings.HasPrefix(address, "http://") && !strings.HasPrefix(address, "https://"):
		return fmt.Errorf("%s is refused: a team's endpoint opens only http and https addresses", shown)
	case IsLinkLocal(address):
		return fmt.Errorf("%s is refused: it is a link-local address", shown)
	case !t.Origins().Allows(address):
		return fmt.Errorf("%s is outside the allowed origins (%s); the operator can add it to the target's allowedOrigins",
			shown, cmp.Or(strings.Join(t.Origins(), ", "), "none"))
	}
	return nil
}

// oddNumber is a host that a browser reads as an IPv4 address and Go does not, such as 0xa9fea9fe.
var oddNumber = regexp.MustCompile(`(^|\.)(0x[0-9a-f]*|\d+)\.?$`)

// IsLinkLocal reports whether an address is, or could be a spelling of, one where clouds serve a machine's credentials.
func IsLinkLocal(address string) bool {
	u, err := url.Parse(urls.Origin(address))
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	if err != nil {
		return oddNumber.MatchString(u.Hostname()) || strings.TrimSuffix(u.Hostname(), ".") == "metadata.google.internal"
	}
	return ip.Unmap().IsLinkLocalUnicast() || ip == netip.MustParseAddr("fd00:ec2::254")
}

// Permit says why a team's caller may not use a privileged verb on the target, if they may not.
func (t Target) Permit(verb string) error {
	if verb == "save" {
		return errors.New("save state is off on a team's endpoint, where the file would be the worker's")
	}
	if verb == "pause" || verb == "resume" {
		verb = "cdp"
	}
	if slices.Contains(t.Allow, verb) {
		return nil
	}
	return fmt.Errorf(`%s is off on a team's endpoint; the operator can list it in the target's "allow"`, verb)
}
