//go:build unix

package sqlite_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/weatherwake/weatherwake/internal/sqlite"
)

// childDir is set in a test that runs as the child of itself.
const childDir = "WEATHERWAKE_TEST_CHILD_DIR"

type child struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// startChild runs the calling test again, in a process of its own.
func startChild(t *testing.T, dir string) child {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childDir+"="+dir, "GORACE=atexit_sleep_ms=0")
	in, err := cmd.StdinPipe()
	ok(t, err)
	out, err := cmd.StdoutPipe()
	ok(t, err)
	cmd.Stderr = cmd.Stdout
	ok(t, cmd.Start())
	return child{cmd, in, bufio.NewReader(out)}
}

func (c child) awaitReady(t *testing.T) {
	t.Helper()
	if line, err := c.out.ReadString('\n'); line != "ready\n" {
		c.finish(t)
		t.Fatalf("the child said %q: %v", line, err)
	}
}

func (c child) finish(t *testing.T) {
	t.Helper()
	c.in.Close()
	output, _ := io.ReadAll(c.out)
	if err := c.cmd.Wait(); err != nil {
		t.Errorf("child: %v\n%s", err, output)
	}
}

func TestProcessesMigrateAtOnce(t *testing.T) {
	const processes, files = 6, 5
	name := func(dir string, i int) string { return filepath.Join(dir, fmt.Sprint(i), "notes.db") }
	if dir := os.Getenv(childDir); dir != "" {
		fmt.Println("ready")
		_, _ = io.ReadAll(os.Stdin)
		for i := range files {
			ok(t, write(t.Context(), open(t, name(dir, i), notes(2)), `INSERT INTO notes (text) VALUES ('child')`))
		}
		return
	}
	dir := t.TempDir()
	var children []child
	for i := range processes {
		children = append(children, startChild(t, dir))
		children[i].awaitReady(t)
	}
	for _, c := range children {
		c.in.Close()
	}
	for _, c := range children {
		c.finish(t)
	}
	for i := range files {
		wantNumber(t, open(t, name(dir, i), notes(2)), `SELECT count(*) FROM notes`, 1+processes)
	}
}

func TestReadOnlyFolder(t *testing.T) {
	if os.Getenv(childDir) == "" {
		startChild(t, "its own").finish(t)
		return
	}
	if os.Geteuid() == 0 { // no folder is read-only to root
		const nobody = 65534
		if err := syscall.Seteuid(nobody); err != nil {
			t.Skipf("skipped: cannot give up root: %v", err)
		}
		defer func() { ok(t, syscall.Seteuid(0)) }()
		t.Setenv("TMPDIR", "/tmp")
	}
	existing := newPath(t)
	dir := filepath.Dir(existing)
	ok(t, open(t, existing, notes(1)).Close())

	ok(t, os.Chmod(dir, 0o500))
	for path, want := range map[string]string{
		existing:                            "must be writable",
		filepath.Join(dir, "new.db"):        "must be writable",
		filepath.Join(dir, "new", "new.db"): "permission denied",
	} {
		_, err := sqlite.Open(t.Context(), path, notes(1))
		wantError(t, err, path, want)
	}
	ok(t, os.Chmod(dir, 0o700))
	wantNumber(t, open(t, existing, notes(1)), `SELECT count(*) FROM notes`, 1)
}

// The limit on a file's size makes the system refuse the write of a commit.
func TestRefusedWrite(t *testing.T) {
	dir := os.Getenv(childDir)
	if dir == "" {
		startChild(t, t.TempDir()).finish(t)
		return
	}
	const large = `INSERT INTO notes VALUES (hex(zeroblob(500000)))`
	db := open(t, filepath.Join(dir, "notes.db"), notes(1))
	var usual syscall.Rlimit
	ok(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))

	ok(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 200_000, Max: usual.Max}))
	wantError(t, write(t.Context(), db, large), "notes.db", "free space")
	wantNumber(t, db, `SELECT count(*) FROM notes`, 1)

	ok(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
	ok(t, write(t.Context(), db, large))
	wantNumber(t, db, `SELECT count(*) FROM notes`, 2)
}

func TestOddPathsGivePrivateFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a?mode=memory", "b#c", "100%25 é😀", "file:d", `it's "e"`} {
		path := filepath.Join(name, name)
		wantNumber(t, open(t, path, notes(1)), `SELECT count(*) FROM notes`, 1)
		for _, made := range []string{name, path, path + "-wal", path + "-shm"} {
			info, err := os.Stat(made)
			ok(t, err)
			if info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %v, want it closed to others", made, info.Mode())
			}
		}
	}
}
