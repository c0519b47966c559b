package webhook_test

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weatherwake/weatherwake/webhook"
)

// A test vector published with the Standard Webhooks reference libraries.
const (
	vectorSecret    = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" // gitleaks:allow
	vectorID        = "msg_p5jXN8AQM9LWM0D4loKWxJek"
	vectorTimestamp = "1614265330"
	vectorBody      = `{"test": 2432232314}`
	vectorSignature = "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE="
	// The same request under ed25519, from Svix's server.
	vectorV1a = "v1a,hnO3f9T8Ytu9HwrXslvumlUpqtNVqkhqw/enGzPCXe5BdqzCInXqYXFymVJaA7AZdpXwVLPo3mNl8EM+m7TBAg=="
)

var vectorTime = time.Unix(1614265330, 0)

func headers(id, timestamp, signature string) http.Header {
	h := http.Header{}
	h.Set("webhook-id", id)
	h.Set("webhook-timestamp", timestamp)
	h.Set("webhook-signature", signature)
	return h
}

func TestPublishedVectors(t *testing.T) {
	header := sign(t, parse(t, vectorSecret), webhook.Message{ID: vectorID, Body: []byte(vectorBody)}, vectorTime)
	if got := header.Get("webhook-signature"); got != vectorSignature {
		t.Errorf("signed as %s, want %s", got, vectorSignature)
	}

	// From Svix's manual. Its key of 18 bytes verifies, but is too short to sign.
	short := parse(t, "whsec_plJ3nmyCDGBKInavdOK15jsl") // gitleaks:allow
	m, err := short.Verify(
		headers("msg_loFOjxBNrRLzqYUf", "1731705121", "v1,rAvfW3dJ/X/qxhsaXPOyyCGmRKsaKWcsNccKXlIktD0="),
		[]byte(`{"event_type":"ping","data":{"success":true}}`), time.Unix(1731705121, 0))
	if err != nil {
		t.Fatal(err)
	}
	if err := short.Sign(http.Header{}, m, noon); err == nil {
		t.Error("a key of 18 bytes signed")
	}
}

func TestVerify(t *testing.T) {
	wrong := "v1," + strings.Repeat("A", 43) + "="
	signed := func(list string) http.Header { return headers(vectorID, vectorTimestamp, list) }
	dated := func(timestamp string) http.Header { return headers(vectorID, timestamp, vectorSignature) }
	for name, tc := range map[string]struct {
		header http.Header
		later  time.Duration
		want   error
	}{
		"good":                     {header: signed(vectorSignature)},
		"good entry first":         {header: signed(vectorSignature + " " + wrong)},
		"good entry last":          {header: signed(wrong + " " + wrong + " " + vectorSignature)},
		"after malformed entries":  {header: signed("x v1 , v1,a,b  v1,!! " + vectorSignature)},
		"after another version":    {header: signed(vectorV1a + " " + vectorSignature)},
		"another version alone":    {header: signed(vectorV1a), want: webhook.ErrBadSignature},
		"relabelled version":       {header: signed("v2" + vectorSignature[2:]), want: webhook.ErrBadSignature},
		"no version":               {header: signed(vectorSignature[3:]), want: webhook.ErrBadSignature},
		"bare version":             {header: signed("v1,"), want: webhook.ErrBadSignature},
		"cut short":                {header: signed(vectorSignature[:43]), want: webhook.ErrBadSignature},
		"run on":                   {header: signed(vectorSignature + "AAAA"), want: webhook.ErrBadSignature},
		"a thousand signatures":    {header: signed(strings.Repeat(wrong+" ", 999) + vectorSignature), want: webhook.ErrBadSignature},
		"another id":               {header: headers("msg_2", vectorTimestamp, vectorSignature), want: webhook.ErrBadSignature},
		"another timestamp":        {header: dated("1614265331"), want: webhook.ErrBadSignature},
		"timestamp with a tail":    {header: dated(vectorTimestamp + "abc"), want: webhook.ErrBadSignature},
		"timestamp with a zero":    {header: dated("0" + vectorTimestamp), want: webhook.ErrBadSignature},
		"least timestamp":          {header: dated("-9223372036854775808"), want: webhook.ErrTimestampTooOld},
		"greatest timestamp":       {header: dated("9223372036854775807"), want: webhook.ErrTimestampTooNew},
		"no id":                    {header: headers("", vectorTimestamp, vectorSignature), want: webhook.ErrMissingHeaders},
		"no timestamp":             {header: dated(""), want: webhook.ErrMissingHeaders},
		"no signature":             {header: signed(""), want: webhook.ErrMissingHeaders},
		"no headers":               {want: webhook.ErrMissingHeaders},
		"300 seconds old":          {header: signed(vectorSignature), later: 300 * time.Second},
		"301 seconds old":          {header: signed(vectorSignature), later: 301 * time.Second, want: webhook.ErrTimestampTooOld},
		"300 seconds ahead of now": {header: signed(vectorSignature), later: -300 * time.Second},
		"301 seconds ahead of now": {header: signed(vectorSignature), later: -301 * time.Second, want: webhook.ErrTimestampTooNew},
	} {
		now := vectorTime.Add(tc.later).In(time.FixedZone("not UTC", -5*3600))
		if _, err := parse(t, vectorSecret).Verify(tc.header, []byte(vectorBody), now); !errors.Is(err, tc.want) {
			t.Errorf("%s: got %v, want %v", name, err, tc.want)
		}
	}
}

func TestAnyBytesCanBeSigned(t *testing.T) {
	secrets := parse(t, webhook.NewSecret())
	for _, body := range []string{"", "not JSON", "\U0001F600\U0010FFFF", "\xff\x00"} {
		header := sign(t, secrets, webhook.Message{ID: "m", Body: []byte(body)}, noon)
		if m, err := secrets.Verify(header, []byte(body), noon); err != nil || m.ID != "m" || string(m.Body) != body {
			t.Errorf("%q: got %q, %v", body, m, err)
		}
		if _, err := secrets.Verify(header, []byte(body+" "), noon); !errors.Is(err, webhook.ErrBadSignature) {
			t.Errorf("%q changed: got %v", body, err)
		}
	}
}

func TestASignatureFitsOneRequestOnly(t *testing.T) {
	secrets := parse(t, vectorSecret)
	header := sign(t, secrets, webhook.Message{ID: "m", Body: []byte(vectorTimestamp + ".rest")}, vectorTime)
	header.Set("webhook-id", "m."+vectorTimestamp) // the same signed bytes, divided otherwise
	if _, err := secrets.Verify(header, []byte("rest"), vectorTime); !errors.Is(err, webhook.ErrBadSignature) {
		t.Errorf("got %v", err)
	}
	for _, id := range []string{"", "a.b", "a b", "a\r\nb", strings.Repeat("a", 257)} {
		if err := secrets.Sign(http.Header{}, webhook.Message{ID: id}, noon); err == nil {
			t.Errorf("signed the id %q", id)
		}
	}
}

func TestRotation(t *testing.T) {
	old, fresh := webhook.NewSecret(), webhook.NewSecret()
	both := fresh + "," + old
	m := encode(t, metEvent())
	for _, tc := range []struct {
		sender, receiver string
		want             error
	}{
		{both, old, nil}, {both, fresh, nil}, {old, both, nil}, {fresh, both, nil},
		{old, fresh, webhook.ErrBadSignature},
	} {
		header := sign(t, parse(t, tc.sender), m, noon)
		if _, err := parse(t, tc.receiver).Verify(header, m.Body, noon); !errors.Is(err, tc.want) {
			t.Errorf("%s to %s: got %v, want %v", tc.sender, tc.receiver, err, tc.want)
		}
	}
}

func FuzzSignatureHeader(f *testing.F) {
	for _, list := range []string{vectorSignature, "v1,", vectorV1a + " " + vectorSignature, " ,, v1,=", vectorSignature + ","} {
		f.Add(vectorID, vectorTimestamp, list)
	}
	secrets := parse(f, vectorSecret)
	f.Fuzz(func(t *testing.T, id, timestamp, list string) {
		want := id == vectorID && timestamp == vectorTimestamp &&
			len(list) <= 4096 && slices.Contains(strings.Split(list, " "), vectorSignature)
		if _, err := secrets.Verify(headers(id, timestamp, list), []byte(vectorBody), vectorTime); (err == nil) != want {
			t.Errorf("got %v, want accepted = %v", err, want)
		}
	})
}

func BenchmarkVerify(b *testing.B) {
	secrets, body := parse(b, webhook.NewSecret()), make([]byte, 1024)
	header := sign(b, secrets, webhook.Message{ID: vectorID, Body: body}, noon)
	b.ReportAllocs()
	for b.Loop() {
		if _, err := secrets.Verify(header, body, noon); err != nil {
			b.Fatal(err)
		}
	}
}
