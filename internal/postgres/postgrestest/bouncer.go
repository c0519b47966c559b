package postgrestest

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// Bouncer starts PgBouncer in transaction mode in front of the test server,
// and returns its URL. All its clients share two connections to the server.
func Bouncer(tb testing.TB) string {
	tb.Helper()
	program, server := testenv.Program(tb, "pgbouncer"), serverConfig(tb)
	address := testenv.FreeAddresses(tb, 1)[0]
	host, port, _ := net.SplitHostPort(address)
	settings := fmt.Sprintf(`[databases]
test = host=%s port=%d dbname=%s user=%s password=%s
[pgbouncer]
listen_addr = %s
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 2
server_round_robin = 1
`, server.Host, server.Port, cmp.Or(server.Database, server.User), server.User, cmp.Or(server.Password, "none"), host, port)
	if os.Geteuid() == 0 {
		settings += "user = nobody\n" // PgBouncer refuses to run as root
	}
	path := filepath.Join(tb.TempDir(), "pgbouncer.ini")
	if err := os.WriteFile(path, []byte(settings), 0o600); err != nil {
		tb.Fatal(err)
	}
	testenv.Start(tb, nil, program, path)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		conn, err := net.Dial("tcp", address)
		if err == nil {
			conn.Close()
			return urlAt(address, "test", server)
		}
		if time.Now().After(deadline) {
			tb.Fatalf("PgBouncer does not listen: %v", err)
		}
	}
}

func serverConfig(tb testing.TB) *pgconn.Config {
	tb.Helper()
	config, err := pgconn.ParseConfig(testenv.PostgresURL(tb))
	if err != nil {
		tb.Fatal(err)
	}
	return config
}

func urlAt(address, database string, server *pgconn.Config) string {
	u := url.URL{
		Scheme: "postgres", User: url.UserPassword(server.User, server.Password),
		Host: address, Path: database, RawQuery: "sslmode=disable",
	}
	return u.String()
}
