package bidi

import (
	"net"
	"syscall"
)

// promptConn acknowledges at once what it reads. Firefox keeps a message back until the one before it has been
// acknowledged, which Linux would put off for 40 ms.
type promptConn struct{ *net.TCPConn }

func prompt(conn *net.TCPConn) net.Conn { return promptConn{conn} }

func (c promptConn) Read(into []byte) (int, error) {
	n, err := c.TCPConn.Read(into)
	if raw, failed := c.SyscallConn(); failed == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.SetsockoptInt(int(fd), syscall.IPPROTO_TCP, syscall.TCP_QUICKACK, 1) })
	}
	return n, err
}
