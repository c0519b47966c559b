package resume_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// freeAddresses returns loopback addresses that nothing listens on.
func freeAddresses(n int) []string {
	var addresses []string
	for range n {
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		defer l.Close()
		addresses = append(addresses, l.Addr().String())
	}
	return addresses
}

func port(address string) string { return address[strings.LastIndex(address, ":")+1:] }

// start runs a program until the test ends, and shows its output on failure.
func start(t *testing.T, env []string, program string, args ...string) {
	t.Helper()
	var output strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), append(os.Environ(), env...), &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := cmd.Wait(); t.Failed() {
			t.Logf("%s ended with %v:\n%s", program, err, &output)
		}
	})
}

// call repeats a request until a real server answers it with 2xx.
func call(t *testing.T, method, url, body string) []byte {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; <-time.After(25 * time.Millisecond) {
		reply, err := callOnce(t, method, url, body)
		if err == nil {
			return reply
		}
		if time.Now().After(deadline) {
			t.Fatalf("%s %s: %v", method, url, err)
		}
	}
}

func callOnce(t *testing.T, method, url, body string) ([]byte, error) {
	req := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	req.Header.Set("Content-Type", "application/json")
	resp, err := (&http.Client{Timeout: 20 * time.Second}).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	if resp.StatusCode/100 != 2 {
		return nil, fmt.Errorf("%s: %s", resp.Status, reply)
	}
	return reply, err
}
