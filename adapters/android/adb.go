package android

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"

	"github.com/uidebug/uidebug/adapters"
	"github.com/uidebug/uidebug/internal/textfmt"
)

// maxOutput bounds what one command may print.
const maxOutput = 64 << 20

var errNoServer = errors.New("the adb server is not running")

// refusal is the adb server's answer to a request that it cannot serve.
type refusal string

func (r refusal) Error() string { return string(r) }

// ask connects to the adb server and sends it requests. The connection ends with the context.
func ask(ctx context.Context, requests ...string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", "127.0.0.1:"+cmp.Or(os.Getenv("ANDROID_ADB_SERVER_PORT"), "5037"))
	if err != nil {
		return nil, cmp.Or(ctx.Err(), errNoServer)
	}
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	for _, request := range requests {
		status := make([]byte, 4)
		if _, err = fmt.Fprintf(conn, "%04x%s", len(request), request); err == nil {
			_, err = io.ReadFull(conn, status)
		}
		if err == nil && string(status) != "OKAY" {
			why, _ := readText(conn)
			err = refusal(why)
		}
		if err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

func readText(conn io.Reader) (string, error) {
	text := make([]byte, 4)
	if _, err := io.ReadFull(conn, text); err != nil {
		return "", err
	}
	length, _ := strconv.ParseUint(string(text), 16, 16)
	text = make([]byte, length)
	_, err := io.ReadFull(conn, text)
	return string(text), err
}

// query returns the server's own answer to a request.
func query(ctx context.Context, request string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandLimit)
	defer cancel()
	conn, err := ask(ctx, request)
	if err != nil {
		return "", err
	}
	return readText(conn)
}

// Device is one that the adb server knows.
type Device struct{ Serial, State, Model string }

// Devices lists them. It starts no server.
func Devices(ctx context.Context) (all []Device, err error) {
	listed, err := query(ctx, "host:devices-l")
	for line := range strings.Lines(listed) {
		if fields := strings.Fields(line); len(fields) > 1 {
			_, model, _ := strings.Cut(line, " model:")
			all = append(all, Device{Serial: fields[0], State: fields[1], Model: append(strings.Fields(model), "")[0]})
		}
	}
	return all, err
}

// Problem says why the device cannot be used, and what to do.
func (d Device) Problem() error {
	switch d.State {
	case "device":
		return nil
	case "":
		return fmt.Errorf("the device %s is not connected; plug it in, or take a serial from `adb devices`", d.Serial)
	case "unauthorized", "authorizing":
		return fmt.Errorf("the device %s is unauthorized; unlock it and accept its \"Allow USB debugging\" prompt", d.Serial)
	case "no":
		return fmt.Errorf("this user has no permission for the device %s (Debian: apt install android-sdk-platform-tools-common, and join the group plugdev)", d.Serial)
	}
	return fmt.Errorf("the device %s is %s; wait for it to boot, plug it in again, or run `adb reconnect offline`", d.Serial, d.State)
}

// device is a device's serial.
type device string

func (d device) problem(ctx context.Context) error {
	all, err := Devices(ctx)
	for _, known := range all {
		if known.Serial == string(d) {
			return known.Problem()
		}
	}
	return cmp.Or(err, Device{Serial: string(d)}.Problem())
}

// stream runs a shell's command line, with what it prints kept apart from its errors, and returns its exit status.
func (d device) stream(ctx context.Context, line string, stdout, stderr io.Writer) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	conn, err := ask(ctx, "host:transport:"+string(d), "shell,v2,raw:"+line)
	for err == nil {
		var packet struct {
			Kind   byte
			Length uint32
		}
		if err = binary.Read(conn, binary.LittleEndian, &packet); err != nil {
			break
		}
		if packet.Kind == 3 {
			var status byte
			err = binary.Read(conn, binary.LittleEndian, &status)
			return int(status), err
		}
		stream := stderr
		if packet.Kind == 1 {
			stream = stdout
		}
		_, err = io.CopyN(stream, conn, int64(packet.Length))
	}
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	return 0, fmt.Errorf("%w: %w", adapters.ErrLost, cmp.Or(d.problem(ctx), fmt.Errorf("the connection to the device %s broke: %w", d, err)))
}

type bounded struct{ bytes.Buffer }

func (b *bounded) Write(data []byte) (int, error) {
	_, _ = b.Buffer.Write(data[:min(len(data), maxOutput-b.Len())])
	return len(data), nil
}

// run returns what a command line prints. It fails if the line does.
func (d device) run(ctx context.Context, line string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, commandLimit, fmt.Errorf("the device %s did not answer within %s", d, commandLimit))
	defer cancel()
	var stdout, stderr bounded
	status, err := d.stream(ctx, line, struct{ io.Writer }{&stdout}, struct{ io.Writer }{&stderr})
	if err == nil && status != 0 {
		program, _, _ := strings.Cut(line, " ")
		err = fmt.Errorf("%s failed on the device: %s", program, textfmt.Clip(textfmt.Line(cmp.Or(stderr.String(), stdout.String())), 300))
	}
	return stdout.String(), err
}

// quote makes any text one word of a command line.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

// install streams an APK to the package manager.
func (d device) install(ctx context.Context, path string) error {
	apk, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("`apk` cannot be read; build it first: %w", err)
	}
	defer apk.Close()
	size, _ := apk.Seek(0, io.SeekEnd)
	ctx, cancel := context.WithTimeout(ctx, bootLimit)
	defer cancel()
	conn, err := ask(ctx, "host:transport:"+string(d), fmt.Sprintf("exec:cmd package install -r -t -S %d", size))
	if err != nil {
		return err
	}
	// A refusal may come before the file has gone.
	_, _ = io.Copy(conn, io.NewSectionReader(apk, 0, size))
	if answer, _ := io.ReadAll(io.LimitReader(conn, 2000)); !bytes.HasPrefix(answer, []byte("Success")) {
		return fmt.Errorf("the device did not install %s: %s", path, textfmt.Line(string(answer)))
	}
	return nil
}
