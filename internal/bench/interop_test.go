package bench_test

import (
	"crypto/hmac"
	"crypto/sha256"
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

// BenchmarkVerifySignature checks a body of 1 KiB. The limit is a bare HMAC,
// already keyed, that reads no header and no clock.
func BenchmarkVerifySignature(b *testing.B) {
	ours, theirs := signers(b, webhook.NewSecret())
	m, header := webhook.Message{ID: "msg_p5jXN8AQM9LWM0D4loKWxJek", Body: make([]byte, 1024)}, http.Header{}
	if err := ours.Sign(header, m, time.Now()); err != nil {
		b.Fatal(err)
	}
	run := func(name string, verify func() error) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := verify(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	run("ours", func() error {
		_, err := ours.Verify(header, m.Body, time.Now())
		return err
	})
	run("reference", func() error { return theirs.Verify(m.Body, header) })

	mac, sum := hmac.New(sha256.New, make([]byte, 32)), make([]byte, 0, sha256.Size)
	run("bare", func() error {
		mac.Reset()
		mac.Write(m.Body)
		mac.Sum(sum)
		return nil
	})
}
