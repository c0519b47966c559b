package cli_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/wake"
	"github.com/weatherwake/weatherwake/webhook"
)

func TestBadInputExitsWith2AndStoresNothing(t *testing.T) {
	s := newShell(t)
	for line, want := range map[string]string{
		"registr":                                     "register",
		"register " + lift + "--for-hour 3":           "unknown flag: --for-hour",
		"register " + lift + "stray":                  "stray",
		"register " + lift + "--for-hours ''":         "--for-hours",
		"register " + lift + "--for-hours 0":          "1 to 168",
		"register " + lift + "--for-hours 2.5":        "whole number",
		"register " + lift + "--lat 35,7":             "not a comma",
		"register " + lift + "--lat NaN":              "finite",
		"register " + lift + "--lat 1e999":            "finite",
		"register --lat 91 --lng 0":                   "-90 to 90",
		"register " + lift + "--resume {run:1}":       "resume (--resume): must be JSON",
		"register " + lift + "--rule 'wind < 3'":      "rules (--rule)",
		"register " + lift + "--source google":        "GOOGLE_MAPS_API_KEY",
		"register " + lift + "--expires-at tomorrow":  "year first",
		"register --rule 'precip_mm <= 0'":            "--location-id",
		"wait " + lift + "--notify pager":             "notify (--notify)",
		"status":                                      "1 arg",
		"status wk_nothing":                           "no such wake",
		"list --status done":                          "pending, watching",
		"redeliver":                                   "--failed",
		"places x":                                    "2",
		"worker --once --http 127.0.0.1:0":            "once",
		"worker --http 0.0.0.0:0":                     "WEATHERWAKE_HTTP_TOKEN",
		"serve --http :0":                             "WEATHERWAKE_HTTP_TOKEN",
		"serve --http 8080":                           "missing port",
		"receiver":                                    "weatherwake secret",
		"receiver jbos":                               "jbos",
		"list --env-file " + t.TempDir() + "/missing": "missing",
	} {
		if stdout := s.expect(line, 2, want); stdout != "" {
			t.Errorf("%s printed %q", line, stdout)
		}
	}
	if page := value[wake.Page](s, "list"); len(page.Items) > 0 {
		t.Errorf("stored %+v", page.Items)
	}
}

func TestBadSettingsAreNamedAndSecretsAreNot(t *testing.T) {
	for setting, want := range map[string]string{
		"WEATHERWAKE_MAX_CALLS_PER_DAY=1,000":              "whole number",
		"WEATHERWAKE_MAX_PENDING=0":                        "1 or more",
		"WEATHERWAKE_RETRY=always":                         "standard",
		"WEATHERWAKE_SOURCES=nws,yr":                       "met-norway",
		"WEATHERWAKE_LOG_LEVEL=loud":                       "debug",
		"WEATHERWAKE_CALIBRATION=no-such-file":             "no-such-file",
		"WEATHERWAKE_NWS_URL=sesame":                       "host",
		"WEATHERWAKE_WEBHOOK_SECRET=whsec_sesame!":         "secret",
		"WEATHERWAKE_DATABASE_URL=postgres://a:se%same@/b": "postgres://",
	} {
		name, _, _ := strings.Cut(setting, "=")
		status, _, stderr := newShell(t, setting).run("worker --once")
		if status != 2 || !strings.Contains(stderr, name) || !strings.Contains(stderr, want) || strings.Contains(stderr, "same") {
			t.Errorf("%s: exit status %d, and %s", setting, status, stderr)
		}
	}
}

func TestOnlyServeIgnoresTheFoldersEnvFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile(".env", []byte("WEATHERWAKE_RETRY=never\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := newShell(t)
	s.expect("list", 2, "WEATHERWAKE_RETRY")
	s.expect("serve", 0)
	s.expect("serve --env-file .env", 2, "WEATHERWAKE_RETRY")
	newShell(t, "WEATHERWAKE_RETRY=Standard").expect("list", 0)
}

func TestAWakesLifeOnTheCommandLine(t *testing.T) {
	s := newShell(t, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	w := value[wake.Wake](s, "register "+lift+"--lead-hours 012 --key k --label 'a\x1b[2J\nb'")
	if w.Condition.LeadHours != 12 || !strings.Contains(strings.Join(w.Warnings, ""), "weatherwake.db") {
		t.Errorf("registered %+v", w)
	}
	s.expect("register "+lift+"--key k", 2, "conflict", "lead_hours is 12, not 6")
	s.expect("worker --once", 0, "events 1, delivered 0", "WEATHERWAKE_WEBHOOK_URL is not set")
	s.expect("status "+w.ID, 0, "Status met", "Mon 1 Mar 20:00 UTC", "nothing is ever sent unsigned", "not a safety authority")
	s.expect("cancel "+w.ID, 1, "already met")
	if listed := s.expect("list", 0, w.ID, "a [2J b"); strings.Count(listed, "\n") != 2 {
		t.Errorf("the label broke the table:\n%s", listed)
	}

	s.env = append(s.env, "WEATHERWAKE_WEBHOOK_URL="+s.serve("receiver --addr 127.0.0.1:0"))
	right := s.env
	s.env = append(s.env, "WEATHERWAKE_WEBHOOK_SECRET="+webhook.NewSecret())
	s.expect("worker --once", 1, "not delivered 1", "no event was delivered")
	s.expect("doctor --offline --send-test", 1, "fail target", "the same WEATHERWAKE_WEBHOOK_SECRET", "redeliver --failed")

	s.env = right
	s.expect("redeliver --failed", 0, "Queued again: 1")
	s.expect("worker --once", 0, "delivered 1,")
	s.expect("status "+w.ID, 0, "Delivery delivered", "401", "accepted")
	s.expect("doctor --offline --send-test", 0, "accepted a signed test event", "non-commercial")
	s.expect("receiver jobs", 0, "wake.met", "wake.test skipped")
}

func TestDoctorAsksTheSources(t *testing.T) {
	newShell(t, "WEATHERWAKE_SOURCES=Open-Meteo", "WEATHERWAKE_WEBHOOK_UR=x").expect("doctor", 1,
		"fail open-meteo", "HTTP 404", "ok nws not in WEATHERWAKE_SOURCES", "WEATHERWAKE_WEBHOOK_UR is not a setting", "none has ticked")

	newShell(t, "WEATHERWAKE_SOURCES=google").expect("doctor --offline", 1, "auto has none to use")

	file := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	newShell(t, "WEATHERWAKE_DATA_DIR="+file).expect("doctor", 1, "fail store")
}

func TestPreviewDrawsTheHours(t *testing.T) {
	s := newShell(t)
	drawn := s.expect("preview "+lift+"--rule 'precip_mm <= 0' --within-hours 16 --timezone Europe/Oslo", 0, "Window Mon 1 Mar 21:00 CET")
	const want = `
Mon 1 Mar                                   10  12    15    18    21
 1 gusts                                    . . x x x x x x x x x . . .
 2 precipitation                            . . . . . . x x . . . . . .
   window                                                         ======
`
	if !strings.Contains(drawn, want) || strings.Contains(drawn, "\x1b") {
		t.Errorf("drew\n%s", drawn)
	}

	const noShowers = "--rule 'condition not_in LIGHT_RAIN_SHOWERS,CHANCE_OF_SHOWERS,SCATTERED_SHOWERS,RAIN_SHOWERS,HEAVY_RAIN_SHOWERS missing ok'"

	// 31 October has 25 hours in Oslo.
	s.clock.Advance(time.Date(2027, 10, 30, 0, 0, 0, 0, time.UTC).Sub(s.clock.Now()))
	for line := range strings.Lines(s.expect("preview "+lift+"--for-hours 20 --timezone Europe/Oslo "+noShowers, 0, "No window", "closest miss ~~", "fails only on gusts")) {
		if utf8.RuneCountInString(line) > 81 {
			t.Errorf("wider than 80 columns: %s", line)
		}
	}
	s.expect("preview "+lift+"--source open-meteo", 1, "HTTP 404")
}

func TestWait(t *testing.T) {
	for flags, want := range map[string]int{"": 0, "--within-hours 8": 3} {
		s := newShell(t)
		ctx, finished := context.WithCancel(t.Context())
		notes := chanWriter(make(chan string, 100))
		status := make(chan int, 1)
		go func() {
			defer finished()
			status <- cli.Run(t.Context(), "", cli.Process{Args: words("wait " + lift + flags), Environ: s.env, Stdout: io.Discard, Stderr: notes, Clock: s.clock})
		}()
		t.Log(<-notes) // the first check is done
		s.clock.Advance(7 * time.Hour)
		for ctx.Err() == nil {
			s.clock.Advance(time.Millisecond) // the engine looks every second
		}
		if got := <-status; got != want {
			t.Errorf("wait %s: exit status %d, want %d", flags, got, want)
		}
		s.expect("list", 0, "No wakes")
	}
}

type chanWriter chan string

func (c chanWriter) Write(p []byte) (int, error) {
	c <- string(p)
	return len(p), nil
}

func TestAnAgentMayHangUpAtOnce(t *testing.T) {
	s := newShell(t)
	s.stdin = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"register_wake","arguments":{"location":{"latitude":1,"longitude":2},"rules":["precip_mm <= 0"]}}}`
	s.expect("serve", 0, `"status":"pending"`)
	s.expect("list", 0, "pending")
}

func TestAnOverlongMessageIsRefusedAndTheNextServed(t *testing.T) {
	s := newShell(t)
	s.stdin = `{"jsonrpc":"2.0","id":1,"method":"ping","params":{"pad":"` + strings.Repeat("x", 16<<20) + `"}}` + "\n" +
		`{"jsonrpc":"2.0","id":2,"method":"ping"}` + "\n"
	s.expect("serve", 0, "Parse error", "limit_bytes=16777216", `"id":2,"result"`)
}

func TestWaitClaimsNoDelivery(t *testing.T) {
	w := value[wake.Wake](newShell(t), "wait "+lift+"--lead-hours 24")
	if w.Status != wake.Met || w.Delivery.Status != wake.DeliveryNone || len(w.Delivery.Events)+len(w.Warnings) > 0 {
		t.Errorf("got %+v", w)
	}
}

func TestShellCompletion(t *testing.T) {
	s := newShell(t)
	for _, name := range []string{"bash", "zsh", "fish", "powershell"} {
		s.expect("completion "+name, 0, "__complete")
	}
	s.expect("__complete re", 0, "register", "redeliver", "receiver")
	s.expect("__complete preview --source ''", 0, "met-norway")
	s.expect("__complete receiver --resume ''", 0, "temporal")
}
