package target_test

import (
	"errors"
	"net"
	"net/textproto"
	"regexp"
	"strings"
	"testing"

	"github.com/weatherwake/weatherwake/webhook"
	"github.com/weatherwake/weatherwake/webhook/target"
)

// mailServer speaks just enough SMTP, and gives the stated replies in place of
// its usual ones. The end of a message is the command ".".
func mailServer(t *testing.T, replies map[string]string) (host string, letters chan string) {
	t.Helper()
	letters = make(chan string, 1)
	usual := map[string]string{"EHLO": "250-test\r\n250 AUTH PLAIN", "AUTH": "235 ok", "DATA": "354 go on", "QUIT": "221 bye"}
	return listen(t, func(conn net.Conn) {
		c := textproto.NewConn(conn)
		answer := func(command string) string {
			for _, reply := range []string{replies[command], usual[command], "250 ok"} {
				if reply != "" {
					_ = c.PrintfLine("%s", reply)
					return reply
				}
			}
			return ""
		}
		_ = c.PrintfLine("220 ready")
		for line, err := c.ReadLine(); err == nil; line, err = c.ReadLine() {
			if command, _, _ := strings.Cut(line, " "); strings.HasPrefix(answer(command), "354") {
				letter, _ := c.ReadDotBytes()
				letters <- string(letter)
				answer(".")
			}
		}
	}), letters
}

func TestMailRepliesAreSorted(t *testing.T) {
	m, _ := message(t, webhook.Met, 1, "Roof")
	for _, tc := range []struct {
		command, reply, query string
		want                  string // in the error; empty for none
		permanent             bool
	}{
		{command: "QUIT", reply: "421 gone"},
		{command: "AUTH", reply: "535 hush is wrong", want: "535 on connecting and signing in", permanent: true},
		{command: "AUTH", reply: "454 later, hush", want: "454"},
		{command: "RCPT", reply: "550 no hush here", want: "550 on sending SMTP RCPT TO", permanent: true},
		{command: "RCPT", reply: "451 greylisted hush", want: "451"},
		{command: ".", reply: "452 hush is full", want: "452"},
		{command: "EHLO", reply: "250 test", want: "does not take a password"},
		{query: "&starttls=required", want: "does not offer STARTTLS"},
	} {
		host, _ := mailServer(t, map[string]string{tc.command: tc.reply})
		err := newTarget(t, target.Config{URL: "smtp://hush:hush@" + host + "?from=a@example.com&to=hush@example.com" + tc.query}).Notify(t.Context(), m)
		switch {
		case tc.want == "" && err == nil:
		case err == nil, tc.want == "", !strings.Contains(err.Error(), tc.want), strings.Contains(err.Error(), "hush"), errors.Is(err, webhook.ErrPermanent) != tc.permanent:
			t.Errorf("%+v: got %v", tc, err)
		}
	}
}

func TestEveryAttemptHasTheSameMessageID(t *testing.T) {
	host, letters := mailServer(t, nil)
	to := newTarget(t, target.Config{URL: "smtp://" + host + "?from=a@example.com&to=crew+roof@example.com"})
	m, _ := message(t, webhook.Met, 1, "Roof")
	for range 2 {
		if err := to.Notify(t.Context(), m); err != nil {
			t.Fatal(err)
		}
		if letter := <-letters; !strings.Contains(letter, "Message-ID: <msg_1_1@weatherwake>") || !strings.Contains(letter, "To: <crew+roof@example.com>") {
			t.Errorf("got %s", letter)
		}
	}
}

func TestMailGreetsWithAFullName(t *testing.T) {
	m, _ := message(t, webhook.Met, 1, "Roof")
	for query, want := range map[string]string{
		"from=a@example.com":                        `^EHLO \S+\.\w+$`,
		"from=root@localhost":                       `^EHLO \S+\.\w+$`,
		"from=a@example.com&helo=wakes.example.org": `^EHLO wakes\.example\.org$`,
	} {
		greeting := make(chan string, 1)
		host := listen(t, func(conn net.Conn) {
			c := textproto.NewConn(conn)
			_ = c.PrintfLine("220 ready")
			line, _ := c.ReadLine()
			greeting <- line
		})
		_ = newTarget(t, target.Config{URL: "smtp://" + host + "?to=b@example.com&" + query}).Notify(t.Context(), m)
		if got := <-greeting; !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: greeted with %q", query, got)
		}
	}
}
