package target_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

// A contract reads a request as its service's documentation says. It fails the
// test if the service would refuse the request or find markup or a mention in
// it, and returns the text that a person would see.
type contract func(t *testing.T, r request) (shown string)

var contracts = map[string]contract{"ntfy": ntfyShows, "slack": slackShows, "discord": discordShows, "teams": teamsShows, "telegram": telegramShows}

func TestALabelStaysTextInEveryService(t *testing.T) {
	host, requests := record(t, accept)
	for kind, shows := range contracts {
		to := newTarget(t, target.Config{URL: fmt.Sprintf(secretURLs[kind], host)})
		for name, label := range awkwardLabels {
			t.Run(kind+"/"+name, func(t *testing.T) {
				m, e := message(t, webhook.Met, 1, label)
				if err := to.Notify(t.Context(), m); err != nil {
					t.Fatal(err)
				}
				r := <-requests
				if r.Method != http.MethodPost || r.Header.Get("Content-Type") != "application/json" {
					t.Errorf("got %s of %s", r.Method, r.Header.Get("Content-Type"))
				}
				got := shows(t, r)
				if want := e.Summary + "\n" + e.Attribution; got != want || !strings.HasPrefix(got, summary.Label(label)+": ") || strings.Count(got, "\n") != 1 {
					t.Errorf("shows %q, want %q", got, want)
				}
			})
		}
	}
}

// decode refuses fields that the contract does not know.
func decode[T any](t *testing.T, r request) (v T) {
	t.Helper()
	dec := json.NewDecoder(bytes.NewReader(r.body))
	dec.DisallowUnknownFields()
	if err := dec.Decode(&v); err != nil {
		t.Fatalf("%v in %s", err, r.body)
	}
	return v
}

func ntfyShows(t *testing.T, r request) string {
	m := decode[struct{ Topic, Title, Message string }](t, r)
	if user, password, _ := r.BasicAuth(); r.URL.Path != "/" || m.Topic != "hush" || user != "hush" || password != "hush" || len(m.Message) > 4096 {
		t.Errorf("ntfy would refuse %s at %s", r.body, r.URL)
	}
	return m.Message
}

func slackShows(t *testing.T, r request) string {
	m := decode[struct {
		Text        string
		Mrkdwn      *bool
		UnfurlLinks bool `json:"unfurl_links"`
		UnfurlMedia bool `json:"unfurl_media"`
	}](t, r)
	if m.Mrkdwn == nil || *m.Mrkdwn || strings.ContainsAny(m.Text, "<>") || utf8.RuneCountInString(m.Text) > 4000 {
		t.Errorf("Slack would find markup in %s", r.body)
	}
	return html.UnescapeString(m.Text)
}

var backslashed = regexp.MustCompile(`\\([[:punct:]])`)

func discordShows(t *testing.T, r request) string {
	m := decode[struct {
		Content  string
		Flags    int
		Mentions struct{ Parse []string } `json:"allowed_mentions"`
	}](t, r)
	if r.URL.Query().Get("wait") != "true" || m.Mentions.Parse == nil || len(m.Mentions.Parse) > 0 || utf8.RuneCountInString(m.Content) > 2000 {
		t.Errorf("Discord would lose, refuse or ping for %s at %s", r.body, r.URL)
	}
	if bare := backslashed.ReplaceAllString(m.Content, "x"); regexp.MustCompile("[*_~`|<>\\[\\]@#\\\\]|://|^(-|\\d+\\.) ").MatchString(bare) {
		t.Errorf("Discord would find markup in %s", m.Content)
	}
	return backslashed.ReplaceAllString(m.Content, "$1")
}

func teamsShows(t *testing.T, r request) string {
	m := decode[struct {
		Type        string
		Attachments [1]struct {
			ContentType string
			Content     struct {
				Type, Version string
				Body          []struct {
					Type    string
					Inlines []struct{ Type, Text string }
				}
			}
		}
	}](t, r)
	card := m.Attachments[0]
	if m.Type != "message" || card.ContentType != "application/vnd.microsoft.card.adaptive" || card.Content.Type != "AdaptiveCard" || card.Content.Version < "1.2" || len(r.body) > 28_000 {
		t.Errorf("Teams would refuse %s", r.body)
	}
	lines := make([]string, len(card.Content.Body))
	for i, block := range card.Content.Body {
		for _, run := range block.Inlines {
			if lines[i] += run.Text; block.Type != "RichTextBlock" || run.Type != "TextRun" || strings.Contains(run.Text, "{{") {
				t.Errorf("Teams would find markup in %+v", block)
			}
		}
	}
	return strings.Join(lines, "\n")
}

func telegramShows(t *testing.T, r request) string {
	m := decode[struct {
		Chat     string `json:"chat_id"`
		Text     string
		Entities []struct {
			Type           string
			Offset, Length int
		}
		Preview json.RawMessage `json:"link_preview_options"`
	}](t, r)
	outsideCode := utf16.Encode([]rune(m.Text))
	if r.URL.RequestURI() != "/bothush/sendMessage" || m.Chat != "hush" || len(outsideCode) > 4096 {
		t.Errorf("Telegram would refuse %s at %s", r.body, r.URL)
	}
	for _, e := range m.Entities {
		if e.Type == "code" {
			clear(outsideCode[e.Offset : e.Offset+e.Length])
		}
	}
	if bare := string(utf16.Decode(outsideCode)); strings.ContainsAny(bare, "@#/") {
		t.Errorf("Telegram would find a mention or a link in %q", bare)
	}
	return m.Text
}
