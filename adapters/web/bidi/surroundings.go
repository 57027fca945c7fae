package bidi

import (
	"cmp"
	"context"
	"errors"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/adapters/web"
	"github.com/uidebug/uidebug/adapters/web/page"
)

var everywhere = []string{"default"}

// sizing gives each window the size of a device, or with the device that the run began with, the run's size.
func (b *Browser) sizing(d adapters.Device) order {
	width, height := d.Width, d.Height
	if width == 0 || d == b.options.Surroundings.Device {
		width, height = cmp.Or(b.options.Width, 1280), cmp.Or(b.options.Height, 720)
	}
	return order{"browsingContext.setViewport", object{"userContexts": everywhere, "viewport": object{"width": width, "height": height}, "devicePixelRatio": cmp.Or(d.Ratio, 1)}}
}

// orNull is a value, or if that is not given, the null which ends an override.
func orNull(given bool, value any) any {
	if given {
		return value
	}
	return nil
}

// orders returns what takes the browser from some surroundings to others.
func (b *Browser) orders(from, to adapters.Surroundings) (all []order) {
	override := func(method, name string, value any) {
		all = append(all, order{"emulation." + method, object{name: value, "userContexts": everywhere}})
	}
	if to.Network != from.Network {
		override("setNetworkConditions", "networkConditions", orNull(to.Network == adapters.Offline, object{"type": "offline"}))
	}
	if to.Locale != from.Locale {
		override("setLocaleOverride", "locale", orNull(to.Locale != "", to.Locale))
	}
	if to.Timezone != from.Timezone {
		override("setTimezoneOverride", "timezone", orNull(to.Timezone != "", to.Timezone))
	}
	if at := to.Position; at != from.Position {
		override("setGeolocationOverride", "coordinates", orNull(at.Known, object{"latitude": at.Latitude, "longitude": at.Longitude, "accuracy": 10}))
	}
	if d := to.Device; d != from.Device {
		override("setUserAgentOverride", "userAgent", orNull(d.Handheld(), d.UserAgent))
		override("setScreenSettingsOverride", "screenArea", orNull(d.Handheld(), object{"width": d.Width, "height": d.Height}))
		all = append(all, b.sizing(d))
	}
	return all
}

// leanings are the surroundings that Firefox takes as preferences.
func leanings(to adapters.Surroundings) object {
	const coarse, fineWithHover, allow = 1, 6, 1
	when := func(holds bool, value, otherwise int) int { return map[bool]int{true: value, false: otherwise}[holds] }
	pointer := when(to.Device.Handheld(), coarse, fineWithHover)
	return object{
		"layout.css.prefers-color-scheme.content-override": when(to.Scheme == "dark", 0, 1),

		"ui.prefersReducedMotion":       when(to.ReducedMotion, 1, 0),
		"ui.primaryPointerCapabilities": pointer, "ui.allPointerCapabilities": pointer,
		"dom.w3c_touch_events.enabled":             when(to.Device.Handheld(), 1, 0),
		"dom.w3c_touch_events.legacy_apis.enabled": to.Device.Handheld(),
		"dom.maxtouchpoints.testing.value":         when(to.Device.Handheld(), 5, -1),
		"dom.events.testing.asyncClipboard":        to.Granted.Clipboard,
		"permissions.default.geo":                  when(to.Granted.Location, allow, 0),
		"permissions.default.desktop-notification": when(to.Granted.Notifications, allow, 0),
	}
}

// Surround changes the surroundings, and returns once the current window has them.
func (b *Browser) Surround(ctx context.Context, to adapters.Surroundings) error {
	if to.Network == adapters.Slow {
		return cannot("slow the network down")
	}
	from := locked(b, func() adapters.Surroundings { return b.around })
	if err := cmp.Or(b.askHost(ctx, nil, "prefer", leanings(to)), b.askHost(ctx, nil, "setGate", object{"offline": to.Network == adapters.Offline}), b.give(ctx, b.orders(from, to))); err != nil {
		return err
	}
	locked(b, func() bool { b.around = to; return true })
	if to.Clock == from.Clock {
		return nil
	}
	return b.setClock(ctx, page.Clock(to.Clock))
}

// setClock runs a clock's script now, and in each new document in place of the one before it.
func (b *Browser) setClock(ctx context.Context, script string) (err error) {
	if b.clock != "" {
		b.wire.post("script.removePreloadScript", object{"script": b.clock})
	}
	if b.clock, err = b.preload(ctx, script); err != nil {
		return err
	}
	for _, r := range b.realms() {
		if err := r.Run(ctx, script); err != nil && !errors.Is(err, web.ErrMoved) {
			return err
		}
	}
	return nil
}

func (b *Browser) realms() (all []*realm) {
	b.Mu.Lock()
	defer b.Mu.Unlock()
	for _, f := range b.frames {
		if f.realm != nil {
			all = append(all, f.realm)
		}
	}
	return all
}
