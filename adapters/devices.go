package adapters

import (
	"fmt"
	"slices"
	"strings"

	"github.com/uidebug/uidebug/internal/textfmt"
)

// Device is a screen and the browser that comes with it. One with a UserAgent is held in the hand, and touched.
type Device struct {
	Name          string
	Width, Height int
	Ratio         float64
	// Platform is what navigator.platform says.
	UserAgent, Platform string
}

// Handheld reports whether the device is a phone or a tablet.
func (d Device) Handheld() bool { return d.UserAgent != "" }

const (
	safari       = " like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.5 Mobile/15E148 Safari/604.1"
	androidAgent = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/150.0.0.0 "
	sideways     = " landscape"
)

var (
	iPhone        = Device{UserAgent: "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5" + safari, Platform: "iPhone"}
	iPad          = Device{UserAgent: "Mozilla/5.0 (iPad; CPU OS 18_5" + safari, Platform: "iPad"}
	androidPhone  = Device{UserAgent: androidAgent + "Mobile Safari/537.36", Platform: "Linux armv81"}
	androidTablet = Device{UserAgent: androidAgent + "Safari/537.36", Platform: "Linux armv81"}
)

var devices = slices.Concat(
	iPhone.models(375, 667, 2, "iPhone SE"),
	iPhone.models(414, 896, 2, "iPhone 11"),
	iPhone.models(375, 812, 3, "iPhone 13 Mini"),
	iPhone.models(390, 844, 3, "iPhone 12", "iPhone 12 Pro", "iPhone 13", "iPhone 13 Pro", "iPhone 14"),
	iPhone.models(393, 852, 3, "iPhone 15", "iPhone 15 Pro", "iPhone 14 Pro", "iPhone 16"),
	iPhone.models(430, 932, 3, "iPhone 15 Pro Max", "iPhone 15 Plus", "iPhone 14 Pro Max", "iPhone 16 Plus"),
	iPhone.models(402, 874, 3, "iPhone 16 Pro", "iPhone 17", "iPhone 17 Pro"),
	iPhone.models(440, 956, 3, "iPhone 16 Pro Max", "iPhone 17 Pro Max"),
	iPad.models(768, 1024, 2, "iPad Mini"),
	iPad.models(820, 1180, 2, "iPad", "iPad Air"),
	iPad.models(834, 1194, 2, "iPad Pro 11"),
	iPad.models(1024, 1366, 2, "iPad Pro"),
	androidPhone.models(393, 851, 2.75, "Pixel 5"),
	androidPhone.models(412, 915, 2.625, "Pixel 7", "Pixel 6", "Pixel 8"),
	androidPhone.models(412, 923, 2.625, "Pixel 9"),
	androidPhone.models(360, 740, 3, "Galaxy S8"),
	androidPhone.models(360, 780, 3, "Galaxy S24", "Galaxy S23"),
	androidTablet.models(800, 1280, 2, "Galaxy Tab S9"),
	Device{}.models(1280, 720, 1, "Desktop"),
	Device{}.models(1280, 720, 2, "Desktop HiDPI"),
)

func (d Device) models(width, height int, ratio float64, names ...string) (all []Device) {
	for _, name := range names {
		d.Name, d.Width, d.Height, d.Ratio = name, width, height, ratio
		all = append(all, d)
	}
	return all
}

// DeviceNamed returns a device, whatever the case and spacing of its name. With "landscape" after it, it is on its side.
func DeviceNamed(name string) (Device, error) {
	key := func(name string) string { return strings.ReplaceAll(textfmt.Slug(name), "-", "") }
	wanted, turned := strings.CutSuffix(key(name), key(sideways))
	var names []string
	for _, d := range devices {
		if names = append(names, d.Name); key(d.Name) != wanted {
			continue
		}
		if turned && d.Handheld() {
			d.Name, d.Width, d.Height = d.Name+sideways, d.Height, d.Width
		}
		return d, nil
	}
	return Device{}, fmt.Errorf("%s is not a device that uidebug knows; the nearest is %q", textfmt.Quote(textfmt.Clip(name, 40)), textfmt.Nearest(name, names))
}
