package webhook_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"log/slog"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/webhook"
)

func secretOf(size int) string {
	return "whsec_" + base64.StdEncoding.EncodeToString([]byte(strings.Repeat("k", size)))
}

func TestSecretsAsPeoplePasteThem(t *testing.T) {
	secret, other := webhook.NewSecret(), webhook.NewSecret()
	m := encode(t, metEvent())
	header := sign(t, parse(t, secret), m, noon)
	for _, text := range []string{
		" " + secret + "\r\n",
		strings.TrimPrefix(secret, "whsec_"),
		strings.TrimRight(secret, "="),
		"v1," + secret,
		other + "," + secret,
		other + ", " + secret + ",",
		"v1," + other + "\tv1," + secret,
	} {
		if _, err := parse(t, text).Verify(header, m.Body, noon); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestBadSecretsAreRefusedUnquoted(t *testing.T) {
	for text, want := range map[string]string{
		"":                                   "no secret",
		", ,":                                "no secret",
		"whsec_":                             "holds 0 bytes",
		secretOf(15):                         "holds 15 bytes",
		secretOf(30) + "-_-_":                "not base64",
		secretOf(32) + " " + "a2tr!":         "secret 2 of 2",
		"whsk_" + secretOf(64)[6:]:           "ed25519",
		strings.Repeat(secretOf(32)+" ", 17): "the limit is 16",
	} {
		_, err := webhook.ParseSecrets(text)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "a2tr") {
			t.Errorf("%q: got %v, want %q and none of the secret", text, err, want)
		}
	}
}

func TestSecretsNeverPrint(t *testing.T) {
	secrets := parse(t, secretOf(32))
	sign(t, secrets, encode(t, metEvent()), noon)
	type hidden struct {
		pointer *webhook.Secrets
		value   webhook.Secrets
	}
	var out strings.Builder
	for _, v := range []any{secrets, *secrets, struct{ S *webhook.Secrets }{secrets}, hidden{secrets, *secrets}} {
		for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
			fmt.Fprintf(&out, verb, v)
		}
		slog.New(slog.NewTextHandler(&out, nil)).Info("", "v", v)
		slog.New(slog.NewJSONHandler(&out, nil)).Info("", "v", v)
		if err := json.NewEncoder(&out).Encode(v); err != nil {
			t.Fatal(err)
		}
	}
	for _, form := range []string{"kkkk", "a2tra2tr", "107 107", "6b6b6b6b", "0x6b, 0x6b"} {
		if strings.Contains(out.String(), form) {
			t.Errorf("the key shows as %q in %s", form, &out)
		}
	}
	if got := fmt.Sprint(secrets); got != "[redacted]" {
		t.Errorf("printed as %q", got)
	}
}
