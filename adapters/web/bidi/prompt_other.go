//go:build !linux

package bidi

import "net"

func prompt(conn *net.TCPConn) net.Conn { return conn }
