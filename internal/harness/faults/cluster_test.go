//go:build integration && unix

package faults_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
)

// cluster is a PostgreSQL server that one test has to itself, and so may crash.
type cluster struct {
	t        *testing.T
	bin, dir string
	port     int
	owner    *syscall.Credential // set under root, as which the server will not run
	url      string
}

func startCluster(t *testing.T) *cluster {
	c := &cluster{t: t, bin: postgresPrograms(t), dir: must(os.MkdirTemp("", "weatherwake-cluster"))} //nolint:usetesting // the server's user cannot enter t.TempDir
	t.Cleanup(func() { _ = os.RemoveAll(c.dir) })
	if os.Geteuid() == 0 {
		owner, err := user.Lookup("postgres")
		if err != nil {
			testenv.Missing(t, "a user named postgres")
		}
		uid, gid := must(strconv.Atoi(owner.Uid)), must(strconv.Atoi(owner.Gid))
		c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
		if err := os.Chown(c.dir, uid, gid); err != nil {
			t.Fatal(err)
		}
	}
	free := must(net.Listen("tcp", "127.0.0.1:0"))
	c.port = free.Addr().(*net.TCPAddr).Port
	c.url = fmt.Sprintf("postgres://postgres:%s@127.0.0.1:%d/postgres?sslmode=disable", canary, c.port)
	c.run("initdb", "--username=postgres", "--auth=trust", "--no-sync", "--no-locale", "--encoding=UTF8")
	free.Close()
	c.start()
	t.Cleanup(c.crash)
	return c
}

func postgresPrograms(t *testing.T) string {
	out, _ := exec.Command("pg_config", "--bindir").Output() // it may be absent, or be a client's only
	if path, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(out)), "initdb")); err == nil {
		return filepath.Dir(path)
	}
	return filepath.Dir(testenv.Program(t, "initdb"))
}

func (c *cluster) start() {
	options := fmt.Sprintf("-p %d -c listen_addresses=127.0.0.1 -c unix_socket_directories=", c.port)
	c.run("pg_ctl", "start", "--wait", "--log", filepath.Join(c.dir, "log"), "-o", options)
}

// crash stops the server with no checkpoint, so that it must recover.
func (c *cluster) crash() { c.run("pg_ctl", "stop", "--wait", "--mode=immediate") }

func (c *cluster) run(program string, args ...string) {
	cmd := exec.Command(filepath.Join(c.bin, program), args...)
	cmd.Dir, cmd.Env = c.dir, []string{"PGDATA=" + filepath.Join(c.dir, "data")}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: c.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		c.t.Fatalf("%s %s: %v\n%s", program, args[0], err, out)
	}
}
