"""The suite's app in GTK 3. With the argument "faults" it has only controls that are at fault, and decoys."""
import ctypes
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk

window = Gtk.Window(title="Sample", default_width=420)
window.connect("destroy", Gtk.main_quit)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6, margin=12)
window.add(column)


def add(widget, to=column):
    to.add(widget)
    return widget


def button(label, do=lambda _: None, to=column):
    made = add(Gtk.Button(label=label), to)
    made.connect("clicked", do)
    return made


def field(name, **settings):
    made = add(Gtk.Entry(**settings))
    made.get_accessible().set_name(name)
    return made


def fail(_):
    raise ValueError("it broke")


def ask(_):
    dialog = Gtk.MessageDialog(transient_for=window, modal=True, text="Are you sure?", buttons=Gtk.ButtonsType.YES_NO)
    status.set_text("Answer: " + ("yes" if dialog.run() == Gtk.ResponseType.YES else "no"))
    dialog.destroy()


def second_window(_):
    other = Gtk.Window(title="Second")
    button("Inside", lambda _: status.set_text("From the second"), other)
    other.show_all()


def sound():
    count = add(Gtk.Label(label="Count: 0"))
    button("Add", lambda _: count.set_text(f"Count: {int(count.get_text()[7:]) + 1}"))
    name = field("Name")
    field("Password", visibility=False)
    button("Greet", lambda _: status.set_text("Hello, " + name.get_text()))
    add(Gtk.CheckButton(label="Agree"))
    button("Locked").set_sensitive(False)
    button("Remove me", lambda pressed: pressed.destroy())
    rows = add(Gtk.Box(orientation=Gtk.Orientation.VERTICAL), add(Gtk.ScrolledWindow(min_content_height=90)))
    for row in range(1, 31):
        add(Gtk.Label(label=f"Row {row}"), rows)
    button("Far", lambda _: status.set_text("Reached"), rows)
    button("Ask", ask)
    button("Another window", second_window)
    menu = Gtk.Menu()
    add(Gtk.MenuItem(label="Tools", submenu=menu), add(Gtk.MenuBar()))
    add(Gtk.MenuItem(label="Count words"), menu).connect("activate", lambda _: status.set_text("3 words"))
    sizes = add(Gtk.ComboBoxText())
    sizes.get_accessible().set_name("Size")
    for size in "Small", "Large":
        sizes.append_text(size)
    sizes.set_active(0)
    sizes.connect("changed", lambda _: status.set_text("Size is " + sizes.get_active_text()))


def faults():
    add(Gtk.Label(label="Total: NaN"))
    add(Gtk.Button.new_from_icon_name("no-such-icon", Gtk.IconSize.BUTTON)).connect("clicked", lambda _: status.set_text("Icon"))
    lossy = field("Coupon")
    lossy.connect("changed", lambda _: GLib.idle_add(lossy.set_text, "") if lossy.get_text() else None)
    button("Warn", lambda _: Gtk.Box().remove(Gtk.Label()) or Gtk.Label().set_lines(-1) or Gtk.Range.set_range(Gtk.Scale(), 2, 1))
    button("Slow answer", lambda _: GLib.timeout_add(300, status.set_text, "Done"))
    button("Delete everything", lambda _: print("DELETED"))
    button("Crash", lambda _: ctypes.string_at(0))


status = add(Gtk.Label(label="Ready"))
if "faults" in sys.argv:
    faults()
elif "hang" in sys.argv:
    button("Think", lambda _: time.sleep(2.6))
    button("Hang", lambda _: time.sleep(600))
else:
    sound()
if "sound" not in sys.argv:
    button("Nothing")
    button("Fail", fail)
window.show_all()
print("started")
Gtk.main()
