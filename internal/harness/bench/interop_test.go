package bench

import (
	"net/http"
	"testing"
	"time"

	reference "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/weatherwake/weatherwake/webhook"
)

// signers returns our signer and the reference library's, with one secret.
func signers(tb testing.TB, secret string) (*webhook.Secrets, *reference.Webhook) {
	tb.Helper()
	ours, err := webhook.ParseSecrets(secret)
	if err != nil {
		tb.Fatal(err)
	}
	theirs, err := reference.NewWebhook(secret)
	if err != nil {
		tb.Fatal(err)
	}
	return ours, theirs
}

func TestInteropWithTheGoLibrary(t *testing.T) {
	secret := webhook.NewSecret()
	ours, theirs := signers(t, secret)
	rotating, err := webhook.ParseSecrets(webhook.NewSecret() + " " + secret)
	if err != nil {
		t.Fatal(err)
	}
	now := time.Now() // the library's clock cannot be set
	for _, body := range []string{"", `{"label":"<b> & 😀","type":"wake.met"}`, "\xff\x00 not JSON"} {
		m, changed, header := webhook.Message{ID: "msg_1", Body: []byte(body)}, []byte(body+" "), http.Header{}
		for _, sender := range []*webhook.Secrets{ours, rotating} {
			if err := sender.Sign(header, m, now); err != nil {
				t.Fatal(err)
			}
			if err := theirs.Verify(m.Body, header); err != nil {
				t.Errorf("%q: the library refused our signature: %v", body, err)
			}
			if theirs.Verify(changed, header) == nil {
				t.Errorf("%q: our signature fits a changed body", body)
			}
		}

		signature, err := theirs.Sign(m.ID, now, m.Body)
		if err != nil {
			t.Fatal(err)
		}
		header.Set("webhook-signature", signature)
		if _, err := ours.Verify(header, m.Body, now); err != nil {
			t.Errorf("%q: we refused the library's signature: %v", body, err)
		}
		if _, err := ours.Verify(header, changed, now); err == nil {
			t.Errorf("%q: we accepted a changed body", body)
		}
	}
}
