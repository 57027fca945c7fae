package bidi

import "maps"

// preferences are what a run needs, beyond those that Firefox sets itself when it is automated.
func preferences(o Options, scratch string) object {
	all := object{
		// A download begins in this folder, wherever the protocol then puts it. Firefox's own is the user's.
		"browser.download.folderList": 2, "browser.download.dir": scratch,

		// A protocol's keys and pointer reach only the frames that are in their page's process.
		"fission.webContentIsolationStrategy": 0,
		"dom.ipc.processCount":                1,
		"dom.ipc.processPrelaunch.enabled":    false,
		"dom.ipc.keepProcessesAlive.web":      1,

		// A new window is a tab that leaves the focus where it is, and whose timers run as if it were in view.
		"browser.link.open_newwindow":                3,
		"browser.link.open_newwindow.restriction":    0,
		"browser.tabs.loadDivertedInBackground":      true,
		"dom.min_background_timeout_value":           4,
		"dom.timeout.enable_budget_timer_throttling": false,
		"dom.disable_window_print":                   true,

		"dom.min_background_timeout_value_without_budget_throttling": 4,

		// A page that is gone back to is loaded again, with no question.
		"browser.sessionhistory.max_total_viewers":      0,
		"dom.confirm_repost.testing.always_accept":      true,
		"dom.require_user_interaction_for_beforeunload": true,

		// These are Chrome's. With Firefox's own, which are wider, a text that fits in one would be cut off in the other.
		"font.name.serif.x-western": "Times New Roman", "font.name.sans-serif.x-western": "Arial",
		"font.name.serif.x-unicode": "Times New Roman", "font.name.sans-serif.x-unicode": "Arial",

		// See watchdog.go. A page whose script has been stopped may go on running others.
		"dom.global_stop_script":                         false,
		"dom.ipc.reportProcessHangs":                     true,
		"dom.max_script_run_time":                        1,
		"dom.max_script_run_time.require_critical_input": false,
		"browser.dom.window.dump.enabled":                true,
		"devtools.console.stdout.content":                false,

		"remote.bidi.dismiss_file_pickers.enabled": true,
		"remote.events.async.mouse.enabled":        false,
		"remote.network.maxTotalDataSize":          4 * maxCollected,
		"security.fileuri.strict_origin_policy":    true,
		"browser.download.alwaysOpenPanel":         false,
		"pdfjs.disabled":                           true,
		"browser.chrome.site_icons":                false,
		"general.smoothScroll":                     false,
		"media.volume_scale":                       "0.0",
		"ui.useOverlayScrollbars":                  1,
		"browser.formfill.enable":                  false,
		"layout.spellcheckDefault":                 0,
		"dom.security.https_first":                 false,
		"privacy.bounceTrackingProtection.mode":    0,

		// What this sends cannot be stopped, and a worker is out of the tap's reach.
		"network.webtransport.enabled": !o.InterceptAll,
	}
	for _, name := range unneeded {
		all[name] = false
	}
	maps.Copy(all, object{"browser.startup.page": 0, "services.settings.server": "data:,#remote-settings-dummy/v1", "network.trr.mode": 5})
	return all
}

// unneeded are the services that would call the browser's maker, or that only slow its start.
var unneeded = []string{
	"app.normandy.enabled", "app.shield.optoutstudies.enabled", "browser.aboutwelcome.enabled", "browser.cache.disk.enable",
	"browser.ipProtection.enabled", "browser.ml.chat.enabled", "browser.newtab.preload", "browser.newtabpage.enabled", "browser.preonboarding.enabled",
	"browser.region.update.enabled", "browser.urlbar.quicksuggest.enabled", "browser.uitour.enabled",
	"extensions.blocklist.enabled", "identity.fxaccounts.enabled", "media.gmp-manager.updateEnabled", "media.gmp-provider.enabled",
	"messaging-system.rsexperimentloader.enabled", "nimbus.rollouts.enabled", "places.history.enabled", "reader.parse-on-load.enabled", "toolkit.telemetry.unified",
}
