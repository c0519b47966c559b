package resume_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"
)

func port(address string) string { return address[strings.LastIndex(address, ":")+1:] }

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
