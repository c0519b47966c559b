package cli_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jonboulle/clockwork"

	"github.com/weatherwake/weatherwake/cmd/internal/cli"
	"github.com/weatherwake/weatherwake/internal/harness/e2e/programs"
	"github.com/weatherwake/weatherwake/internal/harness/standin"
	"github.com/weatherwake/weatherwake/internal/harness/testenv"
	"github.com/weatherwake/weatherwake/rule"
	"github.com/weatherwake/weatherwake/wake"
)

// phone stands in for an ntfy server.
type phone struct {
	server, address string
	messages        chan string
}

func newPhone(t *testing.T) *phone {
	p := &phone{messages: make(chan string, 100)}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var posted struct{ Message string }
		if err := json.NewDecoder(r.Body).Decode(&posted); err != nil {
			t.Error(err)
		}
		p.messages <- posted.Message
	}))
	t.Cleanup(server.Close)
	p.server, p.address = server.URL, "ntfy+"+server.URL+"/sesame"
	return p
}

// inPlaceOfNtfy points a setting from the README at the phone.
func (p *phone) inPlaceOfNtfy(t *testing.T, setting string) string {
	t.Helper()
	before, after, found := strings.Cut(setting, "https://ntfy.sh")
	if !found {
		t.Fatalf("%s is not an address at ntfy.sh", setting)
	}
	return before + p.server + after
}

func (p *phone) expect(t *testing.T, want string) {
	t.Helper()
	select {
	case got := <-p.messages:
		if !strings.Contains(got, want) {
			t.Errorf("the phone shows %q, want %q in it", got, want)
		}
	case <-time.After(time.Minute):
		t.Fatal("the phone got no message")
	}
}

// steadyNWS returns the address of a National Weather Service that forecasts two
// dry days with the same gusts.
func steadyNWS(t *testing.T, now time.Time, gustKmh float64) string {
	hours := make([]rule.Hour, 48)
	for i := range hours {
		hours[i].Start = now.Truncate(time.Hour).Add(time.Duration(i) * time.Hour)
		hours[i].Set(rule.WindGust, gustKmh)
	}
	server := httptest.NewServer(standin.NWS(now, hours))
	t.Cleanup(server.Close)
	return server.URL
}

// readmeBlock returns the README's code block in a language that holds some text.
func readmeBlock(t *testing.T, language, holding string) string {
	t.Helper()
	readme, err := os.ReadFile(filepath.Join(testenv.Root(t), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(string(readme), -1) {
		if strings.Contains(block[1], holding) {
			return block[1]
		}
	}
	t.Fatalf("the README has no %s block with %s", language, holding)
	return ""
}

func TestTheREADMEPutsAWakeOnAPhone(t *testing.T) {
	s, p := newShell(t), newPhone(t)
	setting, command, _ := strings.Cut(readmeBlock(t, "sh", "WEATHERWAKE_TARGET_"), "\n")
	s.env = programs.Environ(t, steadyNWS(t, s.clock.Now(), 12), p.inPlaceOfNtfy(t, strings.TrimPrefix(setting, "export ")))
	s.expect(invocations(command)[0], 0, "to phone: delivered")
	p.expect(t, "Roof: your conditions are forecast for Mon 1 Mar 07:00-10:00 EST")
}

func TestTheREADMEPutsAnAgentsWakeOnAPhone(t *testing.T) {
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	if err := json.Unmarshal([]byte(readmeBlock(t, "json", "mcpServers")), &config); err != nil {
		t.Fatal(err)
	}
	server, p := config.MCPServers["weatherwake"], newPhone(t)
	if server.Command != "weatherwake-mcp" || len(server.Env) != 0 {
		t.Fatalf("the README's server is %+v, want weatherwake-mcp with no setting", server)
	}
	env := programs.Environ(t, steadyNWS(t, time.Now(), 12), p.inPlaceOfNtfy(t, "WEATHERWAKE_TARGET_PHONE=ntfy+https://ntfy.sh/topic"))

	stdin, agent := io.Pipe()
	status := make(chan int)
	go func() {
		defer stdin.Close()
		status <- cli.Run(t.Context(), "serve", cli.Process{
			Args: server.Args, Environ: env, Stdin: stdin, Stdout: io.Discard, Stderr: t.Output(), Clock: clockwork.NewRealClock(),
		})
	}()
	defer func() {
		agent.Close()
		if got := <-status; got != 0 {
			t.Errorf("exit status %d", got)
		}
	}()
	fmt.Fprintln(agent, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"register_wake","arguments":`+
		`{"location":{"latitude":35.78,"longitude":-78.64},"rules":["wind_gust_kmh < 30"],"label":"Lift"}}}`)
	p.expect(t, "Lift: your conditions are forecast for ")
}

func TestEachTargetsDeliveryIsShownAndItsAddressIsNot(t *testing.T) {
	refusing := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, r.URL.Path, http.StatusForbidden)
	}))
	defer refusing.Close()
	p := newPhone(t)
	s := newShell(t, "WEATHERWAKE_TARGET_PHONE="+p.address, "WEATHERWAKE_TARGET_Crew=slack+"+refusing.URL+"/sesame", "WEATHERWAKE_LOG_LEVEL=debug")
	s.expect("register "+lift, 2, "the targets are crew, phone")
	s.expect("register "+lift+"--notify pager", 2, "the targets are crew, phone")
	s.stdin = "lat,lng,label,notify\n35.78,-78.64,Lift,\"Phone, crew\"\n"
	s.expect("register --from - --source synthetic --rule 'wind_gust_kmh < 30' --lead-hours 12", 0)
	id := value[wake.Page](s, "list").Items[0].ID

	for _, line := range []string{"worker --once", "status " + id, "status --json " + id, "list --csv", "doctor --offline --send-test"} {
		if _, stdout, stderr := s.run(line); strings.Contains(stdout+stderr, "sesame") || strings.Contains(stdout+stderr, "127.0.0.1") {
			t.Errorf("%s shows an address:\n%s%s", line, stdout, stderr)
		}
	}
	s.expect("status "+id, 0, "to crew: failed", "to phone: delivered")
	p.expect(t, "Lift: your conditions are forecast")
	p.expect(t, "a test of the target")
}

func TestAnInterruptionReachesThePhoneAndTheStatus(t *testing.T) {
	p := newPhone(t)
	s := newShell(t, "WEATHERWAKE_TARGET_PHONE="+p.address)
	s.env = append(s.env, "WEATHERWAKE_NWS_URL="+steadyNWS(t, s.clock.Now(), 12))
	id := value[wake.Wake](s, "register --lat 35.78 --lng -78.64 --rule 'wind_gust_kmh < 30' --for-hours 4 --guard").ID
	s.expect("worker --once", 0, "delivered 1")
	p.expect(t, "Your conditions are forecast")

	s.clock.Advance(2 * time.Hour)
	s.env = append(s.env, "WEATHERWAKE_NWS_URL="+steadyNWS(t, s.clock.Now(), 70))
	s.expect("worker --once", 0, "delivered 1")
	p.expect(t, "no longer forecast for the rest of Mon 1 Mar 05:00-09:00 EST")
	s.expect("status "+id, 0, "Interrupted Mon 1 Mar 06:10 EST", "wake.interrupted")
}
