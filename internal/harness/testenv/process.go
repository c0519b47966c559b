package testenv

import (
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// FreeAddresses returns loopback addresses that nothing listens on.
func FreeAddresses(tb testing.TB, n int) []string {
	tb.Helper()
	addresses := make([]string, n)
	for i := range addresses {
		l, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			tb.Fatal(err)
		}
		defer l.Close()
		addresses[i] = l.Addr().String()
	}
	return addresses
}

// Start runs a program until the test ends, and shows its output on failure.
func Start(tb testing.TB, env []string, program string, args ...string) {
	tb.Helper()
	var output strings.Builder
	cmd := exec.CommandContext(tb.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = tb.TempDir(), append(os.Environ(), env...), &output, &output
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := cmd.Wait(); tb.Failed() {
			tb.Logf("%s ended with %v:\n%s", program, err, &output)
		}
	})
}
