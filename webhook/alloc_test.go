// The race detector makes sync.Pool drop items at random.

//go:build !race

package webhook_test

import (
	"testing"

	"github.com/weatherwake/weatherwake/webhook"
)

func TestVerifyDoesNotAllocate(t *testing.T) {
	secret, body := webhook.NewSecret(), make([]byte, 1024)
	header := sign(t, parse(t, webhook.NewSecret()+" "+secret), webhook.Message{ID: vectorID, Body: body}, noon)
	secrets := parse(t, webhook.NewSecret()+" "+secret)
	allocations := testing.AllocsPerRun(100, func() {
		if _, err := secrets.Verify(header, body, noon); err != nil {
			t.Fatal(err)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations, want 0", allocations)
	}
}
