package target

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/weatherwake/weatherwake/internal/summary"
	"github.com/weatherwake/weatherwake/webhook"
)

// A service rewrites u from the form that the operator gave to the address to
// post to, and returns the format of its messages.
type service func(u *url.URL) (format, error)

// A format returns the value to post as JSON. Whatever the event's label holds
// must show as plain text, and mention nobody.
type format func(*webhook.Event) any

var services = map[string]service{"ntfy": ntfy, "slack": slack, "discord": discord, "teams": teams, "telegram": telegram}

var ntfyTopic = regexp.MustCompile(`^[-_A-Za-z0-9]{1,64}$`)

// ntfy posts to the server's root, where JSON spares encoding the text as headers.
func ntfy(u *url.URL) (format, error) {
	root, topic := path.Split(strings.TrimRight(u.Path, "/"))
	if !ntfyTopic.MatchString(topic) {
		return nil, errors.New("an ntfy URL must end in its topic, of up to 64 letters, digits, - and _, as in ntfy+https://ntfy.sh/TOPIC")
	}
	u.Path = root
	type message struct {
		Topic    string `json:"topic"`
		Title    string `json:"title"`
		Message  string `json:"message"`
		Priority int    `json:"priority,omitempty"`
	}
	return func(e *webhook.Event) any {
		m := message{Topic: topic, Title: summary.Headline(e), Message: text(e)}
		if urgent(e) {
			m.Priority = 4 // "high"
		}
		return m
	}, nil
}

var slackEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

func slack(*url.URL) (format, error) {
	type message struct {
		Text        string `json:"text"`
		Markdown    bool   `json:"mrkdwn"`
		UnfurlLinks bool   `json:"unfurl_links"`
		UnfurlMedia bool   `json:"unfurl_media"`
	}
	return func(e *webhook.Event) any { return message{Text: fitted(e, 4000, slackEscaper.Replace)} }, nil
}

// discordMarkup matches up to each character that needs a backslash: inline
// markup, the colon of a link, and the marker of a list.
var discordMarkup = regexp.MustCompile("(?m)([\\\\*_~`|<>\\[\\]@#]|://|^-)|^(\\d+)(\\.)")

func discord(u *url.URL) (format, error) {
	query := u.Query()
	query.Set("wait", "true") // or a message that is not saved gives no error
	u.RawQuery = query.Encode()
	type message struct {
		Content         string `json:"content"`
		Flags           int    `json:"flags"`
		AllowedMentions struct {
			Parse [0]string `json:"parse"`
		} `json:"allowed_mentions"`
	}
	const suppressEmbeds = 1 << 2
	escape := func(text string) string { return discordMarkup.ReplaceAllString(text, `${2}\${1}${3}`) }
	return func(e *webhook.Event) any { return message{Content: fitted(e, 2000, escape), Flags: suppressEmbeds} }, nil
}

// teams sends an Adaptive Card of text runs, which unlike a text block take no Markdown.
func teams(*url.URL) (format, error) {
	type element struct {
		Type    string    `json:"type"`
		Version string    `json:"version,omitempty"`
		Text    string    `json:"text,omitempty"`
		Body    []element `json:"body,omitempty"`
		Inlines []element `json:"inlines,omitempty"`
	}
	type attachment struct {
		ContentType string  `json:"contentType"`
		Content     element `json:"content"`
	}
	type message struct {
		Type        string       `json:"type"`
		Attachments []attachment `json:"attachments"`
	}
	return func(e *webhook.Event) any {
		card := element{Type: "AdaptiveCard", Version: "1.2"}
		for line := range strings.SplitSeq(text(e), "\n") {
			block := element{Type: "RichTextBlock"}
			// A run still expands {{DATE(…)}}, unless the braces are in different runs.
			for run := range strings.SplitAfterSeq(line, "{") {
				if run != "" {
					block.Inlines = append(block.Inlines, element{Type: "TextRun", Text: run})
				}
			}
			if line != "" { // a block must have a run
				card.Body = append(card.Body, block)
			}
		}
		return message{"message", []attachment{{"application/vnd.microsoft.card.adaptive", card}}}
	}, nil
}

type telegramMessage struct {
	ChatID      string           `json:"chat_id"`
	Text        string           `json:"text"`
	Entities    []telegramEntity `json:"entities,omitempty"`
	LinkPreview struct {
		IsDisabled bool `json:"is_disabled"`
	} `json:"link_preview_options"`
}

type telegramEntity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"` // in UTF-16 code units
}

// linkable matches what may be a mention, a tag, a command or an address.
var linkable = regexp.MustCompile(`[@#]|/\pL|\.\pL|\d\.\d+\.\d`)

func telegram(u *url.URL) (format, error) {
	query := u.Query()
	chat := strings.TrimSpace(cmp.Or(query.Get("chat"), query.Get("chat_id")))
	bot := strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/sendMessage")
	if chat == "" || !strings.HasPrefix(path.Base(bot), "bot") {
		return nil, errors.New("a Telegram URL must name the bot and the chat, as in telegram+https://api.telegram.org/botTOKEN?chat=ID")
	}
	query.Del("chat")
	query.Del("chat_id")
	u.Path, u.RawQuery = bot+"/sendMessage", query.Encode()
	return func(e *webhook.Event) any {
		m := &telegramMessage{ChatID: chat, Text: text(e)}
		m.LinkPreview.IsDisabled = true
		// Telegram finds @mentions and links even in plain text, but not in code.
		typed := summary.Label(e.Label)
		if e.Type == webhook.Digest {
			typed = e.Summary // it has labels throughout
		}
		if linkable.MatchString(typed) && strings.HasPrefix(m.Text, typed) {
			m.Entities = []telegramEntity{{Type: "code", Length: len(utf16.Encode([]rune(typed)))}}
		}
		return m
	}, nil
}
