//go:build integration

package target_test

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	ics "github.com/arran4/golang-ical"

	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

// get repeats a request until a server that is starting answers it with 200.
func get(t *testing.T, url string) []byte {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); <-time.After(25 * time.Millisecond) {
		resp, err := http.Get(url)
		if err != nil {
			continue
		}
		body, err := io.ReadAll(resp.Body)
		if resp.Body.Close(); err == nil && resp.StatusCode == http.StatusOK {
			return body
		}
	}
	t.Fatalf("GET %s never succeeded", url)
	return nil
}

func getJSON[T any](t *testing.T, url string) (v T) {
	t.Helper()
	if err := json.Unmarshal(get(t, url), &v); err != nil {
		t.Fatal(err)
	}
	return v
}

func writeFile(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRealNtfy(t *testing.T) {
	t.Parallel()
	host := testenv.FreeAddresses(t, 1)[0]
	// With an empty configuration it has no upstream server to forward to.
	testenv.Start(t, nil, testenv.Program(t, "ntfy"), "serve", "--config", writeFile(t, nil), "--listen-http", host,
		"--auth-file", "users.db", "--auth-default-access", "deny-all", "--auth-access", "everyone:open_*:rw")
	get(t, "http://"+host+"/v1/health")

	for name, label := range awkwardLabels {
		topic := "/open_" + strings.ReplaceAll(name, " ", "_")
		m, e := message(t, webhook.Revoked, 2, label)
		if err := newTarget(t, target.Config{URL: "ntfy+http://" + host + topic}).Notify(t.Context(), m); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		type notification struct {
			Title, Message string
			Priority       int
			ContentType    string `json:"content_type"` // set for Markdown
		}
		got := getJSON[notification](t, "http://"+host+topic+"/json?poll=1")
		if want := (notification{Title: "Window withdrawn", Message: e.Summary + "\n" + e.Attribution, Priority: 4}); got != want {
			t.Errorf("%s: got %+v, want %+v", name, got, want)
		}
	}

	for _, sites := range []int{12, 1000} {
		topic := fmt.Sprint("/open_digest_", sites)
		sendDigest(t, sites, newTarget(t, target.Config{URL: "ntfy+http://" + host + topic}))
		got := getJSON[struct {
			Title, Message string
			Attachment     json.RawMessage // which a message over the limit becomes
		}](t, "http://"+host+topic+"/json?poll=1")
		if got.Title != "The coming days" || !strings.Contains(got.Message, "Sun 7 Mar") || got.Attachment != nil {
			t.Errorf("the digest of %d sites: %+v", sites, got)
		}
	}

	m, _ := message(t, webhook.Met, 1, "Roof")
	err := newTarget(t, target.Config{URL: "ntfy+http://" + host + "/closed"}).Notify(t.Context(), m)
	if refusal, _ := errors.AsType[*webhook.StatusError](err); refusal == nil || refusal.Status != http.StatusForbidden {
		t.Errorf("a topic that needs a login: got %v", err)
	}
}

// startMailpit starts a mail server that requires a login and, by the given
// flag, TLS. It returns the addresses of SMTP and of the latest message.
func startMailpit(t *testing.T, tlsFlag string) (host, latest string, trust *tls.Config) {
	t.Helper()
	issuer := httptest.NewTLSServer(nil) // for its certificate, which names 127.0.0.1
	issuer.Close()
	key, err := x509.MarshalPKCS8PrivateKey(issuer.TLS.Certificates[0].PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	trust = &tls.Config{RootCAs: x509.NewCertPool()}
	trust.RootCAs.AddCert(issuer.Certificate())

	hosts := testenv.FreeAddresses(t, 2)
	testenv.Start(t, nil, testenv.Program(t, "mailpit"), "--disable-version-check", "--smtp-disable-rdns", "--database", "mail.db",
		"--smtp", hosts[0], "--listen", hosts[1], tlsFlag, "--smtp-auth-file", writeFile(t, []byte("crew@example.com:p/ss#1\n")),
		"--smtp-tls-cert", writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})),
		"--smtp-tls-key", writeFile(t, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	get(t, "http://"+hosts[1]+"/readyz")
	return hosts[0], "http://" + hosts[1] + "/api/v1/message/latest", trust
}

func TestRealMailpit(t *testing.T) {
	const login, query = "://crew@example.com:p%2Fss%231@", "?from=wakes@example.com&to=a@example.com,b+roof@example.com&starttls=required"
	for scheme, tlsFlag := range map[string]string{"smtp": "--smtp-require-starttls", "smtps": "--smtp-require-tls"} {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			host, latest, trust := startMailpit(t, tlsFlag)
			to := newTarget(t, target.Config{URL: scheme + login + host + query, MailTLS: trust})
			for name, label := range awkwardLabels {
				for i, kind := range []webhook.EventType{webhook.Met, webhook.Revoked} {
					m, e := message(t, kind, i+1, label)
					if err := to.Notify(t.Context(), m); err != nil {
						t.Fatalf("%s: %v", name, err)
					}
					checkLetter(t, latest, e)
				}
			}

			sendDigest(t, 12, to)
			letter := getJSON[struct{ Subject, Text string }](t, latest)
			if letter.Subject != "WeatherWake — The coming days" || strings.Count(letter.Text, "yard_0011") != 7 {
				t.Errorf("the digest: %+v", letter)
			}

			m, _ := message(t, webhook.Met, 1, "Roof")
			if err := newTarget(t, target.Config{URL: scheme + login + host + query}).Notify(t.Context(), m); err == nil || !strings.Contains(err.Error(), "certificate") {
				t.Errorf("an unknown certificate: got %v", err)
			}
			if err := newTarget(t, target.Config{URL: scheme + "://crew:wrong@" + host + query, MailTLS: trust}).Notify(t.Context(), m); !errors.Is(err, webhook.ErrPermanent) {
				t.Errorf("a wrong password: got %v", err)
			}
		})
	}
}

func checkLetter(t *testing.T, latest string, e webhook.Event) {
	t.Helper()
	got := getJSON[struct {
		ID, Subject, Text, HTML string
		To, Bcc                 []struct{ Address string }
		Attachments             []struct{ PartID, ContentType string }
	}](t, latest)
	label := summary.Label(e.Label)
	if got.Subject != label+" — "+summary.Headline(&e) || !strings.HasPrefix(got.Text, e.Summary) || got.HTML != "" || len(got.To) != 2 || len(got.Bcc) != 0 {
		t.Errorf("label %q: got %+v", e.Label, got)
	}
	if len(got.Attachments) != 1 || got.Attachments[0].ContentType != "text/calendar" {
		t.Fatalf("attachments: %+v", got.Attachments)
	}
	cal, err := ics.ParseCalendar(bytes.NewReader(get(t, strings.Replace(latest, "latest", got.ID, 1)+"/part/"+got.Attachments[0].PartID)))
	if err != nil || len(cal.Events()) != 1 {
		t.Fatalf("label %q: %v, %v", e.Label, cal, err)
	}
	entry := cal.Events()[0]
	uid, title := entry.Id(), entry.GetProperty(ics.ComponentPropertySummary).Value
	start, _ := entry.GetStartAt()
	status := entry.GetProperty(ics.ComponentPropertyStatus).Value
	if uid != "wk_1@weatherwake" || !strings.HasPrefix(title, label) || !start.Equal(e.Window.Start) || (status == "CANCELLED") != (e.Type == webhook.Revoked) {
		t.Errorf("%s of %q: the entry is %s, %q, %v, %s", e.Type, e.Label, uid, title, start, status)
	}
}

func sendDigest(t *testing.T, sites int, to *target.Target) {
	t.Helper()
	if err := withSites(t, sites, map[string]wake.Notifier{"to": to}).SendDigest(t.Context(), "to", ""); err != nil {
		t.Fatal(err)
	}
}
