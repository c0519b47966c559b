package postgrestest

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// Proxy passes connections on to the test server, until they are silenced.
type Proxy struct {
	URL string

	generation atomic.Int64 // connections of an earlier generation are silent
}

// NewProxy starts a proxy that lasts until the test ends.
func NewProxy(tb testing.TB) *Proxy {
	tb.Helper()
	server := serverConfig(tb)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	p := &Proxy{URL: urlAt(listener.Addr().String(), server.Database, server)}
	var running sync.WaitGroup
	tb.Cleanup(running.Wait)
	tb.Cleanup(func() { listener.Close() })
	running.Go(func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			network, address := pgconn.NetworkAddress(server.Host, server.Port)
			upstream, err := net.Dial(network, address)
			if err != nil {
				client.Close()
				continue
			}
			born, closed := p.generation.Load(), make(chan struct{}, 2)
			for from, to := range map[net.Conn]net.Conn{client: upstream, upstream: client} {
				running.Go(func() {
					if p.relay(from, to, born) {
						closed <- struct{}{}
					}
				})
			}
			running.Go(func() {
				select {
				case <-closed:
				case <-tb.Context().Done():
				}
				client.Close()
				upstream.Close()
			})
		}
	})
	return p
}

// relay copies until one end closes, which it reports, or until it is silenced.
func (p *Proxy) relay(from, to net.Conn, born int64) (closed bool) {
	buffer := make([]byte, 32<<10)
	for {
		n, err := from.Read(buffer)
		if p.generation.Load() != born {
			return false
		}
		if _, writeErr := to.Write(buffer[:n]); err != nil || writeErr != nil {
			return true
		}
	}
}

// Silence makes the present connections pass nothing more, and keeps them open,
// as when a firewall forgets them. New connections work.
func (p *Proxy) Silence() { p.generation.Add(1) }
