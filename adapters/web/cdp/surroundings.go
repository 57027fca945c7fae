package cdp

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-rod/rod/lib/proto"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

// This file tells each window, frame and worker of the surroundings: as it starts, and when they change.

// order is one command of the protocol.
type order struct {
	method string
	params any
	// shared marks one that holds for a whole process, and that only the first of its sessions may give.
	shared bool
}

// A slow network is that of a phone with poor reception.
const (
	slowLatencyMS = 500
	slowDownload  = 200_000
	slowUpload    = 90_000
)

const preload = "Page.addScriptToEvaluateOnNewDocument"

// orders returns what takes a session from some surroundings to others. The lock is held.
func (s *session) orders(from, to adapters.Surroundings) (all []order) {
	add := func(method string, params any) { all = append(all, order{method: method, params: params}) }
	if to.Network != from.Network {
		conditions := map[string]any{"offline": to.Network == adapters.Offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1}
		if to.Network == adapters.Slow {
			conditions["latency"], conditions["downloadThroughput"], conditions["uploadThroughput"] = slowLatencyMS, slowDownload, slowUpload
		}
		if s.window == nil {
			add("Network.enable", nil)
		}
		add("Network.emulateNetworkConditions", conditions)
	}
	if to.Device != from.Device || to.Locale != from.Locale {
		if s.window == nil {
			add("Network.enable", nil)
		}
		add("Network.setUserAgentOverride", identity(to))
	}
	if s.worker {
		if to.Clock != from.Clock {
			add("Runtime.evaluate", map[string]any{"expression": page.Clock(to.Clock), "silent": true})
		}
		return all
	}
	if to.Clock != from.Clock {
		add(preload, map[string]any{"source": page.Clock(to.Clock), "runImmediately": true})
	}
	if to.Scheme != from.Scheme || to.ReducedMotion != from.ReducedMotion {
		add("Emulation.setEmulatedMedia", proto.EmulationSetEmulatedMedia{Features: []*proto.EmulationMediaFeature{
			{Name: "prefers-color-scheme", Value: to.Scheme}, {Name: "prefers-reduced-motion", Value: map[bool]string{true: "reduce"}[to.ReducedMotion]},
		}})
	}
	if to.Device != from.Device {
		add("Emulation.setTouchEmulationEnabled", map[string]any{"enabled": to.Device.Handheld(), "maxTouchPoints": 5})
	}
	if to.Device != from.Device && s.isMain() {
		all = append(all, s.sizing(to.Device))
	}
	if at := to.Position; at != from.Position && s.isMain() && at.Known {
		add("Emulation.setGeolocationOverride", map[string]any{"latitude": at.Latitude, "longitude": at.Longitude, "accuracy": 10})
	} else if at != from.Position && s.isMain() {
		add("Emulation.clearGeolocationOverride", nil)
	}
	return append(all, regional(from, to)...)
}

func regional(from, to adapters.Surroundings) (all []order) {
	if to.Locale != from.Locale {
		all = append(all, order{"Emulation.setLocaleOverride", map[string]any{"locale": to.Locale}, true})
	}
	if to.Timezone != from.Timezone {
		all = append(all, order{"Emulation.setTimezoneOverride", map[string]any{"timezoneId": to.Timezone}, true})
	}
	return all
}

// identity is what requests and navigator say of the browser.
func identity(around adapters.Surroundings) map[string]any {
	d := around.Device
	told := map[string]any{"userAgent": d.UserAgent, "platform": d.Platform, "acceptLanguage": around.Locale}
	if language, _, regional := strings.Cut(around.Locale, "-"); regional {
		told["acceptLanguage"] = around.Locale + "," + language
	}
	if strings.Contains(d.UserAgent, "Android") {
		told["userAgentMetadata"] = map[string]any{"platform": "Android", "platformVersion": "", "architecture": "", "model": d.Name, "mobile": strings.Contains(d.UserAgent, "Mobile")}
	}
	return told
}

// sizing gives a window the size of a device, or with the device that the run began with, the run's size.
func (b *Browser) sizing(d adapters.Device) order {
	width, height := d.Width, d.Height
	if d == b.options.Surroundings.Device {
		width, height = b.options.Width, b.options.Height
	}
	if width == 0 {
		return order{method: "Emulation.clearDeviceMetricsOverride"}
	}
	return order{method: "Emulation.setDeviceMetricsOverride", params: metrics(width, height, d)}
}

func metrics(width, height int, d adapters.Device) proto.EmulationSetDeviceMetricsOverride {
	m := proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: cmp.Or(d.Ratio, 1), Mobile: d.Handheld()}
	if m.Mobile {
		m.ScreenWidth, m.ScreenHeight, m.ScreenOrientation = &width, &height, &proto.EmulationScreenOrientation{Type: "portraitPrimary"}
	}
	if m.Mobile && width > height {
		m.ScreenOrientation = &proto.EmulationScreenOrientation{Type: "landscapePrimary", Angle: 90}
	}
	return m
}

// surround tells a session that has yet to run of the surroundings. The lock is held.
func (s *session) surround() {
	if s.isMain() && s.options.Width > 0 && s.around.Device == (adapters.Device{}) {
		s.postAll([]order{s.sizing(s.around.Device)})
	}
	s.postAll(s.orders(adapters.Surroundings{}, s.around))
}

func (s *session) postAll(orders []order) {
	for _, o := range orders {
		s.post(o.method, o.params)
	}
}

// reclaimRegion follows the end of a session, which may have been the one whose locale and time zone its process had.
func (b *Browser) reclaimRegion() {
	for _, s := range b.sessions {
		if !s.worker {
			s.postAll(regional(adapters.Surroundings{}, b.around))
		}
	}
}

// Surround changes the surroundings, and returns once the current window has them.
func (b *Browser) Surround(ctx context.Context, to adapters.Surroundings) error {
	main, from := b.main(), locked(b, func() adapters.Surroundings { return b.around })
	if err := b.grant(ctx, from.Granted, to.Granted); err != nil {
		return err
	}
	b.Mu.Lock()
	b.around = to
	orders := map[*session][]order{}
	for _, s := range b.sessions {
		// A worker may be asleep or busy for good, and so is not waited for.
		if s.worker {
			s.postAll(s.orders(from, to))
		} else {
			orders[s] = s.orders(from, to)
		}
	}
	b.Mu.Unlock()
	refused, taken := map[string]error{}, map[string]bool{}
	for s, all := range orders {
		for _, o := range all {
			switch err := s.give(ctx, o); {
			case err == nil:
				taken[o.method] = true
			case errors.Is(err, web.ErrMoved):
			case o.shared:
				refused[o.method] = err
			case s == main:
				return fmt.Errorf("the browser refused: %w", err)
			}
		}
	}
	maps.DeleteFunc(refused, func(method string, _ error) bool { return taken[method] })
	return errors.Join(slices.Collect(maps.Values(refused))...)
}

// give sends an order. A clock's script takes the place of the one before it.
func (s *session) give(ctx context.Context, o order) error {
	if o.method != preload {
		return s.call(ctx, o.method, o.params, nil)
	}
	if s.clockScript.Identifier != "" {
		s.post("Page.removeScriptToEvaluateOnNewDocument", s.clockScript)
	}
	return s.call(ctx, o.method, o.params, &s.clockScript)
}

// grant sets permissions for every origin or, in someone's own browser, for that of the page in hand.
func (b *Browser) grant(ctx context.Context, from, to adapters.Grants) error {
	for name, is := range map[string][2]bool{
		"clipboard-read": {from.Clipboard, to.Clipboard}, "clipboard-write": {from.Clipboard, to.Clipboard},
		"geolocation": {from.Location, to.Location}, "notifications": {from.Notifications, to.Notifications},
	} {
		if is[0] == is[1] {
			continue
		}
		params := map[string]any{"permission": map[string]string{"name": name}, "setting": "prompt"}
		// A page may write to the clipboard unasked.
		if is[1] || name == "clipboard-write" {
			params["setting"] = "granted"
		}
		if w := b.Current(); b.process == nil {
			params["origin"] = locked(b, func() string { return adapters.OriginOf(w.Top().URL) })
		}
		if err := b.wire.call(ctx, "", "Browser.setPermission", params, nil); err != nil {
			return fmt.Errorf("this target cannot grant %s: %w", name, err)
		}
	}
	return nil
}
